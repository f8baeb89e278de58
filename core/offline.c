/* Compiling a kernel without a device. */
#include "compile.h"
#include "compiler/translator_features.h"
#include "error.h"

#include <stdlib.h>
#include <string.h>

static hal_device_info generic_target(enum compiler_format format, uint32_t wanted_subgroup_size)
{
    /* Only subgroups of 1 run on every OpenCL device. */
    uint32_t subgroup_size = format == COMPILER_OPENCL ? 1 : 32;
    if (format != COMPILER_CUDA && is_power_of_two(wanted_subgroup_size))
        subgroup_size =
            (uint32_t)min_u64(wanted_subgroup_size, format == COMPILER_OPENCL ? 32 : 128);
    hal_device_info target = {
        .name = "the generic target",
        .features = HAL_FEATURE_F64 | HAL_FEATURE_INT64 | HAL_FEATURE_ATOMIC_INT64,
        .limits = {.max_binding_size = UINT32_MAX,
                   .max_uniform_size = UINT32_MAX,
                   .binding_alignment = 16,
                   .max_bindings = HAL_MAX_SLOTS,
                   .max_push_size = HAL_MAX_PUSH_SIZE,
                   .max_shared_size = 256 * KIB,
                   .max_group_invocations = 1024,
                   .max_group_size = {1024, 1024, 1024},
                   .subgroup_size = subgroup_size,
                   .min_subgroup_size = subgroup_size,
                   .max_subgroup_size = subgroup_size},
        .spirv_version = format == COMPILER_SPIRV ? 0x10600 : 0,
        .cuda_arch = format == COMPILER_CUDA ? 75 : 0,
    };
    target.features = format == COMPILER_SPIRV ? UINT64_MAX : translator_features(format, &target);
    return target;
}

static hal_status compile_source(const struct cache *cache, const hal_pipeline_desc *desc,
                                 struct source *source, const char *format,
                                 const hal_device_info *target, uint32_t version,
                                 struct bytes *code)
{
    enum compiler_format parsed;
    TRY(compile_parse_format(format, &parsed));
    hal_device_info generic = generic_target(parsed, desc->subgroup_size);
    if (!target)
        target = &generic;
    if (target == &generic && parsed == COMPILER_SPIRV &&
        strcmp(source->format, HAL_FORMAT_GLSL) == 0)
        generic.spirv_version = version;
    REQUIRE(source->portable, "only GLSL and SPIR-V can be compiled, not \"%s\"", source->format);

    bool compiled;
    struct compiler_request request;
    struct compiler_reflection reflection;
    TRY(compile_to_spirv(cache, desc, target, source, &compiled));
    TRY(compile_plan(desc, source, format, target, &request));
    request.keep_bindings = true;
    TRY(compile_translate(&request, &reflection, code));
    if (parsed == COMPILER_SPIRV && desc->constant_count == 0) {
        struct bytes specialized = *code;
        *code = source->code;
        source->code = specialized;
    }
    return HAL_OK;
}

/* Takes `code` over. */
static hal_status make_result(struct bytes code, const struct bytes *list, hal_code **result)
{
    *result = calloc(1, sizeof **result + list->size + 1);
    if (!*result) {
        free(code.data);
        return FAIL_NO_MEMORY();
    }
    char *paths = (char *)(*result + 1);
    compile_list_includes(list, paths);
    **result = (hal_code){code.data, code.size, paths};
    return HAL_OK;
}

static hal_status compile_as(const hal_pipeline_desc *desc, const char *format,
                             const hal_device_info *target, uint32_t version, hal_code **code)
{
    struct source source = {};
    struct cache cache;
    struct bytes result = {};
    hal_status status = cache_open(&cache);
    if (status == HAL_OK)
        status = source_load(desc, &source);
    if (status == HAL_OK)
        status = compile_source(&cache, desc, &source, format, target, version, &result);
    if (status == HAL_OK)
        status = make_result(result, &source.includes, code);
    source_free(&source);
    cache_close(&cache);
    return status;
}

static hal_status compile(const hal_pipeline_desc *desc, const char *format,
                          const hal_device_info *target, hal_code **code)
{
    CLEAR_OUT(code);
    REQUIRE_POINTER(desc);
    REQUIRE_POINTER(format);
    /* Every device takes SPIR-V 1.3, so a newer one is only for a kernel that needs it. */
    hal_status status = compile_as(desc, format, target, SPIRV_1_3, code);
    bool may_need_more =
        status == HAL_ERROR_COMPILE && !target && !strcmp(format, HAL_FORMAT_SPIRV);
    return may_need_more ? compile_as(desc, format, target, SPIRV_1_5, code) : status;
}

hal_status hal_compile(const hal_pipeline_desc *desc, const char *format,
                       const hal_device_info *target, hal_code **code)
{
    return REPORT(compile(desc, format, target, code));
}

void hal_code_release(hal_code *code)
{
    if (code)
        free((void *)code->data);
    free(code);
}
