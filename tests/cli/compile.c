#include "process.h"
#include "saxpy_comp.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_up(void)
{
    enter_scratch();
    remove_devices();
    write_text("saxpy.comp", saxpy_comp);
}

TestSuite(compile, .init = set_up);

Test(compile, gives_what_the_library_gives)
{
    static const char *const formats[] = {HAL_FORMAT_SPIRV, HAL_FORMAT_CUDA, HAL_FORMAT_OPENCL};
    for (size_t i = 0; i < 3; i++) {
        hal_code *code;
        ASSERT_OK(
            hal_compile(&(hal_pipeline_desc){.path = "saxpy.comp"}, formats[i], nullptr, &code));
        struct bytes out = assert_success(HAL("compile", "saxpy.comp", "--to", formats[i])).out;
        cr_assert(out.size == code->size && memcmp(out.data, code->data, out.size) == 0);

        out = assert_success(HAL("compile", "saxpy.comp", "--to", formats[i], "-o", "code")).out;
        cr_assert(out.size == 0);
        assert_file_is("code", code->data, code->size);
        hal_code_release(code);
    }
}

Test(compile, translates_spirv)
{
    assert_success(HAL("compile", "saxpy.comp", "--to", "spirv", "-o", "saxpy.spv"));
    struct bytes cuda = assert_success(HAL("compile", "saxpy.spv", "--to", "cuda")).out;
    ASSERT_HOLDS(cuda, "__global__");
    assert_failure(HAL("compile", "saxpy.spv", "--to", "cuda", "--entry", "other"), 1, "other");
}

Test(compile, a_required_subgroup_size_shapes_the_target)
{
    write_text("quads.comp", "#version 450\n#extension GL_KHR_shader_subgroup_clustered : require\n"
                             "layout(local_size_x = 64) in;\n"
                             "layout(binding = 0) buffer X { uint x[]; };\n"
                             "void main() { x[0] = subgroupClusteredAdd(x[1], 4); }\n");
    assert_failure(HAL("compile", "quads.comp", "--to", "opencl"), 1, "subgroup_clustered");
    struct bytes opencl =
        assert_success(HAL("compile", "quads.comp", "--to", "opencl", "--subgroup-size", "16")).out;
    ASSERT_HOLDS(opencl, "_clustered(");
    assert_success(HAL("compile", "quads.comp", "--to", "spirv", "--subgroup-size", "64"));
    assert_failure(HAL("compile", "quads.comp", "--to", "cuda", "--subgroup-size", "16"), 1, "32");
}

Test(compile, bad_kernels_fail_and_keep_the_old_output)
{
    write_text("old", "kept");
    write_text("bad.comp", "#version 450\nvoid main()\n{\n    undeclared = 1;\n}\n");
    write_text("bad.spv", "not SPIR-V, though it has the name and a size of whole words");
    assert_failure(HAL("compile", "bad.comp", "--to", "cuda", "-o", "old"), 1, "bad.comp:4");
    assert_failure(HAL("compile", "bad.spv", "--to", "cuda", "-o", "old"), 1, "SPIR-V");
    assert_failure(HAL("compile", "absent.comp", "--to", "cuda", "-o", "old"), 1, "absent.comp");
    assert_file_is("old", "kept", 4);
}

Test(compile, never_replaces_the_kernel)
{
    cr_assert(symlink("saxpy.comp", "link") == 0);
    assert_failure(HAL("compile", "saxpy.comp", "--to", "cuda", "-o", "link"), 2,
                   "would replace the kernel");
    assert_file_is("saxpy.comp", saxpy_comp, strlen(saxpy_comp));
}

Test(compile, a_replaced_output_keeps_its_link_and_mode)
{
    write_text("target", "old");
    cr_assert(chmod("target", 0640) == 0 && symlink("target", "link") == 0);
    assert_success(HAL("compile", "saxpy.comp", "--to", "cuda", "-o", "link"));

    struct stat status;
    cr_assert(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    cr_assert(stat("target", &status) == 0 && (status.st_mode & 0777) == 0640);
    ASSERT_HOLDS(read_file("target"), "__global__");
}

Test(compile, an_output_that_cannot_be_written_is_a_failure)
{
    assert_failure(HAL("compile", "saxpy.comp", "--to", "cuda", "-o", "no/file"), 1,
                   "cannot write no/file");
    assert_failure(HAL("compile", "saxpy.comp", "--to", "cuda", "-o", "."), 1, "is a folder");

    write_text("old", "kept");
    size_t files = count_files();
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    cr_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){512, limit.rlim_max}) == 0);
    struct outcome to_file = HAL("compile", "saxpy.comp", "--to", "cuda", "-o", "old");
    struct outcome to_stdout = HAL("compile", "saxpy.comp", "--to", "cuda");
    cr_assert(setrlimit(RLIMIT_FSIZE, &limit) == 0);

    assert_failure(to_file, 1, "cannot write old");
    assert_failure(to_stdout, 1, "cannot write standard output");
    assert_file_is("old", "kept", 4);
    cr_assert(count_files() == files);
}
