#include "signature.h"

static hal_status check_limit(uint64_t value, const char *what, uint32_t limit, const char *name)
{
    if (value > limit)
        return FAIL(HAL_ERROR_LIMIT, "the kernel has %" PRIu64 " %s, past the device's %s, %u",
                    value, what, name, limit);
    return HAL_OK;
}

#define CHECK_LIMIT(value, what, limits, field)                                                    \
    TRY(check_limit(value, what, (limits)->field, #field))

static hal_status check_limits(const hal_pipeline *pipeline)
{
    const hal_limits *limits = &pipeline->device->info.limits;
    const hal_pipeline_info *info = &pipeline->info;
    const uint32_t *size = info->group_size;
    CHECK_LIMIT(size[0], "invocations along x", limits, max_group_size[0]);
    CHECK_LIMIT(size[1], "invocations along y", limits, max_group_size[1]);
    CHECK_LIMIT(size[2], "invocations along z", limits, max_group_size[2]);
    CHECK_LIMIT(hal_array_size((uint64_t)size[0] * size[1], size[2]), "invocations in a group",
                limits, max_group_invocations);
    CHECK_LIMIT(info->shared_size, "bytes of shared memory", limits, max_shared_size);
    CHECK_LIMIT(info->push_size, "push bytes", limits, max_push_size);
    CHECK_LIMIT(pipeline->binding_count, "buffers", limits, max_bindings);
    return HAL_OK;
}

static void add_buffer(hal_pipeline *pipeline, struct binding binding, hal_access access,
                       uint32_t element)
{
    binding.writes = access & HAL_ACCESS_WRITE;
    pipeline->bindings[pipeline->binding_count++] = binding;
    pipeline->parameters[pipeline->parameter_count++] = (hal_parameter){
        .kind = binding.uniform ? HAL_PARAMETER_UNIFORM : HAL_PARAMETER_STORAGE,
        .element = element,
    };
    pipeline->info.access[binding.slot] |= (uint8_t)access;
    pipeline->info.slot_count = (uint32_t)max_u64(pipeline->info.slot_count, binding.slot + 1);
}

static hal_status find_slot(const hal_pipeline_desc *desc, hal_binding wanted, uint32_t *slot)
{
    *slot = UINT32_MAX;
    if (!desc->binding_count && wanted.set == 0 && wanted.element == 0)
        *slot = wanted.binding;
    for (uint32_t i = 0; i < desc->binding_count; i++) {
        if (memcmp(&desc->bindings[i], &wanted, sizeof wanted) != 0)
            continue;
        REQUIRE(*slot == UINT32_MAX, "slots %u and %u are both set %u, binding %u", *slot, i,
                wanted.set, wanted.binding);
        *slot = i;
    }
    REQUIRE(*slot < HAL_MAX_SLOTS,
            "the kernel uses set %u, binding %u, element %u: give it one of the %d slots in the "
            "description's bindings",
            wanted.set, wanted.binding, wanted.element, HAL_MAX_SLOTS);
    return HAL_OK;
}

hal_status signature_from_reflection(hal_pipeline *pipeline, const hal_pipeline_desc *desc,
                                     const struct compiler_request *request,
                                     const struct compiler_reflection *reflection)
{
    const hal_limits *limits = &pipeline->device->info.limits;
    hal_pipeline_info *info = &pipeline->info;
    memcpy(info->group_size, reflection->group_size, sizeof info->group_size);
    info->subgroup_size = request->subgroup_size;
    info->shared_size = reflection->shared_size;
    info->push_size = reflection->push_size;
    info->features = reflection->features;
    pipeline->binding_alignment = limits->binding_alignment;

    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const struct compiler_binding *used = &reflection->bindings[i];
        struct binding binding = {
            .max_size = used->uniform ? limits->max_uniform_size : limits->max_binding_size,
            .uniform = used->uniform,
        };
        TRY(find_slot(desc, used->location, &binding.slot));
        add_buffer(pipeline, binding, used->access, used->location.element);
    }
    TRY(check_limits(pipeline));

    pipeline->constants_size = (uint32_t)round_up(info->push_size, 4);
    if (request->format != COMPILER_SPIRV) {
        pipeline->passes_sizes = true;
        pipeline->passes_offsets = request->format == COMPILER_OPENCL;
        uint32_t prefix = pipeline->binding_count * (pipeline->passes_offsets ? 12 : 4);
        pipeline->constants_size = (uint32_t)round_up(max_u64(prefix + info->push_size, 1), 8);
    }
    if (pipeline->constants_size)
        pipeline->parameters[pipeline->parameter_count++] =
            (hal_parameter){.kind = HAL_PARAMETER_CONSTANT, .size = pipeline->constants_size};
    return HAL_OK;
}

static hal_status add_argument(hal_pipeline *pipeline, const hal_argument *argument)
{
    const hal_limits *limits = &pipeline->device->info.limits;
    hal_pipeline_info *info = &pipeline->info;
    if (argument->kind == HAL_ARGUMENT_BUFFER || argument->kind == HAL_ARGUMENT_BUFFER_READ_ONLY) {
        CHECK_LIMIT(pipeline->binding_count + 1, "buffers", limits, max_bindings);
        add_buffer(pipeline, (struct binding){.max_size = UINT64_MAX, .slot = info->slot_count},
                   argument->kind == HAL_ARGUMENT_BUFFER ? HAL_ACCESS_READ_WRITE : HAL_ACCESS_READ,
                   0);
        return HAL_OK;
    }
    REQUIRE(argument->kind == HAL_ARGUMENT_SCALAR || argument->kind == HAL_ARGUMENT_SHARED,
            "unknown kind %d", argument->kind);
    REQUIRE(argument->size > 0, "its size is 0");
    hal_parameter parameter = {.kind = HAL_PARAMETER_SHARED, .size = argument->size};
    if (argument->kind == HAL_ARGUMENT_SHARED) {
        CHECK_LIMIT((uint64_t)info->shared_size + argument->size, "bytes of shared memory", limits,
                    max_shared_size);
        info->shared_size += argument->size;
    } else {
        uint64_t alignment = argument->alignment;
        if (!alignment)
            alignment = min_u64(argument->size & -argument->size, 8);
        REQUIRE(is_power_of_two(alignment), "its alignment is not a power of two");
        uint64_t offset = round_up(info->push_size, alignment);
        CHECK_LIMIT(offset + argument->size, "push bytes", limits, max_push_size);
        parameter.kind = HAL_PARAMETER_CONSTANT;
        parameter.offset = (uint32_t)offset;
        pipeline->constants_size = info->push_size = parameter.offset + argument->size;
    }
    pipeline->parameters[pipeline->parameter_count++] = parameter;
    return HAL_OK;
}

hal_status signature_from_arguments(hal_pipeline *pipeline, const hal_pipeline_desc *desc)
{
    const hal_limits *limits = &pipeline->device->info.limits;
    REQUIRE(desc->entry, "a native kernel needs an entry");
    REQUIRE(desc->group_size[0], "a native kernel needs a group_size");
    REQUIRE(!desc->constant_count && !desc->binding_count && !desc->subgroup_size,
            "constants, bindings and subgroup_size are for portable kernels");
    if (desc->argument_count > HAL_MAX_PARAMETERS)
        return FAIL(HAL_ERROR_LIMIT, "%u arguments are past the limit of %d", desc->argument_count,
                    HAL_MAX_PARAMETERS);
    for (int axis = 0; axis < 3; axis++)
        pipeline->info.group_size[axis] = desc->group_size[axis] ? desc->group_size[axis] : 1;
    pipeline->info.subgroup_size = limits->subgroup_size;
    pipeline->info.shared_size = desc->shared_size;
    pipeline->binding_alignment = limits->native_binding_alignment;

    for (uint32_t i = 0; i < desc->argument_count; i++) {
        hal_status status = add_argument(pipeline, &desc->arguments[i]);
        if (status != HAL_OK) {
            error_prepend("argument %u: ", i);
            return status;
        }
    }
    return check_limits(pipeline);
}
