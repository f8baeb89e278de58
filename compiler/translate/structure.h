/* A function's reachable blocks, nested as its merge instructions say. */
#ifndef HAL_COMPILER_STRUCTURE_H
#define HAL_COMPILER_STRUCTURE_H

#include "translate/translator.h"

enum construct_kind {
    CONSTRUCT_FUNCTION,
    CONSTRUCT_SELECTION,
    CONSTRUCT_LOOP,      /* its own blocks are the continue construct */
    CONSTRUCT_ITERATION, /* within a loop: from the header up to the continue target */
};

struct construct {
    enum construct_kind kind;
    uint32_t number; /* unique in the function, and never 0 */
    uint32_t depth;
    struct construct *parent;
    struct block *header;
    struct block *end;    /* the merge block or continue target; NULL for the function */
    struct block *blocks; /* each after those that dominate it; without the header */
    struct block **blocks_end;
    struct divergence divergence;
    bool end_reached;
    bool unrolled; /* a loop whose hint is passed on */
    bool pinned;   /* what follows it must not be moved ahead of it */
    bool tracked;  /* it holds subgroup operations, so `mask` is kept up to date inside */

    /* Found while its code is written. */
    bool gate_used;
    bool escaped; /* some invocations only pass its gate on their way further out */
    bool awaited; /* some pass other gates on their way to this one */
};

struct phi_source {
    struct phi_source *next;
    uint32_t phi;
    uint32_t value;
};

struct block {
    uint32_t id;
    const struct instruction *label;
    const struct instruction *merge; /* or NULL */
    const struct instruction *terminator;
    struct phi_source *phi_sources; /* what it hands to its successors */
    struct block *next;
    struct construct *inner; /* where its terminator is; NULL until the block is placed */
    uint32_t case_key;       /* among the targets of a switch */
    const struct block *case_of;
};

struct construct *find_structure(struct translator *t);
struct block *block_of(const struct translator *t, uint32_t id);

/* The labels in a terminator are at `first`, and then every `step` words up to `end`. */
struct targets {
    uint32_t first;
    uint32_t step;
    uint32_t end;
};

struct targets targets_of(const struct translator *t, const struct instruction *terminator);

/* The construct, from `from` outwards, that a branch to `to` ends or repeats; else NULL. */
struct construct *construct_left(struct construct *from, const struct block *to);

/* divergence.c */
void find_divergence(struct translator *t);

/* prefetches.c: sets `pinned` within the construct. The result is for its own recursion. */
uint32_t plan_prefetches(const struct translator *t, const struct construct *construct);

/* unrolling.c: sets `unrolled` within the construct, and returns its size in instructions then. */
uint64_t plan_unrolling(const struct translator *t, const struct construct *construct);

#endif
