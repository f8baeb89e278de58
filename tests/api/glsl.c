/* Making pipelines from portable kernels. */
#include "fixture.h"

#include "affine_comp.h"
#include "configured_comp.h"
#include "lengths_comp.h"
#include "mistaken_comp.h"
#include "reflected_comp.h"
#include "sets_comp.h"
#include "specialized_comp.h"

#include <unistd.h>

TestSuite(glsl, .init = test_isolate);
RUN_CASES_ON_BACKENDS(glsl)

/* Runs one group with a new buffer in slot 0, and gives one of its words. */
static uint32_t word_from(hal_device *device, hal_pipeline_desc desc, uint64_t index)
{
    hal_buffer *to = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    hal_dispatch_desc dispatch = {
        .pipeline = make_pipeline(device, desc), .buffers = &to, .buffer_count = 1};
    ASSERT_OK(hal_dispatch(device, &dispatch, 1, 1, 1));
    uint32_t word = read_word(to, index);
    hal_buffer_release(to);
    hal_pipeline_release(dispatch.pipeline);
    return word;
}

BACKEND_CASE(glsl, defines_and_includes)
{
    write_text("first/scale.h", "#include \"nested/value.h\"\n#define SCALE VALUE\n");
    write_text("first/nested/value.h", "#define VALUE 4\n");
    write_text("second/scale.h", "#define SCALE 5\n");
    const char *folders[] = {test_scratch_path("absent"), test_scratch_path("first"),
                             test_scratch_path("second")};
    hal_pipeline_desc desc = {
        .code = configured_comp, .include_dirs = folders, .include_dir_count = COUNT_OF(folders)};
    ASSERT_EQ(word_from(device, desc, 0), 40);

    desc.define_count = 1;
    desc.defines = &(hal_define){"BIAS", nullptr};
    ASSERT_EQ(word_from(device, desc, 0), 41);
    desc.defines = &(hal_define){"BIAS", "(2 * 3)"};
    ASSERT_EQ(word_from(device, desc, 0), 46);

    /* A file's own folder comes before the others. */
    write_text("own/scale.h", "#define SCALE 7\n");
    desc.code = nullptr;
    desc.path = write_text("own/kernel.comp", configured_comp);
    ASSERT_EQ(word_from(device, desc, 0), 76);
}

/* With a byte-order mark, CRLF, and no final newline. */
static const char *write_as_on_windows(const char *relative, const char *text)
{
    char saved[2048] = "\xef\xbb\xbf", *end = saved + 3;
    for (; text[1]; *end++ = *text++)
        if (*text == '\n')
            *end++ = '\r';
    return write_text(relative, saved);
}

BACKEND_CASE(glsl, files_as_people_save_them)
{
    write_as_on_windows("mes noyaux é/scale.h", "// échelle\n#define SCALE \\\n 3\n");
    const char *path = write_as_on_windows("mes noyaux é/un noyau.comp", configured_comp);
    ASSERT_EQ(word_from(device, (hal_pipeline_desc){.path = path}, 0), 30);

    write_text("pasted/a\u00a0b.h", "#define\u00a0SEVEN 7\r");
    path = write_text("pasted/kernel.comp",
                      "#version 450\r#include \"a\u00a0b.h\"\r"
                      "layout(binding = 0)\u00a0buffer To { uint to[]; }; // all of it\r"
                      "void main() {\r\u00a0\u00a0to[0] = SEVEN;\r}\r");
    ASSERT_EQ(word_from(device, (hal_pipeline_desc){.path = path}, 0), 7);
}

BACKEND_CASE(glsl, specialization_constants)
{
    hal_pipeline_desc desc = {.code = specialized_comp};
    ASSERT_EQ(word_from(device, desc, 1), 2);
    ASSERT_EQ(word_from(device, desc, 2), 0);

    const hal_constant constants[] = {{.id = 7, .value.u32 = true},
                                      {.id = 0, .value.u32 = 50},
                                      {.id = 1, .value.i32 = -3},
                                      {.id = 2, .value.f32 = 2.5F},
                                      {.id = 99, .value.u32 = 1}};
    desc.constants = constants;
    desc.constant_count = COUNT_OF(constants);
    ASSERT_EQ(word_from(device, desc, 9), 97);
}

static const hal_binding set_bindings[] = {{1, 3, 0}, {2, 1, 1}, {0, 5, 0},
                                           {3, 3, 0}, {2, 0, 0}, {2, 1, 0}};

BACKEND_CASE(glsl, other_sets_uniforms_and_arrays_of_buffers)
{
    hal_buffer *buffers[COUNT_OF(set_bindings)];
    for (uint32_t slot = 0; slot < COUNT_OF(buffers); slot++)
        buffers[slot] = make_filled(device, HAL_MEMORY_DEVICE, 16, slot);
    hal_pipeline_desc desc = {
        .code = sets_comp, .bindings = set_bindings, .binding_count = COUNT_OF(set_bindings)};
    hal_dispatch_desc dispatch = {.pipeline = make_pipeline(device, desc),
                                  .buffers = buffers,
                                  .buffer_count = COUNT_OF(buffers)};
    ASSERT_OK(hal_dispatch(device, &dispatch, 1, 1, 1));
    ASSERT_EQ(read_word(buffers[0], 0), 1542);
    release_buffers(buffers, COUNT_OF(buffers));
    hal_pipeline_release(dispatch.pipeline);
}

BACKEND_CASE(glsl, an_array_is_as_long_as_its_range)
{
    static const struct {
        hal_range range;
        uint32_t length;
    } cases[] = {{{0, 0}, 250}, {{256, 0}, 186}, {{256, 40}, 10}, {{0, 7}, 1}};
    hal_buffer *buffers[] = {make_filled(device, HAL_MEMORY_DEVICE, 4, 0),
                             make_filled(device, HAL_MEMORY_DEVICE, 1000, 0)};
    hal_dispatch_desc dispatch = {
        .pipeline = make_pipeline(device, (hal_pipeline_desc){.code = lengths_comp}),
        .buffers = buffers,
        .buffer_count = 2};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        dispatch.ranges = (hal_range[]){{0, 0}, cases[i].range};
        ASSERT_OK(hal_dispatch(device, &dispatch, 1, 1, 1));
        ASSERT_EQ(read_word(buffers[0], 0), cases[i].length);
    }
    release_buffers(buffers, 2);
    hal_pipeline_release(dispatch.pipeline);
}

BACKEND_CASE(glsl, spirv_is_known_by_its_magic_number)
{
    hal_code *spirv;
    ASSERT_OK(hal_compile(&(hal_pipeline_desc){.code = specialized_comp}, HAL_FORMAT_SPIRV,
                          hal_device_get_info(device), &spirv));
    char *unaligned = malloc(spirv->size + 1);
    hal_pipeline_desc desc = {.code = memcpy(unaligned + 1, spirv->data, spirv->size),
                              .code_size = spirv->size,
                              .flags = HAL_PIPELINE_UNCHECKED};
    ASSERT_EQ(word_from(device, desc, 1), 2);
    desc = (hal_pipeline_desc){.path = test_write_file("kernel.bin", spirv->data, spirv->size)};
    ASSERT_EQ(word_from(device, desc, 1), 2);
    free(unaligned);
    hal_code_release(spirv);
}

DEVICE_CASE(glsl, reflection)
{
    hal_pipeline *pipeline = make_pipeline(device, (hal_pipeline_desc){.code = reflected_comp});
    const hal_pipeline_info *info = hal_pipeline_get_info(pipeline);
    cr_assert_arr_eq(info->group_size, ((uint32_t[]){8, 4, 2}), sizeof info->group_size);
    ASSERT_EQ(info->push_size, 36);
    ASSERT_EQ(info->shared_size, 256);
    ASSERT_EQ(info->slot_count, 6);
    ASSERT_EQ(info->subgroup_size, hal_device_get_info(device)->limits.subgroup_size);
    const uint8_t access[HAL_MAX_SLOTS] = {[0] = HAL_ACCESS_READ,
                                           [1] = HAL_ACCESS_WRITE,
                                           [3] = HAL_ACCESS_READ_WRITE,
                                           [5] = HAL_ACCESS_READ};
    for (int slot = 0; slot < HAL_MAX_SLOTS; slot++)
        ASSERT_EQ(info->access[slot], access[slot]);
    hal_pipeline_release(pipeline);
}

PLUGIN_TEST(glsl, reflection_follows_specialization, "")
{
    hal_pipeline_desc desc = {.code = specialized_comp,
                              .constants = &(hal_constant){.id = 0, .value.u32 = 96},
                              .constant_count = 1,
                              .subgroup_size = 16};
    hal_pipeline *pipeline = make_pipeline(device, desc);
    ASSERT_EQ(hal_pipeline_get_info(pipeline)->group_size[0], 96);
    ASSERT_EQ(hal_pipeline_get_info(pipeline)->shared_size, 768);
    ASSERT_EQ(hal_pipeline_get_info(pipeline)->subgroup_size, 16);
    hal_pipeline_release(pipeline);
}

PLUGIN_TEST(glsl, code_with_a_size_needs_no_nul, "")
{
    hal_pipeline_desc desc = {.code = test_format("%s and more", affine_comp),
                              .code_size = strlen(affine_comp)};
    hal_pipeline *pipeline = make_pipeline(device, desc);
    ASSERT_EQ(hal_pipeline_get_info(pipeline)->push_size, 12);
    hal_pipeline_release(pipeline);
}

PLUGIN_TEST(glsl, a_binding_that_no_slot_has_is_refused, "")
{
    hal_pipeline *pipeline;
    hal_pipeline_desc desc = {.code = sets_comp};
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_INVALID_ARGUMENT,
                   "set 1");
    desc.bindings = set_bindings;
    desc.binding_count = COUNT_OF(set_bindings) - 1;
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_INVALID_ARGUMENT,
                   "set 2");
}

PLUGIN_TEST(glsl, errors_give_the_file_and_line_whatever_is_defined, "")
{
    hal_pipeline *pipeline;
    hal_pipeline_desc desc = {.path = write_as_on_windows("mistaken.comp", mistaken_comp),
                              .defines = (hal_define[]){{"ONE", "1"}, {"TWO", "2"}},
                              .define_count = 2};
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE,
                   "mistaken.comp:7");

    desc.path = write_text("configured.comp", configured_comp);
    write_text("scale.h", "#define SCALE 1\n\nconst uint wrong = never_declared;\n");
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "scale.h:3");
}

PLUGIN_TEST(glsl, includes_are_not_taken_from_the_working_directory, "")
{
    write_text("scale.h", "#define SCALE 1\n");
    cr_assert(chdir(test_scratch_path("")) == 0);
    hal_pipeline *pipeline;
    hal_pipeline_desc desc = {.code = configured_comp};
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "scale.h");

    /* Unless that is where the kernel's file is. */
    write_text("configured.comp", configured_comp);
    hal_pipeline_release(make_pipeline(device, (hal_pipeline_desc){.path = "configured.comp"}));
}

PLUGIN_TEST(glsl, a_define_stays_one_define, "")
{
    static const hal_define defines[] = {
        {"TWO WORDS", "1"}, {"", "1"}, {"9LIVES", "1"}, {"LINES", "1\n#error"}, {"JOINED", "1\\"}};
    for (size_t i = 0; i < COUNT_OF(defines); i++) {
        hal_pipeline *pipeline;
        hal_pipeline_desc desc = {.code = affine_comp, .defines = &defines[i], .define_count = 1};
        ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_INVALID_ARGUMENT,
                       "define");
    }
}

Test(glsl, compiling_needs_no_device)
{
    hal_pipeline_desc desc = {.code = affine_comp};
    hal_code *code;
    ASSERT_OK(hal_compile(&desc, HAL_FORMAT_CUDA, nullptr, &code));
    ASSERT_HAS((const char *)code->data, "__global__");
    ASSERT_EQ(strlen(code->data), code->size);
    hal_code_release(code);
    ASSERT_OK(hal_compile(&desc, HAL_FORMAT_OPENCL, nullptr, &code));
    ASSERT_HAS((const char *)code->data, "__kernel");
    hal_code_release(code);
    ASSERT_REFUSED(hal_compile(&desc, "metal", nullptr, &code), HAL_ERROR_UNSUPPORTED, "metal");
    cr_assert_null(code);
}
