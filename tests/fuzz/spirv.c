/* A libFuzzer target for SPIR-V reflection and translation, seeded with the tests' modules. */
#include "libfuzzer.h"
#include "spirv/module.h"

#include <stdlib.h>
#include <string.h>

static uint32_t word_at(const uint8_t *data, size_t index)
{
    uint32_t word;
    memcpy(&word, data + index * sizeof word, sizeof word);
    return word;
}

static uint32_t changed_word(const uint8_t *data, size_t count, size_t at, unsigned *seed)
{
    static const uint32_t edges[] = {0, 1, 3, 64, 1u << 16, 1u << 30, 1u << 31, UINT32_MAX};
    uint32_t random = (uint32_t)rand_r(seed);
    switch (rand_r(seed) % 4) {
    case 0:
        return word_at(data, at) + random % 9 - 4;
    case 1:
        return word_at(data, random % count);
    case 2:
        return word_at(data, at) ^ 1u << random % SpvWordCountShift;
    default:
        return edges[random % COUNT_OF(edges)];
    }
}

/* Hardly any change of bytes gets past the validator, so most changes are to one word. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t count = size / sizeof(uint32_t);
    if (count <= HEADER_WORDS || rand_r(&seed) % 8 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    size_t at = (size_t)rand_r(&seed) % count;
    uint32_t word = changed_word(data, count, at, &seed);
    memcpy(data + at * sizeof word, &word, sizeof word);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { GENERATOR_WORD = 2 };
    static const struct {
        enum compiler_format format;
        uint32_t subgroup_size, cuda_arch;
    } targets[] = {{COMPILER_SPIRV, 32, 0},
                   {COMPILER_CUDA, 32, 90},
                   {COMPILER_OPENCL, 1, 0},
                   {COMPILER_OPENCL, 16, 0}};
    static const hal_constant constants[] = {{.id = 0, .value.u32 = 3}};

    size_t count = size / sizeof(uint32_t);
    uint32_t *words = calloc(count + 1, sizeof *words);
    if (!words)
        abort();
    memcpy(words, data, count * sizeof *words);
    /* The generator's number means nothing to the compiler, so it is free to vary the request. */
    size_t choice = count + (count > GENERATOR_WORD ? words[GENERATOR_WORD] : 0);
    hal_device_info target = {.features = UINT64_MAX, .cuda_arch = targets[choice % 4].cuda_arch};
    struct compiler_request request = {.words = words,
                                       .word_count = count,
                                       .constants = constants,
                                       .constant_count = choice / 4 % 2,
                                       .format = targets[choice % 4].format,
                                       .target = &target,
                                       .subgroup_size = targets[choice % 4].subgroup_size,
                                       .unchecked = choice / 8 % 2};

    struct compiler_reflection reflection;
    struct compiler_output output;
    hal_status status = hal_compiler.translate(&request, &reflection, &output);
    if (output.size == 0 || status == HAL_ERROR_OUT_OF_MEMORY)
        abort();
    /* What printf() makes of a missing expression. */
    if (status == HAL_OK && request.format != COMPILER_SPIRV &&
        (strlen(output.data) != output.size || strstr(output.data, "(null)")))
        abort();
    free(output.data);
    free(words);
    return 0;
}
