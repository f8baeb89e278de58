/* GLSL to SPIR-V, through glslang. */
#include "glsl/glsl.h"

#include "glsl/includes.h"
#include "input_limits.h"

#include <ctype.h>
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#define MESSAGES (GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT)

/* glslang recurses once for each operator of an expression, with frames of about 600 bytes. */
#define STACK_SIZE ((size_t)MAX_STATEMENT_OPERATORS * 1024)

static glslang_resource_t resources;

static void start_glslang(void)
{
    glslang_initialize_process();
    resources = *glslang_default_resource();
    /* The device's limits apply, and the core names them. */
    resources.max_compute_work_group_size_x = INT_MAX;
    resources.max_compute_work_group_size_y = INT_MAX;
    resources.max_compute_work_group_size_z = INT_MAX;
}

static void release_shader(void *shader)
{
    glslang_shader_delete(shader);
}

static void release_program(void *program)
{
    glslang_program_delete(program);
}

static glslang_input_t describe_input(const struct compiler_glsl *glsl)
{
    /* SPIR-V 1.6 adds nothing that GLSL needs, and lets a driver vary the subgroup size. */
    uint32_t version = glsl->spirv_version && glsl->spirv_version < GLSLANG_TARGET_SPV_1_5
                           ? glsl->spirv_version
                           : GLSLANG_TARGET_SPV_1_5;
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = GLSLANG_STAGE_COMPUTE,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = version == GLSLANG_TARGET_SPV_1_5   ? GLSLANG_TARGET_VULKAN_1_2
                          : version == GLSLANG_TARGET_SPV_1_0 ? GLSLANG_TARGET_VULKAN_1_0
                                                              : GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = (glslang_target_language_version_t)version,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .resource = &resources,
    };
}

static void check_statements(struct job *job, const struct compiler_glsl *glsl, const char *code)
{
    uint32_t operators = 0;
    for (; *code; code++) {
        if (*code == ';')
            operators = 0;
        else if (strchr("+-*/%&|^~!<>=,([", *code) ||
                 (*code == '.' && isalpha((unsigned char)code[1])))
            operators++;
        if (operators > MAX_STATEMENT_OPERATORS)
            job_fail(job, HAL_ERROR_LIMIT, "a statement in %s is past the limit of %u operators",
                     glsl->name, MAX_STATEMENT_OPERATORS);
    }
}

static glslang_shader_t *preprocess(struct job *job, const struct compiler_glsl *glsl,
                                    struct includes *includes, glslang_input_t *input)
{
    /* Going on after an error lets one round find every include that it reaches. */
    input->messages = MESSAGES | GLSLANG_MSG_CASCADING_ERRORS_BIT;
    for (;;) {
        input->code = includes_flatten(includes);
        check_statements(job, glsl, input->code);
        glslang_shader_t *shader = job_own(job, glslang_shader_create(input), release_shader);
        glslang_shader_set_preamble(shader, glsl->preamble);
        if (glslang_shader_preprocess(shader, input))
            return shader;
        const char *log = glslang_shader_get_info_log(shader);
        if (!includes_expand(includes, log))
            includes_fail(includes, log);
    }
}

static struct bytes run_glslang(struct job *job, const void *argument)
{
    const struct compiler_glsl *glsl = argument;
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_glslang);

    struct includes *includes = includes_create(job, glsl);
    glslang_input_t *input = NEW(job, glslang_input_t, 1); /* the shader points into it */
    *input = describe_input(glsl);
    glslang_shader_t *shader = preprocess(job, glsl, includes, input);
    check_statements(job, glsl, glslang_shader_get_preprocessed_code(shader));

    /* The parser preprocesses again, and must not expand the defines a second time. */
    glslang_shader_set_preamble(shader, "");
    input->messages = MESSAGES;
    if (!glslang_shader_parse(shader, input))
        includes_fail(includes, glslang_shader_get_info_log(shader));

    glslang_program_t *program = job_own(job, glslang_program_create(), release_program);
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, MESSAGES))
        includes_fail(includes, glslang_program_get_info_log(program));
    glslang_program_SPIRV_generate_with_options(
        program, GLSLANG_STAGE_COMPUTE, &(glslang_spv_options_t){.disable_optimizer = true});
    return (struct bytes){glslang_program_SPIRV_get_ptr(program),
                          glslang_program_SPIRV_get_size(program) * sizeof(uint32_t)};
}

struct call {
    const struct compiler_glsl *glsl;
    struct compiler_output *spirv;
    hal_status status;
};

static void *run_call(void *argument)
{
    struct call *call = argument;
    call->status = job_run(run_glslang, call->glsl, call->spirv);
    return nullptr;
}

hal_status glsl_compile(const struct compiler_glsl *glsl, struct compiler_output *spirv)
{
    struct call call = {glsl, spirv, HAL_ERROR_OUT_OF_MEMORY};
    *spirv = (struct compiler_output){};
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_t thread;
    if (pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0 &&
        pthread_attr_setsigmask_np(&attributes, &all_signals) == 0 &&
        pthread_create(&thread, &attributes, run_call, &call) == 0)
        pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    return call.status;
}
