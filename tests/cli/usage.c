#include "process.h"

#include <stdio.h>

TestSuite(usage, .init = enter_scratch);

Test(usage, version_is_the_librarys)
{
    char expected[64];
    snprintf(expected, sizeof expected, "hal %d.%d.%d\n", HAL_VERSION_MAJOR, HAL_VERSION_MINOR,
             HAL_VERSION_PATCH);
    cr_assert_str_eq(assert_success(HAL("--version")).out.data, expected);
}

Test(usage, every_command_is_listed_and_has_help)
{
    static const char *const commands[] = {"info", "run", "compile", "check", "bench"};
    struct bytes overview = assert_success(HAL("--help")).out;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        char text[64];
        snprintf(text, sizeof text, "\n  %s ", commands[i]);
        ASSERT_HOLDS(overview, text);
        snprintf(text, sizeof text, "Usage: hal %s", commands[i]);
        struct bytes help = assert_success(HAL(commands[i], "--help")).out;
        ASSERT_HOLDS(help, text);
    }
}

Test(usage, wrong_usage_exits_with_2_and_names_the_cause)
{
    static const struct {
        const char *message;
        const char *arguments[13];
    } cases[] = {
        {"name a command", {nullptr}},
        {"unknown command 'fly'", {"fly"}},
        {"unknown option '--fly'", {"--fly"}},
        {"--yaml", {"info", "--yaml"}},
        {"unexpected argument 'all'", {"info", "all"}},
        {"--kernels", {"check", "--kernels"}},
        {"name a kernel", {"compile", "--to", "cuda"}},
        {"--to is required", {"compile", "k"}},
        {"got 'metal'", {"compile", "k", "--to", "metal"}},
        {"unexpected argument 'k2'", {"run", "k", "k2", "--groups", "1"}},
        {"--groups is required", {"run", "k"}},
        {"'-1' is out of range", {"run", "k", "--groups", "-1"}},
        {"'4294967296' is out of range", {"run", "k", "--groups", "4294967296"}},
        {"'' is not an integer", {"run", "k", "--groups", "1,,1"}},
        {"at most three", {"run", "k", "--groups", "1,1,1,1"}},
        {"expected TYPE:VALUE", {"run", "k", "--push", "7"}},
        {"unknown type 'f8'", {"run", "k", "--push", "f8:1"}},
        {"expected ID=TYPE:VALUE", {"run", "k", "--spec", "u32:1"}},
        {"expected SET:BINDING", {"run", "k", "--bindings", "1"}},
        {"expected FILE=TYPE:SHAPE", {"run", "k", "--out", "o"}},
        {"expected TYPE:SHAPE", {"run", "k", "--out", "o=f32"}},
        {"'' is not an integer", {"run", "k", "--out", "o=f32:4x"}},
        {"does not fit", {"run", "k", "--out", "o=f32:4294967296x4294967296"}},
        {"expected FILE=RESULT", {"run", "k", "--inout", "o"}},
        {"empty file name", {"run", "k", "--inout", "o="}},
        {"both be written", {"run", "k", "--groups", "1", "--out", "o=u8:1", "--out", "./o=u8:1"}},
        {"only for native", {"run", "k", "--groups", "1", "--group-size", "8"}},
        {"'cuda' needs --entry and --group-size", {"run", "k.cu", "--groups", "1"}},
        {"'ptx' needs", {"run", "k.ptx", "--groups", "1", "--entry", "e"}},
        {"'cubin' needs", {"run", "k.cubin", "--groups", "1", "--group-size", "1"}},
        {"got 'pointer'",
         {"run", "k.cl", "--groups=1", "--entry=e", "--group-size=1", "--args=pointer"}},
        {"lists 1 buffers and 1 scalars",
         {"run", "k.cl", "--groups=1", "--entry=e", "--group-size=1", "--args=buffer,scalar"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = run_program("hal", "", cases[i].arguments);
        assert_failure(outcome, 2, cases[i].message);
        cr_assert(outcome.out.size == 0);
    }
    cr_assert(count_files() == 0);
}

Test(usage, values_must_fit_their_type)
{
    static const char *const out_of_range[] = {
        "u8:256",         "u8:-1",          "i8:128",
        "i8:-129",        "u16:0x10000",    "i16:32768",
        "u32:4294967296", "i32:0x80000000", "u64:18446744073709551616",
        "u64:-1",         "f16:65520",      "i64:-9223372036854775809",
        "f16:1e-9",       "f32:1e39",       "f32:1e-50",
        "f64:-1e309"};
    for (size_t i = 0; i < COUNT_OF(out_of_range); i++)
        assert_failure(HAL("run", "k", "--push", out_of_range[i]), 2, "is out of range");

    static const char *const malformed[] = {"u32:1.5", "u32:",   "u32:0x", "i32:--1",
                                            "u32: 1",  "u8:ten", "f32:",   "f32:1f"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_failure(HAL("run", "k", "--push", malformed[i]), 2, "is not a");
}

Test(usage, lists_stop_at_the_librarys_limits)
{
    const char *arguments[2 + HAL_MAX_PUSH_SIZE / 8 + 2] = {"run", "k"};
    for (size_t i = 0; i <= HAL_MAX_SLOTS; i++)
        arguments[2 + i] = "--in=x";
    assert_failure(run_program("hal", "", arguments), 2, "at most 64 buffers");
    for (size_t i = 0; i <= HAL_MAX_PUSH_SIZE / 8; i++)
        arguments[2 + i] = "--push=u64:0";
    assert_failure(run_program("hal", "", arguments), 2, "more than 1024 bytes");
}
