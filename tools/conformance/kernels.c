#include "kernels.h"

#include "affine_comp.h"
#include "echo_comp.h"
#include "gaps_comp.h"
#include "locate_comp.h"
#include "stray_comp.h"
#include "weigh_comp.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* A native version takes one buffer that it writes, then its inputs, then its scalars. */
static const struct {
    const char *name;
    const char *glsl;
    uint32_t group_size[3]; /* all zero if there is no native version */
    uint32_t input_count;
    uint32_t scalar_count;
    uint32_t scalar_size;
} kernels[] = {
    [KERNEL_AFFINE] = {"affine", affine_comp, {GROUP_SIZE, 1, 1}, 1, 3, 4},
    [KERNEL_ECHO] = {"echo", echo_comp, {ECHO_WORDS, 1, 1}, 0, 1, 4 * ECHO_WORDS},
    [KERNEL_LOCATE] = {"locate", locate_comp, {4, 3, 2}, 0, 0, 0},
    [KERNEL_WEIGH] = {"weigh", weigh_comp, {GROUP_SIZE, 1, 1}, WEIGH_SLOTS - 1, 0, 0},
    [KERNEL_GAPS] = {.name = "gaps", .glsl = gaps_comp},
    [KERNEL_STRAY] = {.name = "stray", .glsl = stray_comp},
};

/* Returns the first of the device's formats that the kernels' folder has a file for. */
static const char *find_native_file(struct trial *trial, char path[PATH_MAX])
{
    for (const char *const *format = trial->info->formats; *format; format++) {
        snprintf(path, PATH_MAX, "%s/conformance.%s", trial->kernels_dir, *format);
        if (access(path, F_OK) == 0)
            return *format;
    }
    trial_fail(trial, "%s has no conformance.%s, nor a file for another of the device's formats",
               trial->kernels_dir, trial->info->formats[0] ? trial->info->formats[0] : "FORMAT");
}

static hal_status create_native(struct trial *trial, enum kernel kernel, hal_pipeline **pipeline)
{
    char path[PATH_MAX];
    hal_argument arguments[WEIGH_SLOTS] = {{.kind = HAL_ARGUMENT_BUFFER}};
    hal_pipeline_desc desc = {.format = find_native_file(trial, path),
                              .path = path,
                              .entry = kernels[kernel].name,
                              .label = kernels[kernel].name,
                              .arguments = arguments,
                              .argument_count = 1};
    for (uint32_t i = 0; i < kernels[kernel].input_count; i++)
        arguments[desc.argument_count++].kind = HAL_ARGUMENT_BUFFER_READ_ONLY;
    for (uint32_t i = 0; i < kernels[kernel].scalar_count; i++)
        arguments[desc.argument_count++] =
            (hal_argument){HAL_ARGUMENT_SCALAR, kernels[kernel].scalar_size, 4};
    for (int axis = 0; axis < 3; axis++)
        desc.group_size[axis] = kernels[kernel].group_size[axis];
    return hal_pipeline_create(trial->device, &desc, pipeline);
}

static void release_pipeline(void *pipeline)
{
    hal_pipeline_release(pipeline);
}

hal_pipeline *kernel_create(struct trial *trial, enum kernel kernel)
{
    bool has_native_version = kernels[kernel].group_size[0] != 0;
    bool portable = trial->info->features & HAL_FEATURE_PORTABLE_KERNELS;
    hal_pipeline *pipeline = nullptr;
    if (trial->kernels_dir && has_native_version) {
        trial_ok(trial, create_native(trial, kernel, &pipeline));
    } else if (portable) {
        hal_pipeline_desc desc = {.code = kernels[kernel].glsl, .label = kernels[kernel].name};
        trial_ok(trial, hal_pipeline_create(trial->device, &desc, &pipeline));
    } else {
        trial_skip(trial, "the device runs no portable kernels%s",
                   has_native_version ? ", and no folder with its own was given" : "");
    }
    trial_own(trial, pipeline, release_pipeline);
    return pipeline;
}

uint64_t kernel_alignment(const struct trial *trial)
{
    const hal_limits *limits = &trial->info->limits;
    uint32_t alignment =
        trial->kernels_dir ? limits->native_binding_alignment : limits->binding_alignment;
    return alignment > sizeof(uint32_t) ? alignment : sizeof(uint32_t);
}

void kernel_dispatch(struct trial *trial, const hal_dispatch_desc *desc, uint32_t x, uint32_t y,
                     uint32_t z)
{
    trial_ok(trial, hal_queue_dispatch(trial->queue, desc, x, y, z));
    trial->dispatches++;
}
