#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define UNWRITTEN_BYTE 0xa5

bool is_vulkan(const hal_device *device)
{
    return strcmp(hal_device_get_info(device)->backend, "vulkan") == 0;
}

bool is_lavapipe(const hal_device *device)
{
    return is_vulkan(device) && strstr(hal_device_get_info(device)->name, "llvmpipe");
}

const char *module_path(const char *name)
{
    return test_path(test_format("share/hal-tests/translation/%s.spv", name));
}

void trial_fail(struct trial *trial, const char *label, const char *format, ...)
{
    for (unsigned i = 0; i < trial->failures; i++)
        if (trial->reported[i] == label)
            return;
    if (trial->failures == COUNT_OF(trial->reported))
        return;
    trial->reported[trial->failures++] = label;

    char detail[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    cr_expect_fail("%s on %s: `%s`, sample %u, row %d: %s", trial->desc.label,
                   hal_device_get_info(trial->device)->backend, label, trial->sample,
                   (int)trial->row - 1, detail);
}

void trial_compare(struct trial *trial, const char *label, uint64_t got, uint64_t expected)
{
    if (got != expected)
        trial_fail(trial, label, "got %#" PRIx64 ", expected %#" PRIx64, got, expected);
}

void trial_compare_real(struct trial *trial, const char *label, unsigned width, uint64_t got,
                        long double expected, long double tolerance)
{
    long double value = real_from_bits(width, got);
    bool flushed = value == 0 && fabsl(expected) - tolerance < smallest_normal(width);
    if (value != expected && !(fabsl(value - expected) <= tolerance) && !flushed)
        trial_fail(trial, label, "got %.17Lg, expected %.17Lg within %.3Lg", value, expected,
                   tolerance);
}

bool trial_launch(struct trial *trial, const struct launch *launch)
{
    hal_pipeline *pipeline = nullptr;
    if (hal_pipeline_create(trial->device, &trial->desc, &pipeline) != HAL_OK) {
        trial_fail(trial, "pipeline", "%s", hal_last_error());
        return false;
    }
    trial->info = *hal_pipeline_get_info(pipeline);

    hal_buffer *buffers[MAX_LAUNCH_BUFFERS] = {};
    hal_range ranges[MAX_LAUNCH_BUFFERS] = {};
    uint32_t count = 0;
    for (uint32_t i = 0; i < MAX_LAUNCH_BUFFERS; i++) {
        const struct launch_buffer *host = &launch->buffers[i];
        if (!host->data)
            continue;
        ASSERT_OK(hal_upload(trial->device, host->data, host->size, &buffers[i]));
        ranges[i] = host->range;
        count = i + 1;
    }
    hal_dispatch_desc dispatch = {.pipeline = pipeline,
                                  .buffers = buffers,
                                  .ranges = ranges,
                                  .buffer_count = count,
                                  .push = launch->push,
                                  .push_size = launch->push_size};
    const uint32_t *groups = launch->groups;
    ASSERT_OK(hal_dispatch(trial->device, &dispatch, groups[0] ? groups[0] : 1,
                           groups[1] ? groups[1] : 1, groups[2] ? groups[2] : 1));
    for (uint32_t i = 0; i < count; i++) {
        if (buffers[i])
            ASSERT_OK(hal_download(buffers[i], launch->buffers[i].data, launch->buffers[i].size));
        hal_buffer_release(buffers[i]);
    }
    hal_pipeline_release(pipeline);
    return true;
}

uint64_t trial_operand(const struct trial *trial, unsigned operand, uint32_t sample)
{
    return trial->kernel->operand ? trial->kernel->operand(trial, operand, sample)
                                  : integer_operand(trial->width, operand, sample);
}

uint64_t real_operands(const struct trial *trial, unsigned operand, uint32_t sample)
{
    return real_operand(trial->width, operand, sample);
}

uint64_t trial_next(struct trial *trial)
{
    if (trial->row >= MAX_ROWS)
        cr_assert_fail("%s has too many rows", trial->desc.label);
    size_t size = trial->width / 8;
    unsigned char *cell = trial->outputs + ((size_t)trial->row++ * SAMPLES + trial->sample) * size;
    uint64_t bits = 0;
    memcpy(&bits, cell, size);
    memset(cell, UNWRITTEN_BYTE, size);
    return bits;
}

static void compare_table(struct trial *trial)
{
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        trial->sample = sample;
        trial->row = 0;
        uint64_t a = trial_operand(trial, 0, sample), b = trial_operand(trial, 1, sample),
                 c = trial_operand(trial, 2, sample);
        if (trial->kernel->words)
            trial->kernel->words(trial, (uint32_t)a, (uint32_t)b, (uint32_t)c);
        else
            trial->kernel->elements(trial, a, b, c);
    }
    uint64_t unwritten = 0;
    memset(&unwritten, UNWRITTEN_BYTE, trial->width / 8);
    for (trial->sample = 0; trial->sample < SAMPLES; trial->sample++)
        for (trial->row = 0; trial->row < MAX_ROWS;)
            trial_compare(trial, "no result", trial_next(trial), unwritten);
}

void trial_run_table(struct trial *trial)
{
    static unsigned char inputs[3 * SAMPLES * sizeof(uint64_t)];
    static unsigned char outputs[MAX_ROWS * SAMPLES * sizeof(uint64_t)];
    static uint32_t scratch[SCRATCH_WORDS], pattern[PATTERN_WORDS];

    trial->width = trial->kernel->width ? trial->kernel->width : 32;
    trial->outputs = memset(outputs, UNWRITTEN_BYTE, sizeof outputs);
    size_t size = trial->width / 8;
    for (uint32_t i = 0; i < 3 * SAMPLES; i++) {
        uint64_t bits = trial_operand(trial, i / SAMPLES, i % SAMPLES);
        memcpy(inputs + i * size, &bits, size);
    }
    memset(scratch, 0, sizeof scratch);
    for (uint32_t i = 0; i < PATTERN_WORDS; i++)
        pattern[i] = pattern_word(i);

    struct launch launch = {.buffers = {{.data = inputs, .size = size * 3 * SAMPLES},
                                        {.data = outputs, .size = size * MAX_ROWS * SAMPLES},
                                        {.data = scratch, .size = sizeof scratch},
                                        {.data = pattern, .size = sizeof pattern}},
                            .push = pattern,
                            .push_size = PUSH_WORDS * sizeof *pattern,
                            .groups = {GROUPS}};
    if (trial_launch(trial, &launch))
        compare_table(trial);
}

/* Returns the name of a missing feature that the refusal gave. */
static const char *expect_refusal(struct trial *trial, hal_features missing)
{
    hal_pipeline *pipeline = nullptr;
    hal_status status = hal_pipeline_create(trial->device, &trial->desc, &pipeline);
    hal_pipeline_release(pipeline);
    for (hal_features bit = 1; bit && status == HAL_ERROR_UNSUPPORTED; bit <<= 1)
        if ((missing & bit) && strstr(hal_last_error(), hal_feature_name(bit)))
            return hal_feature_name(bit);
    trial_fail(trial, "refusal", "the device lacks %s, but the result was %s: %s",
               hal_feature_name(missing & -missing), hal_status_name(status),
               status ? hal_last_error() : "");
    return "";
}

void run_cases(hal_device *device, const struct kernel_case *cases, size_t count)
{
    char skipped[900] = "";
    unsigned failures = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        const struct kernel_case *kernel = &cases[i / 2];
        bool optimized = i % 2;
        char name[128];
        snprintf(name, sizeof name, "%s%s", kernel->kernel, optimized ? ".opt" : "");
        struct trial trial = {.device = device, .kernel = kernel, .desc = kernel->desc};
        trial.desc.path = module_path(name);
        trial.desc.label = name;

        hal_features missing = kernel->needs & ~hal_device_get_info(device)->features;
        const char *obstacle = nullptr;
        if (missing) {
            /* The message quotes the label, which must not supply the feature's name. */
            trial.desc.label = "a kernel";
            obstacle = expect_refusal(&trial, missing);
        } else if (kernel->lavapipe_flaw && is_lavapipe(device)) {
            obstacle = kernel->lavapipe_flaw;
        } else {
            (kernel->check ? kernel->check : trial_run_table)(&trial);
        }
        failures += trial.failures;
        size_t used = strlen(skipped);
        if (obstacle && optimized)
            snprintf(skipped + used, sizeof skipped - used, " %s (%s)", kernel->kernel, obstacle);
    }
    cr_assert(failures == 0, "%u checks failed", failures);
    if (*skipped) {
        test_device_close(device);
        cr_skip_test("not run:%s", skipped);
    }
}
