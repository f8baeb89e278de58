/* A kernel's code, as a pipeline's description gives it. */
#ifndef HAL_CORE_SOURCE_H
#define HAL_CORE_SOURCE_H

#include "files.h"

#include <hal/pipeline.h>

#define MAX_CODE_SIZE (256 * MIB)

struct source {
    struct bytes code;
    const char *format;
    const char *name;      /* for messages */
    char *folder;          /* of the file, or NULL */
    char *defines;         /* as #define lines */
    struct bytes includes; /* see compile.c */
    bool portable;
};

/* Checks the description, and loads its code. The caller frees `source` even if this fails. */
hal_status source_load(const hal_pipeline_desc *desc, struct source *source);
void source_free(struct source *source);

const char *pipeline_label(const hal_pipeline_desc *desc);

#endif
