/* A step is a random sequence of commands over overlapping views, which can be run many times. */
#ifndef HAL_CONFORMANCE_STEP_H
#define HAL_CONFORMANCE_STEP_H

#include "mirror.h"

#define ROOT_COUNT 4
#define ROOT_SIZE (16 * KIB)
#define MAX_ACTIONS 300

/* A graph can hold the first three. */
enum action_type { DISPATCH, COPY, FILL, UPLOAD, DOWNLOAD, ACTION_TYPE_COUNT };

struct place {
    unsigned root;
    uint64_t offset;
};

struct action {
    enum action_type type;
    unsigned pipeline;
    struct place to, from;
    uint64_t size;
    struct affine_push push; /* its bias is a fill's pattern */
};

struct step {
    struct action actions[MAX_ACTIONS];
    unsigned length;
    hal_graph *graph;
};

struct stage {
    struct trial *trial;
    hal_pipeline *affine[2];
    struct mirror roots[ROOT_COUNT];
};

struct stage stage_create(struct trial *trial);
void stage_verify(const struct stage *stage);

/* Half are dispatches, and the rest are of the first `type_count` types. */
void step_draw(struct stage *stage, struct step *step, unsigned length, unsigned type_count);
/* Moves one action to other bytes, so that its hazards change. */
void step_move_one(struct stage *stage, struct step *step);
/* Queues the actions, with new values. */
void step_run(struct stage *stage, const struct step *step);

/* The trial owns the graph. */
void step_record(struct stage *stage, struct step *step);
/* Gives one dispatch of the graph new push values and a new grid. */
void step_change_push(struct stage *stage, struct step *step);
void step_launch(struct stage *stage, const struct step *step);

#endif
