/* The groups of cases. Each makes its buffers of the trial's kind of memory. */
#ifndef HAL_CONFORMANCE_GROUPS_H
#define HAL_CONFORMANCE_GROUPS_H

#include "trial.h"

/* transfers.c */
void check_creation(struct trial *trial);
void check_transfers(struct trial *trial);
void check_large_transfers(struct trial *trial);
void check_copies(struct trial *trial);
void check_fills(struct trial *trial);
void check_views(struct trial *trial);
void check_memory_figures(struct trial *trial);

/* dispatches.c */
void check_grids(struct trial *trial);
void check_indirect_grids(struct trial *trial);
void check_push_constants(struct trial *trial);
void check_ranges(struct trial *trial);
void check_many_bindings(struct trial *trial);
void check_cached_kernels(struct trial *trial);
void check_binding_gaps(struct trial *trial);
void check_bounds(struct trial *trial);

/* ordering.c */
void check_hazards(struct trial *trial);
void check_hazards_between_queues(struct trial *trial);
void check_chains(struct trial *trial);
void check_release_in_flight(struct trial *trial);
void check_host_hazards(struct trial *trial);

/* programs.c */
void check_random_programs(struct trial *trial);
void check_graphs(struct trial *trial);
void check_irregular_dispatches(struct trial *trial);

/* events.c */
void check_events(struct trial *trial);
void check_timestamps(struct trial *trial);

/* sharing.c */
void check_native_objects(struct trial *trial);

/* mappings.c */
void check_mappings(struct trial *trial);
void check_persistent_mappings(struct trial *trial);
void check_hints(struct trial *trial);

#endif
