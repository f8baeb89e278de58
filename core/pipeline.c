/* From a description to a plugin's kernel, by way of the cache and the compiler. None of it holds
 * the device's lock, so pipelines compile in parallel. */
#include "pipeline.h"

#include "compile.h"
#include "log.h"
#include "signature.h"

enum part { BINARY, CODE, REFLECTION, PART_COUNT };

struct build {
    const hal_pipeline_desc *desc;
    hal_pipeline *pipeline;
    struct source source;
    struct cache cache;
    struct cache_key key;
    struct bytes parts[PART_COUNT]; /* of the cache's entry */
    bool cacheable;
    const char **include_dirs;
};

static struct cache_key device_key(const hal_device *device, const struct build *build)
{
    const hal_device_info *info = &device->info;
    struct cache_key key = compile_key(build->source.format);
    cache_key_add_build(&key, device->backend->library);
    cache_key_add_text(&key, info->name);
    cache_key_add_text(&key, info->driver);
    cache_key_add(&key, &info->limits, sizeof info->limits);
    uint64_t numbers[] = {info->features, info->spirv_version, info->cuda_arch, build->desc->flags,
                          build->desc->subgroup_size};
    cache_key_add(&key, numbers, sizeof numbers);
    cache_key_add_text(&key, build->desc->entry);
    cache_key_add(&key, build->source.code.data, build->source.code.size);
    for (uint32_t i = 0; i < build->desc->constant_count; i++) {
        const hal_constant *constant = &build->desc->constants[i];
        cache_key_add(&key, &constant->id, sizeof constant->id);
        cache_key_add(&key, &constant->value, constant->size ? constant->size : 4);
    }
    return key;
}

static void store(struct build *build, size_t part_count)
{
    hal_device *device = build->pipeline->device;
    void *binary = nullptr;
    uint64_t size = 0;
    if (!build->cacheable || build->cache.folder < 0)
        return;
    if (device->plugin.kernel_binary &&
        device->plugin.kernel_binary(device->native, build->pipeline->kernel, &binary, &size))
        return;
    free(build->parts[BINARY].data);
    build->parts[BINARY] = (struct bytes){binary, size};
    cache_store(&build->cache, &build->key, build->parts, part_count);
}

/* Makes the kernel from the entry's binary if it can, and else stores a new entry. */
static hal_status create_kernel(struct build *build, hal_kernel_desc *kernel, bool hit,
                                size_t part_count)
{
    hal_pipeline *pipeline = build->pipeline;
    hal_device *device = pipeline->device;
    kernel->label = pipeline->label;
    kernel->parameters = pipeline->parameters;
    kernel->parameter_count = pipeline->parameter_count;
    kernel->constants_size = pipeline->constants_size;
    kernel->flags = build->desc->flags;
    memcpy(kernel->group_size, pipeline->info.group_size, sizeof kernel->group_size);

    if (hit) {
        kernel->binary_size = build->parts[BINARY].size;
        kernel->binary = kernel->binary_size ? build->parts[BINARY].data : nullptr;
        if (device->plugin.kernel_create(device->native, kernel, &pipeline->kernel) == HAL_OK)
            return HAL_OK;
        log_message(HAL_LOG_INFO, "rebuilding pipeline \"%s\": %s", pipeline->label, error_draft());
        kernel->binary = nullptr;
        kernel->binary_size = 0;
    }
    pipeline->info.cached = false;
    TRY(device->plugin.kernel_create(device->native, kernel, &pipeline->kernel));
    store(build, part_count);
    return HAL_OK;
}

static hal_status refuse_format(const hal_device_info *info, const char *format)
{
    error_set("%s on %s (%s) cannot run format \"%s\": it takes", info->name, info->backend,
              info->driver, format);
    for (const char *const *taken = info->formats; *taken; taken++)
        error_append("%s %s", taken == info->formats ? "" : ",", *taken);
    return HAL_ERROR_UNSUPPORTED;
}

static hal_status build_portable(struct build *build)
{
    const hal_pipeline_desc *desc = build->desc;
    hal_pipeline *pipeline = build->pipeline;
    const hal_device_info *info = &pipeline->device->info;
    const char *format = portable_format(info);
    if (!format)
        return refuse_format(info, build->source.format);

    bool compiled;
    struct compiler_request request;
    TRY(compile_to_spirv(&build->cache, desc, info, &build->source, &compiled));
    TRY(compile_plan(desc, &build->source, format, info, &request));
    build->key = device_key(pipeline->device, build);
    build->cacheable = true;

    struct compiler_reflection reflection;
    struct bytes *parts = build->parts;
    bool hit = cache_load(&build->cache, &build->key, parts, PART_COUNT);
    if (hit) {
        memcpy(&reflection, parts[REFLECTION].data, sizeof reflection);
    } else {
        TRY(compile_translate(&request, &reflection, &parts[CODE]));
        TRY(bytes_copy(&reflection, sizeof reflection, &parts[REFLECTION]));
    }
    TRY(signature_from_reflection(pipeline, desc, &request, &reflection));
    pipeline->info.cached = !compiled;
    pipeline->portable = true;

    /* A kernel that uses subgroups gets the size that the pipeline reports, not a driver's whim. */
    bool fixed_size = desc->subgroup_size || (reflection.features & HAL_FEATURE_SUBGROUP_BASIC);
    hal_kernel_desc kernel = {
        .format = format,
        .code = parts[CODE].data,
        .code_size = parts[CODE].size,
        .entry = reflection.entry,
        .shared_size = reflection.dynamic_shared_size,
        .subgroup_size = fixed_size ? request.subgroup_size : 0,
        .portable = true,
    };
    return create_kernel(build, &kernel, hit, PART_COUNT);
}

static hal_status prepend_defines(struct source *source)
{
    if (!*source->defines)
        return HAL_OK;
    char *whole;
    TRY(format_text(&whole, "%s#line 1\n%s", source->defines, source->code.data));
    free(source->code.data);
    source->code = (struct bytes){whole, strlen(whole)};
    return HAL_OK;
}

static hal_status build_native(struct build *build)
{
    const hal_pipeline_desc *desc = build->desc;
    struct source *source = &build->source;
    hal_pipeline *pipeline = build->pipeline;
    const char *const *format = pipeline->device->info.formats;
    while (*format && strcmp(*format, source->format) != 0)
        format++;
    if (!*format)
        return refuse_format(&pipeline->device->info, source->format);
    TRY(signature_from_arguments(pipeline, desc));
    TRY(prepend_defines(source));

    uint32_t folder_count = 0;
    build->include_dirs = calloc(desc->include_dir_count + 1, sizeof *build->include_dirs);
    if (!build->include_dirs)
        return FAIL_NO_MEMORY();
    if (source->folder)
        build->include_dirs[folder_count++] = source->folder;
    for (uint32_t i = 0; i < desc->include_dir_count; i++)
        build->include_dirs[folder_count++] = desc->include_dirs[i];

    /* A native compiler does not tell which files it read, so a change to one would go unseen. */
    build->cacheable = pipeline->device->plugin.kernel_binary &&
                       !memmem(source->code.data, source->code.size, "include", 7);
    build->key = device_key(pipeline->device, build);
    bool hit = build->cacheable && cache_load(&build->cache, &build->key, build->parts, 1);
    pipeline->info.cached = hit;
    hal_kernel_desc kernel = {
        .format = *format,
        .code = source->code.data,
        .code_size = source->code.size,
        .entry = desc->entry,
        .include_dirs = build->include_dirs,
        .include_dir_count = folder_count,
        .shared_size = desc->shared_size,
    };
    return create_kernel(build, &kernel, hit, 1);
}

static hal_status build_kernel(hal_pipeline *pipeline, const hal_pipeline_desc *desc)
{
    struct build build = {.desc = desc, .pipeline = pipeline};
    hal_status status = cache_open(&build.cache);
    if (status == HAL_OK)
        status = source_load(desc, &build.source);
    if (status == HAL_OK)
        status = build.source.portable ? build_portable(&build) : build_native(&build);
    for (int i = 0; i < PART_COUNT; i++)
        free(build.parts[i].data);
    free(build.include_dirs);
    source_free(&build.source);
    cache_close(&build.cache);
    return status;
}

static void link_pipeline(hal_pipeline **list, hal_pipeline *pipeline)
{
    pipeline->next = *list;
    pipeline->link = list;
    if (*list)
        (*list)->link = &pipeline->next;
    *list = pipeline;
}

static void unlink_pipeline(hal_pipeline *pipeline)
{
    *pipeline->link = pipeline->next;
    if (pipeline->next)
        pipeline->next->link = pipeline->link;
}

hal_status pipeline_build(hal_device *device, const hal_pipeline_desc *desc, hal_pipeline **made)
{
    const char *label = pipeline_label(desc);
    hal_pipeline *pipeline = calloc(1, sizeof *pipeline + strlen(label) + 1);
    if (!pipeline)
        return FAIL_NO_MEMORY();
    pipeline->device = device;
    memcpy(pipeline->label, label, strlen(label) + 1);
    uint64_t began = now_ns();
    hal_status status = build_kernel(pipeline, desc);
    if (tracing)
        trace_host_span(pipeline->info.cached ? "cache" : "compile", label, began);
    if (status == HAL_OK) {
        *made = pipeline;
    } else {
        error_prepend("pipeline \"%s\": ", label);
        free(pipeline);
    }
    return status;
}

static hal_status create_pipeline(hal_device *device, const hal_pipeline_desc *desc,
                                  hal_pipeline **made)
{
    CLEAR_OUT(made);
    REQUIRE_POINTER(device);
    REQUIRE_POINTER(desc);
    TRY(LOCKED(device, device_usable(device)));
    hal_status status = pipeline_build(device, desc, made);

    device_lock(device);
    device_check(device, status);
    if (status == HAL_OK) {
        pipelines_collect(device);
        link_pipeline(&device->pipelines, *made);
        device->references++;
    }
    return device_unlock_with(device, status);
}

hal_status hal_pipeline_create(hal_device *device, const hal_pipeline_desc *desc,
                               hal_pipeline **pipeline)
{
    return REPORT(create_pipeline(device, desc, pipeline));
}

void pipeline_retire(hal_pipeline *pipeline)
{
    link_pipeline(&pipeline->device->released_pipelines, pipeline);
    pipeline->device->has_garbage = true;
}

void pipelines_collect(hal_device *device)
{
    for (hal_pipeline *pipeline = device->released_pipelines, *next; pipeline; pipeline = next) {
        next = pipeline->next;
        if (pipeline->holds)
            continue;
        if (!device_has_finished(device, pipeline->last_use) ||
            !repeats_forget(device, pipeline->kernel)) {
            device->has_garbage = true;
            continue;
        }
        unlink_pipeline(pipeline);
        device->plugin.kernel_destroy(device->native, pipeline->kernel);
        free(pipeline);
    }
}

void hal_pipeline_release(hal_pipeline *pipeline)
{
    if (!pipeline || forked)
        return;
    hal_device *device = pipeline->device;
    device_lock(device);
    unlink_pipeline(pipeline);
    pipeline_retire(pipeline);
    device_release_and_unlock(device);
}

const hal_pipeline_info *hal_pipeline_get_info(const hal_pipeline *pipeline)
{
    return pipeline ? &pipeline->info : nullptr;
}
