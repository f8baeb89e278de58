#include "command.h"
#include "input.h"
#include "npy.h"
#include "run_options.h"

#include <stdlib.h>
#include <string.h>

struct job {
    struct run_options options;
    struct output outputs[HAL_MAX_SLOTS];
    hal_device *device;
    hal_pipeline *pipeline;
    hal_buffer *buffers[HAL_MAX_SLOTS];
};

static bool prepare_output(struct job *job, uint32_t slot)
{
    const char *name = job->options.slots[slot].result;
    struct output *output = &job->outputs[slot];
    if (!name)
        return true;
    if (!kernel_prepare_output(&job->options.kernel, output, name))
        return false;
    for (uint32_t other = 0; other < slot; other++) {
        if (*output->path && strcmp(output->path, job->outputs[other].path) == 0)
            usage_error("slots %u and %u would both be written to %s", other, slot, name);
    }
    return true;
}

static bool find_layout(const char *path, const char *file, size_t size,
                        struct array_layout *layout)
{
    if (path_has_suffix(path, ".npy")) {
        const char *fault = npy_parse(file, size, layout);
        return !fault || FAILURE("%s: %s", path, fault);
    }
    if (npy_has_magic(file, size))
        print_message("warning: %s does not end in .npy, so its header is taken as data", path);
    *layout = (struct array_layout){.type = {'u', 1}, .rank = 1, .shape = {size}};
    return true;
}

static bool create_buffer(struct job *job, uint32_t slot)
{
    struct slot_files *files = &job->options.slots[slot];
    if (!files->input) {
        hal_buffer_desc desc = {
            .size = array_size(&files->layout), .flags = HAL_BUFFER_ZEROED, .label = files->result};
        return succeeded(hal_buffer_create(job->device, &desc, &job->buffers[slot]));
    }

    char *file;
    size_t size;
    uint64_t limit = hal_device_get_info(job->device)->limits.max_buffer_size;
    bool ok = file_read(files->input, limit, &file, &size) &&
              find_layout(files->input, file, size, &files->layout);
    if (ok) {
        hal_buffer_desc desc = {.size = array_size(&files->layout), .label = files->input};
        desc.data = file + (size - desc.size);
        ok = succeeded(hal_buffer_create(job->device, &desc, &job->buffers[slot]));
    }
    free(file);
    return ok;
}

/* libhal allows both, but on a command line they tend to mean a wrong type or order. */
static void warn_of_unused_arguments(const struct job *job)
{
    const struct run_options *options = &job->options;
    const hal_pipeline_info *info = hal_pipeline_get_info(job->pipeline);
    if (options->push_size > info->push_size)
        print_message("warning: --push gives %u bytes, and the kernel takes only %u",
                      options->push_size, info->push_size);
    for (uint32_t slot = 0; slot < options->slot_count; slot++) {
        if (options->slots[slot].result && !(info->access[slot] & HAL_ACCESS_WRITE))
            print_message("warning: the kernel never writes slot %u (%s)", slot,
                          options->slots[slot].result);
    }
}

static bool dispatch(struct job *job)
{
    const struct run_options *options = &job->options;
    hal_dispatch_desc desc = {.pipeline = job->pipeline,
                              .buffers = job->buffers,
                              .buffer_count = options->slot_count,
                              .push = options->push,
                              .push_size = options->push_size};
    const uint32_t *groups = options->groups;
    warn_of_unused_arguments(job);
    return succeeded(hal_dispatch(job->device, &desc, groups[0], groups[1], groups[2]));
}

static bool write_result(struct job *job, uint32_t slot)
{
    const struct slot_files *files = &job->options.slots[slot];
    if (!files->result)
        return true;
    char header[NPY_MAX_WRITTEN_HEADER];
    size_t header_size =
        path_has_suffix(files->result, ".npy") ? npy_write_header(&files->layout, header) : 0;
    size_t size = hal_buffer_size(job->buffers[slot]);
    void *data = malloc(size + 1);
    if (!data)
        return FAILURE("no memory for the %zu bytes of %s", size, files->result);
    bool ok = succeeded(hal_download(job->buffers[slot], data, size)) &&
              output_write(&job->outputs[slot], header, header_size, data, size);
    free(data);
    return ok;
}

static bool commit_result(struct job *job, uint32_t slot)
{
    return output_commit(&job->outputs[slot]);
}

static bool for_each_slot(struct job *job, bool (*step)(struct job *job, uint32_t slot))
{
    for (uint32_t slot = 0; slot < job->options.slot_count; slot++) {
        if (!step(job, slot))
            return false;
    }
    return true;
}

static bool run(int argc, char **argv)
{
    static struct job job;
    run_options_parse(&job.options, argc, argv);

    /* No result gets its name until all of them have been written. */
    bool ok =
        for_each_slot(&job, prepare_output) && succeeded(hal_device_open(nullptr, &job.device)) &&
        for_each_slot(&job, create_buffer) &&
        succeeded(hal_pipeline_create(job.device, &job.options.kernel.desc, &job.pipeline)) &&
        dispatch(&job) && for_each_slot(&job, write_result) && for_each_slot(&job, commit_result);

    for (uint32_t slot = 0; slot < job.options.slot_count; slot++) {
        output_discard(&job.outputs[slot]);
        hal_buffer_release(job.buffers[slot]);
    }
    hal_pipeline_release(job.pipeline);
    hal_device_close(job.device);
    return ok;
}

const struct command run_command = {"run", "run a kernel on files", run_help, run};
