#include "conformance.h"
#include "groups.h"

#define KIND(name) (1U << HAL_MEMORY_##name)
#define MAPPABLE (KIND(HOST) | KIND(MANAGED))
#define EVERY_KIND (KIND(DEVICE) | MAPPABLE)

static const char *const kind_names[HAL_MEMORY_KIND_COUNT] = {"device", "host", "managed"};

static const struct group {
    const char *name;
    void (*check)(struct trial *trial);
    unsigned kinds; /* it runs once for each */
} groups[] = {
    {"creation", check_creation, EVERY_KIND},
    {"transfers", check_transfers, EVERY_KIND},
    {"large transfers", check_large_transfers, KIND(DEVICE)},
    {"copies", check_copies, EVERY_KIND},
    {"fills", check_fills, EVERY_KIND},
    {"views", check_views, EVERY_KIND},
    {"grids", check_grids, KIND(DEVICE)},
    {"indirect grids", check_indirect_grids, KIND(DEVICE) | KIND(HOST)},
    {"push constants", check_push_constants, KIND(DEVICE)},
    {"ranges", check_ranges, EVERY_KIND},
    {"many bindings", check_many_bindings, KIND(DEVICE)},
    {"cached kernels", check_cached_kernels, KIND(DEVICE)},
    {"binding gaps", check_binding_gaps, KIND(DEVICE)},
    {"bounds", check_bounds, EVERY_KIND},
    {"hazards", check_hazards, EVERY_KIND},
    {"hazards between queues", check_hazards_between_queues, KIND(DEVICE)},
    {"chains", check_chains, KIND(DEVICE)},
    {"release in flight", check_release_in_flight, EVERY_KIND},
    {"host hazards", check_host_hazards, EVERY_KIND},
    {"events", check_events, KIND(DEVICE)},
    {"timestamps", check_timestamps, KIND(DEVICE)},
    {"graphs", check_graphs, KIND(DEVICE)},
    {"irregular dispatches", check_irregular_dispatches, KIND(DEVICE)},
    {"random programs", check_random_programs, EVERY_KIND},
    {"native objects", check_native_objects, KIND(DEVICE)},
    {"memory figures", check_memory_figures, KIND(DEVICE)},
    {"mappings", check_mappings, MAPPABLE},
    {"persistent mappings", check_persistent_mappings, MAPPABLE},
    {"hints and prefetch", check_hints, KIND(MANAGED)},
};

struct totals {
    unsigned outcomes[FAILED + 1];
    unsigned dispatches; /* whose results were found right */
};

static void run_group(struct trial *trial, const struct group *group, struct totals *totals,
                      FILE *report)
{
    static const char *const verdicts[] = {"ok", "skipped", "FAILED"};
    const char *kind = kind_names[trial->kind];
    if (trial->info->memory_traits[trial->kind] & HAL_MEMORY_AVAILABLE) {
        trial_run(trial, group->check);
    } else {
        trial->outcome = SKIPPED;
        snprintf(trial->reason, sizeof trial->reason, "the device has no %s memory", kind);
    }

    fprintf(report, "%-8s %s (%s memory): ", verdicts[trial->outcome], group->name, kind);
    if (trial->outcome == PASSED) {
        fprintf(report, "%u compared\n", trial->comparisons);
        totals->dispatches += trial->dispatches;
    } else {
        fprintf(report, "%s\n", trial->reason);
    }
    fflush(report); /* so that a driver's crash can be placed */
    totals->outcomes[trial->outcome]++;
}

bool conformance_run_on(hal_device *device, const char *kernels_dir, FILE *report)
{
    const hal_device_info *info = hal_device_get_info(device);
    fprintf(report, "%s: %s\n", info->backend, info->name);

    struct totals totals = {};
    for (const struct group *group = groups; group < groups + COUNT_OF(groups); group++) {
        for (hal_memory_kind kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++) {
            /* A seed for each, so that bytes left by one group are never right in another. */
            struct trial trial = {.device = device,
                                  .queue = hal_device_queue(device),
                                  .info = info,
                                  .kernels_dir = kernels_dir,
                                  .kind = kind,
                                  .random = (uint64_t)(group - groups) << 8 | kind};
            if (group->kinds & 1U << kind)
                run_group(&trial, group, &totals, report);
        }
    }

    fprintf(report, "%u passed, %u failed, %u skipped\n", totals.outcomes[PASSED],
            totals.outcomes[FAILED], totals.outcomes[SKIPPED]);
    if (totals.dispatches == 0)
        fprintf(report, "FAILED: no dispatch was checked\n");
    return totals.outcomes[FAILED] == 0 && totals.dispatches > 0;
}

bool conformance_run(const char *kernels_dir, FILE *report)
{
    hal_device *device;
    if (hal_device_open(nullptr, &device) != HAL_OK) {
        fprintf(report, "FAILED: %s\n", hal_last_error());
        return false;
    }
    bool passed = conformance_run_on(device, kernels_dir, report);
    hal_device_close(device);
    return passed;
}
