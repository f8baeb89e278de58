/* The module's entries, and the order of the stages. */
#include "glsl/glsl.h"
#include "translate/translate.h"

#include <string.h>

#define NEWEST_SPIRV 0x10600u

struct translation {
    const struct compiler_request *request;
    struct compiler_reflection *reflection;
};

static void check_version(const struct module *module, const struct compiler_request *request)
{
    uint32_t newest = request->format == COMPILER_SPIRV && request->target->spirv_version
                          ? request->target->spirv_version
                          : NEWEST_SPIRV;
    if (module->version > newest)
        job_fail(module->job, HAL_ERROR_UNSUPPORTED,
                 "the module is SPIR-V %u.%u, and the device takes versions up to %u.%u",
                 module->version >> 16, module->version >> 8 & 0xff, newest >> 16,
                 newest >> 8 & 0xff);
}

static void check_features(struct job *job, const struct translation *translation)
{
    if (translation->reflection->features & ~translation->request->target->features)
        job_fail(job, HAL_ERROR_UNSUPPORTED, "the kernel needs features that the device lacks");
}

static void set_entry(struct job *job, struct compiler_reflection *reflection, const char *name)
{
    size_t size = strlen(name) + 1;
    if (size > sizeof reflection->entry)
        job_fail(job, HAL_ERROR_LIMIT, "the entry point's name is past the limit of %zu bytes",
                 sizeof reflection->entry - 1);
    memcpy(reflection->entry, name, size);
}

static struct bytes run_translation(struct job *job, const void *argument)
{
    const struct translation *translation = argument;
    const struct compiler_request *request = translation->request;
    struct compiler_reflection *reflection = translation->reflection;

    struct module *module = module_read(job, request->words, request->word_count);
    check_version(module, request);
    specialize(module, request);
    struct capabilities capabilities = read_capabilities(module, request->format);
    if (capabilities.refused && !(capabilities.features & ~request->target->features))
        job_fail(job, HAL_ERROR_UNSUPPORTED,
                 "the kernel needs the SPIR-V capability %s, which is not supported",
                 capabilities.refused);
    reflection->features = capabilities.features;
    if (capabilities.refused || capabilities.too_new)
        check_features(job, translation);

    /* Before the validator, which would spend long on what is past a limit. */
    read_declarations(module);
    check_calls(module);
    if (!capabilities.too_new) {
        reflection->features |= validate(module);
        check_operands(module);
    }
    choose_entry_point(module, request->entry);
    find_uses(module);
    reflect(module, reflection);
    check_features(job, translation);

    if (request->format == COMPILER_SPIRV) {
        set_entry(job, reflection, string_at(module->entry_point, 3));
        return request->keep_bindings ? module_write(module) : rebind(module, reflection);
    }
    set_entry(job, reflection, COMPILER_ENTRY_POINT);
    return translate(module, request, reflection);
}

static hal_status translate_spirv(const struct compiler_request *request,
                                  struct compiler_reflection *reflection,
                                  struct compiler_output *code)
{
    memset(reflection, 0, sizeof *reflection);
    return job_run(run_translation, &(struct translation){request, reflection}, code);
}

const struct compiler hal_compiler = {glsl_compile, translate_spirv};
