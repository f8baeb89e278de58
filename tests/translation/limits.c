/* The compiler's stated limits: what is at one compiles, and what is past it is refused. */
#include "harness.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Input that blows up ends the test, not the machine. */
static void cap_memory_and_time(void)
{
    test_isolate();
    cr_assert(setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60}) == 0);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    cr_assert(setrlimit(RLIMIT_DATA, &(struct rlimit){1 << 30, 1 << 30}) == 0);
#endif
}

TestSuite(limits, .init = cap_memory_and_time);

/* With no `refusal`, it must compile. */
static void expect(const hal_pipeline_desc *desc, const char *refusal)
{
    hal_code *code = nullptr;
    if (refusal)
        ASSERT_REFUSED(hal_compile(desc, HAL_FORMAT_CUDA, nullptr, &code), HAL_ERROR_LIMIT,
                       refusal);
    else
        ASSERT_OK(hal_compile(desc, HAL_FORMAT_CUDA, nullptr, &code));
    hal_code_release(code);
}

/* Writes `before`, then `count` times `step`, then `after`. In the last two, '@' stands for the
 * number of steps before, and '^' for one more. */
static void expect_glsl(const char *before, const char *step, unsigned count, const char *after,
                        const char *refusal)
{
    char *source = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&source, &size);
    cr_assert(out);
    fprintf(out, "#version 450\nlayout(binding = 0) buffer Data { uint x; };\n%s", before);
    for (unsigned i = 0; i <= count; i++) {
        for (const char *at = i < count ? step : after; *at; at++) {
            if (*at == '@' || *at == '^')
                fprintf(out, "%u", i + (*at == '^'));
            else
                fputc(*at, out);
        }
    }
    cr_assert(fclose(out) == 0);
    expect(&(hal_pipeline_desc){.code = source}, refusal);
    free(source);
}

Test(limits, source_size)
{
    expect_glsl("", "// fifteen more\n", 1 << 20, "void main() {}", "16 MiB");
}

Test(limits, operators_in_a_statement)
{
    expect_glsl("void main() { x = 1", "+x", 40000, "; }", nullptr);
    expect_glsl("void main() { x = 1", "+x", 1 << 18, "; }", "262144 operators");
    expect_glsl("#define M +x+x+x+x\nvoid main() { x = 1", " M", 1 << 16, "; }",
                "262144 operators");
}

Test(limits, include_depth)
{
    for (unsigned i = 1; i <= 33; i++) {
        const char *text = i < 33 ? test_format("#include \"%u.glsl\"\n", i + 1) : "\n";
        write_text(test_format("%u.glsl", i), text);
    }
    const char *folder = test_scratch_path("");
    hal_pipeline_desc desc = {.include_dirs = &folder, .include_dir_count = 1};
    desc.code = "#version 450\n#include \"2.glsl\"\nvoid main() {}";
    expect(&desc, nullptr);
    desc.code = "#version 450\n#include \"1.glsl\"\nvoid main() {}";
    expect(&desc, "include depth limit of 32");
}

Test(limits, include_count)
{
    write_text("empty.glsl", "\n");
    expect_glsl("", test_format("#include \"%s\"\n", test_scratch_path("empty.glsl")), 4097,
                "void main() {}", "4096");
}

Test(limits, array_sizes)
{
    const char *use = "void main() { a[x] = x; x = a[x / 2]; }";
    expect_glsl("uint a[65536];", "", 0, use, nullptr);
    expect_glsl("uint a[65537];", "", 0, use, "256 KiB");
    expect_glsl("void main() { uint a[1 << 30]; a[x] = 1; x = a[x / 2]; }", "", 0, "", "256 KiB");
    expect_glsl("shared uint a[(1 << 22) + 1];", "", 0, use, "16 MiB");
    expect_glsl("shared uint a[1 << 30][1 << 30][1 << 30];", "", 0,
                "void main() { a[x][x][x] = 1; }", "16 MiB");
}

Test(limits, push_constants)
{
    const char *use = "void main() { x = last; }";
    expect_glsl("layout(push_constant) uniform P { uint first[255], last; };", "", 0, use, nullptr);
    expect_glsl("layout(push_constant) uniform P { uint first[256], last; };", "", 0, use,
                "HAL_MAX_PUSH_SIZE");
}

Test(limits, type_nesting)
{
    const char *first = "struct S0 { uint a; };", *step = "struct S^ { S@ a; };";
    const char *use = "S@ one, other; void main() { one = other; }";
    expect_glsl(first, step, 63, use, nullptr);
    expect_glsl(first, step, 64, use, "type nesting limit of 64");
}

Test(limits, calls)
{
    const char *first = "void f0() { x++; }", *use = "void main() { f@(); }";
    expect_glsl(first, "void f^() { f@(); }", 255, use, nullptr);
    expect_glsl(first, "void f^() { f@(); }", 256, use, "call nesting limit of 256");
    /* Here every function has been seen by the time that its caller is. */
    expect_glsl(test_format("%s\n#define ALL0 f0();\n", first),
                "void f^() { f@(); }\n#define ALL^ ALL@ f^();\n", 256, "void main() { ALL@ }",
                "call nesting limit of 256");
    expect_glsl(first, "void f^() { f@(); f@(); }", 100, use, "4194304 instructions");
}

Test(limits, control_flow)
{
    expect_glsl("void main() {", "if (x > @) ", 256, "x++; }", nullptr);
    expect_glsl("void main() {", "if (x > @) ", 257, "x++; }", "nesting limit of 256");
    expect_glsl("void main() {", "if (x > @) ", 1100, "x++; }", "nesting limit of 256");
    expect_glsl("void main() {", "for (;x > 0;) {}", 13108, "}", "65536 blocks");
}

/* Ten times the size of the largest kernels in use. */
Test(limits, a_module_of_2500_kb)
{
    expect_glsl("uint f0(uint a) { return a; }",
                "uint f^(uint a) { if (a > @) a += x; return a * @; } void g@() { x = f^(x); }",
                5000, "void main() { g4999(); }", nullptr);
    expect_glsl("void main() {", "x = x * @ + x / 3;", 17000, "}", nullptr);
}

static hal_code *empty_module(void)
{
    hal_code *code = nullptr;
    ASSERT_OK(hal_compile(&(hal_pipeline_desc){.code = "#version 450\nvoid main() {}"},
                          HAL_FORMAT_SPIRV, nullptr, &code));
    return code;
}

Test(limits, module_size_and_id_bound)
{
    enum { BOUND_WORD = 3, TOO_LARGE = (16 << 20) + 4 };
    hal_code *code = empty_module();
    uint32_t *words = calloc(1, TOO_LARGE);
    cr_assert(words);
    memcpy(words, code->data, code->size);
    expect(&(hal_pipeline_desc){.code = words, .code_size = TOO_LARGE}, "16 MiB");

    hal_pipeline_desc desc = {.code = words, .code_size = code->size};
    words[BOUND_WORD] = 1 << 20;
    expect(&desc, nullptr);
    words[BOUND_WORD]++;
    expect(&desc, "id bound");
    free(words);
    hal_code_release(code);
}

/* Each struct holds two of the one before: no bytes at all, but 2^60 members to visit. */
Test(limits, nested_members)
{
    enum { LEVELS = 60 };
    uint32_t words[7 + 4 * LEVELS] = {
        SpvMagicNumber, 0x10000, 0, LEVELS + 2, 0, 2 << SpvWordCountShift | SpvOpTypeStruct, 1};
    for (uint32_t id = 1; id <= LEVELS; id++)
        memcpy(words + 3 + 4 * id,
               (uint32_t[]){4 << SpvWordCountShift | SpvOpTypeStruct, id + 1, id, id},
               4 * sizeof *words);
    expect(&(hal_pipeline_desc){.code = words, .code_size = sizeof words}, "65536 members");
}
