#include "increment_comp.h"
#include "process.h"

#include <stdio.h>
#include <unistd.h>

#define HEADER(descr, order, shape)                                                                \
    "{'descr': " descr ", 'fortran_order': " order ", 'shape': " shape ", }"

static const uint32_t before[] = {1, 2, 3, 4, 5, 6}, after[] = {2, 3, 4, 5, 6, 7};
static const char matrix[] = HEADER("'<u4'", "False", "(2, 3)");

static void set_up(void)
{
    enter_scratch();
    write_text("increment.comp", increment_comp);
}

TestSuite(npy, .init = set_up);

/* Laid out as numpy.save() does it, with the elements at byte 128. */
static void write_npy(const char *path, int version, const char *header, const void *data,
                      size_t size)
{
    char file[256] = "\x93NUMPY";
    int start = version == 1 ? 10 : 12;
    file[6] = (char)version;
    file[8] = (char)(128 - start);
    sprintf(file + start, "%-*s\n", 127 - start, header);
    memcpy(file + 128, data, size);
    test_write_file(path, file, 128 + size);
}

static void assert_npy_is(const char *path, const char *header, const void *data, size_t size)
{
    write_npy("expected", 1, header, data, size);
    struct bytes expected = read_file("expected");
    assert_file_is(path, expected.data, expected.size);
}

static struct outcome increment(const char *option, const char *files)
{
    return HAL("run", "increment.comp", "--groups=6", option, files);
}

Test(npy, every_version_gives_the_same_result)
{
    require_device();
    for (int version = 1; version <= 3; version++) {
        write_npy("in.npy", version, matrix, before, sizeof before);
        assert_success(increment("--inout", "in.npy=out.npy"));
        assert_npy_is("out.npy", matrix, after, sizeof after);
        cr_assert(unlink("out.npy") == 0);
    }
}

Test(npy, headers_of_other_writers_are_read)
{
    require_device();
    static const char *const headers[] = {
        "{\"shape\":(2,3),\"fortran_order\":False,\"descr\":\"<u4\"}",
        HEADER("'=u4'", "False", "(2L, 3L,)"),
    };
    for (size_t i = 0; i < 2; i++) {
        write_npy("IN.NPY", 1, headers[i], before, sizeof before);
        assert_success(increment("--inout", "IN.NPY=out.npy"));
        assert_npy_is("out.npy", matrix, after, sizeof after);
    }
}

Test(npy, type_and_shape_are_kept)
{
    require_device();
    static const struct {
        const char *header;
        size_t size;
    } arrays[] = {{HEADER("'<f8'", "False", "()"), 8},
                  {HEADER("'<c8'", "False", "(3,)"), 24},
                  {HEADER("'|b1'", "False", "(1, 2, 3)"), 6},
                  {HEADER("'<f2'", "False", "(4, 0)"), 0}};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        write_npy("in.npy", 1, arrays[i].header, before, arrays[i].size);
        assert_success(HAL("run", "increment.comp", "--groups=0", "--inout=in.npy=out.npy"));
        assert_npy_is("out.npy", arrays[i].header, before, arrays[i].size);
    }
}

Test(npy, arrays_and_raw_files_mix)
{
    require_device();
    assert_success(increment("--out", "ones.npy=i32:3x1x2"));
    assert_npy_is("ones.npy", HEADER("'<i4'", "False", "(3, 1, 2)"), (int32_t[]){1, 1, 1, 1, 1, 1},
                  24);

    write_npy("in.npy", 1, matrix, before, sizeof before);
    assert_success(increment("--inout", "in.npy=out.bin"));
    assert_file_is("out.bin", after, sizeof after);

    test_write_file("in.bin", before, sizeof before);
    assert_success(increment("--inout", "in.bin=out.npy"));
    assert_npy_is("out.npy", HEADER("'|u1'", "False", "(24,)"), after, sizeof after);

    write_npy("array.bin", 1, matrix, before, sizeof before);
    assert_failure(increment("--in", "array.bin"), 0, "its header is taken as data");
}

Test(npy, unusable_files_are_refused_with_the_cause)
{
    require_device();
    static const char *const cases[][2] = {
        {HEADER("'<u4'", "True", "(2, 3)"), "Fortran order"},
        {HEADER("'>u4'", "False", "(2, 3)"), "big-endian"},
        {HEADER("[('a', '<u4')]", "False", "(6,)"), "structured"},
        {HEADER("'|O'", "False", "(3,)"), "dtype"},
        {HEADER("'<u4'", "False", "(7,)"), "truncated"},
        {HEADER("'<u4'", "False", "(4611686018427387910,)"), "truncated"}, /* wraps to 24 bytes */
        {HEADER("'<u4'", "False", "(5,)"), "bytes after its array"},
        {HEADER("'<u4'", "False", "(-6,)"), "malformed"},
        {HEADER("'<u4'", "False", "(18446744073709551622,)"), "malformed"},
        {"{'descr': '<u4', 'shape': (6,)}", "malformed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_npy("in.npy", 1, cases[i][0], before, sizeof before);
        assert_failure(increment("--inout", "in.npy=out.npy"), 1, cases[i][1]);
    }

    write_npy("in.npy", 4, matrix, before, sizeof before);
    assert_failure(increment("--inout", "in.npy=out.npy"), 1, "version");
    write_text("in.npy", "1,2,3\n");
    assert_failure(increment("--inout", "in.npy=out.npy"), 1, "in.npy: not a NumPy array");

    static const off_t lengths[] = {151, 100, 9, 3, 0};
    write_npy("in.npy", 1, matrix, before, sizeof before);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        cr_assert(truncate("in.npy", lengths[i]) == 0);
        assert_failure(increment("--inout", "in.npy=out.npy"), 1,
                       lengths[i] ? "truncated" : "empty");
    }
    cr_assert(access("out.npy", F_OK) != 0);
}
