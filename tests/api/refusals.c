/* Bad input gets a status and a message that names the cause, and the device stays usable. */
#include "fixture.h"

#include "affine_comp.h"
#include "demanding_comp.h"
#include "mistaken_comp.h"

TestSuite(refusals, .init = test_isolate);
RUN_CASES_ON_BACKENDS(refusals)

#define SIZE 1000
#define WORD 0x01020304
#define UNSET ((void *)&(char){}) /* an out-pointer's value, which a refusal must clear */

/* A dispatch that is right until a case spoils it. */
struct rig {
    hal_device *device;
    hal_queue *queue;
    const hal_limits *limits;
    hal_buffer *to, *from;
    hal_buffer *slots[2];
    hal_range ranges[2];
    struct affine_push push;
    hal_dispatch_desc desc;
};

static void run_refusal(hal_device *device, void (*refuse)(struct rig *rig))
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *to = make_filled(device, HAL_MEMORY_DEVICE, SIZE, WORD);
    hal_buffer *from = make_filled(device, HAL_MEMORY_DEVICE, SIZE, 5);
    struct rig rig = {.device = device,
                      .queue = hal_device_queue(device),
                      .limits = &hal_device_get_info(device)->limits,
                      .to = to,
                      .from = from,
                      .slots = {to, from},
                      .push = {1, 2, 3},
                      .desc = {.pipeline = affine,
                               .buffers = rig.slots,
                               .ranges = rig.ranges,
                               .buffer_count = 2,
                               .push = &rig.push,
                               .push_size = sizeof rig.push}};
    refuse(&rig);

    uint32_t words[SIZE / 4];
    ASSERT_OK(hal_download(rig.to, words, SIZE));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ASSERT_EQ(words[i], WORD);
    ASSERT_OK(queue_affine(device, affine, rig.to, rig.from, 2, 3));
    ASSERT_EQ(read_word(rig.to, 0), 13);
    RELEASE(rig.to, rig.from);
    hal_pipeline_release(affine);
}

/* After the body, nothing may have changed, and a dispatch must work. */
#define REFUSAL(name)                                                                              \
    static void name(struct rig *rig);                                                             \
    DEVICE_CASE(refusals, name)                                                                    \
    {                                                                                              \
        run_refusal(device, name);                                                                 \
    }                                                                                              \
    static void name(struct rig *rig)

static hal_status dispatch(struct rig *rig)
{
    return hal_dispatch(rig->device, &rig->desc, 1, 1, 1);
}

static hal_status create_pipeline(struct rig *rig, hal_pipeline_desc desc)
{
    hal_pipeline *pipeline = UNSET;
    hal_status status = hal_pipeline_create(rig->device, &desc, &pipeline);
    cr_assert_null(pipeline);
    return status;
}

static hal_status create_demanding(struct rig *rig, const char *name, const char *value)
{
    return create_pipeline(rig, (hal_pipeline_desc){.code = demanding_comp,
                                                    .defines = &(hal_define){name, value},
                                                    .define_count = 1});
}

static hal_status create_buffer(struct rig *rig, hal_buffer_desc desc)
{
    hal_buffer *buffer = UNSET;
    hal_status status = hal_buffer_create(rig->device, &desc, &buffer);
    cr_assert_null(buffer);
    return status;
}

static const char *decimal(uint64_t number)
{
    return test_format("%" PRIu64, number);
}

REFUSAL(invalid_spirv)
{
    hal_code *spirv;
    ASSERT_OK(hal_compile(&(hal_pipeline_desc){.code = affine_comp}, HAL_FORMAT_SPIRV,
                          hal_device_get_info(rig->device), &spirv));
    /* Without its last instruction, with half a word, and with a part of its header. */
    const uint64_t sizes[] = {spirv->size - 4, spirv->size - 2, 8};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        hal_pipeline_desc desc = {.code = spirv->data, .code_size = sizes[i]};
        ASSERT_REFUSED(create_pipeline(rig, desc), HAL_ERROR_COMPILE, "SPIR-V");
    }
    hal_code_release(spirv);

    hal_pipeline_desc text = {
        .code = "not SPIR-V, just text...", .code_size = 24, .format = HAL_FORMAT_SPIRV};
    ASSERT_REFUSED(create_pipeline(rig, text), HAL_ERROR_COMPILE, "magic");
}

REFUSAL(glsl_error)
{
    hal_pipeline_desc desc = {.code = mistaken_comp, .label = "my kernel"};
    ASSERT_REFUSED(create_pipeline(rig, desc), HAL_ERROR_COMPILE, "never_declared");
    ASSERT_ALSO_SAYS(":7:");
    ASSERT_ALSO_SAYS("my kernel");
    ASSERT_ALSO_SAYS("hal_pipeline_create");
}

REFUSAL(missing_kernel_file)
{
    hal_pipeline_desc desc = {.path = test_scratch_path("absent.comp")};
    ASSERT_REFUSED(create_pipeline(rig, desc), HAL_ERROR_UNAVAILABLE, desc.path);
    ASSERT_ALSO_SAYS("No such file");
}

REFUSAL(unknown_entry_point)
{
    hal_pipeline_desc desc = {.code = affine_comp, .entry = "elsewhere"};
    ASSERT_REFUSED(create_pipeline(rig, desc), HAL_ERROR_INVALID_ARGUMENT, "elsewhere");
}

REFUSAL(format_of_another_backend)
{
    ASSERT_REFUSED(create_pipeline(rig, native_affine("metal", "kernel")), HAL_ERROR_UNSUPPORTED,
                   "metal");
    ASSERT_ALSO_SAYS(hal_device_get_info(rig->device)->formats[0]);
}

REFUSAL(kernel_with_images)
{
    ASSERT_REFUSED(create_demanding(rig, "IMAGE", nullptr), HAL_ERROR_UNSUPPORTED, "images");
}

PLUGIN_TEST(refusals, kernel_with_a_feature_that_the_device_lacks, "")
{
    ASSERT_REFUSED(create_demanding(&(struct rig){.device = device}, "REAL", "double"),
                   HAL_ERROR_UNSUPPORTED, "f64");
    assert_usable(device);
}

PLUGIN_TEST(refusals, glsl_on_a_device_without_portable_kernels, "features = 0")
{
    ASSERT_REFUSED(create_demanding(&(struct rig){.device = device}, "GROUP", "1"),
                   HAL_ERROR_UNSUPPORTED, "cannot run format \"glsl\"");
    assert_usable(device);
}

REFUSAL(group_past_the_limit)
{
    uint32_t limit = rig->limits->max_group_size[0];
    ASSERT_REFUSED(create_demanding(rig, "GROUP", decimal(limit + 1)), HAL_ERROR_LIMIT,
                   decimal(limit));
    ASSERT_ALSO_SAYS("max_group_");
}

REFUSAL(shared_memory_past_the_limit)
{
    uint32_t limit = rig->limits->max_shared_size;
    ASSERT_REFUSED(create_demanding(rig, "SHARED", decimal(limit / 4 + 1)), HAL_ERROR_LIMIT,
                   decimal(limit));
    ASSERT_ALSO_SAYS("max_shared_size");
}

REFUSAL(push_constants_past_the_limit)
{
    uint32_t limit = rig->limits->max_push_size;
    ASSERT_REFUSED(create_demanding(rig, "PUSH", decimal(limit / 4 + 1)), HAL_ERROR_LIMIT,
                   decimal(limit));
    ASSERT_ALSO_SAYS("max_push_size");
}

REFUSAL(subgroup_size_that_the_device_cannot_give)
{
    hal_pipeline_desc desc = {.code = affine_comp,
                              .subgroup_size = 2 * rig->limits->max_subgroup_size};
    ASSERT_REFUSED(create_pipeline(rig, desc), HAL_ERROR_UNSUPPORTED, "subgroup");
    ASSERT_ALSO_SAYS(decimal(desc.subgroup_size));
}

REFUSAL(too_few_buffers)
{
    rig->desc.buffer_count = 1;
    ASSERT_REFUSED(dispatch(rig), HAL_ERROR_INVALID_ARGUMENT, "buffer_count");
    ASSERT_ALSO_SAYS("affine");
}

REFUSAL(null_in_a_slot_that_is_used)
{
    rig->slots[1] = nullptr;
    ASSERT_REFUSED(dispatch(rig), HAL_ERROR_INVALID_ARGUMENT, "slot 1");
}

REFUSAL(too_few_push_bytes)
{
    rig->desc.push_size = 11;
    ASSERT_REFUSED(dispatch(rig), HAL_ERROR_INVALID_ARGUMENT, "push");
    ASSERT_ALSO_SAYS("11");
    ASSERT_ALSO_SAYS("12");
    /* An empty grid is checked too. */
    ASSERT_REFUSED(hal_dispatch(rig->device, &rig->desc, 0, 1, 1), HAL_ERROR_INVALID_ARGUMENT,
                   "push");
}

REFUSAL(objects_of_another_device)
{
    const hal_status invalid = HAL_ERROR_INVALID_ARGUMENT;
    hal_device *other = plugin_open("", (hal_device_desc){});
    hal_buffer *foreign = make_buffer(other, (hal_buffer_desc){.size = SIZE, .label = "stranger"});
    uint32_t word = 0;
    ASSERT_REFUSED(hal_queue_upload(rig->queue, foreign, 0, &word, 4), invalid, "another device");
    ASSERT_ALSO_SAYS("stranger");
    ASSERT_REFUSED(hal_queue_download(rig->queue, foreign, 0, &word, 4), invalid, "another device");
    ASSERT_REFUSED(hal_queue_fill(rig->queue, foreign, 0, 4, 0), invalid, "another device");
    ASSERT_REFUSED(hal_queue_copy(rig->queue, rig->to, 0, foreign, 0, 4), invalid,
                   "another device");
    ASSERT_REFUSED(hal_queue_copy(rig->queue, foreign, 0, rig->to, 0, 4), invalid,
                   "another device");

    rig->slots[1] = foreign;
    ASSERT_REFUSED(dispatch(rig), invalid, "another device");
    rig->slots[1] = rig->from;
    rig->desc.reached = &(hal_buffer_use){.buffer = foreign};
    rig->desc.reached_count = 1;
    ASSERT_REFUSED(dispatch(rig), invalid, "another device");
    rig->desc.reached_count = 0;
    rig->desc.pipeline = make_affine(other);
    ASSERT_REFUSED(dispatch(rig), invalid, "another device");

    hal_budget *budget;
    ASSERT_OK(hal_budget_create(other, "theirs", MIB, &budget));
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.size = 4, .budget = budget}), invalid,
                   "another device");
    hal_budget_release(budget);
    hal_pipeline_release(rig->desc.pipeline);
    hal_buffer_release(foreign);
    test_device_close(other);
}

static void assert_range_refused(struct rig *rig, uint64_t offset, uint64_t size)
{
    const hal_status outside = HAL_ERROR_OUT_OF_RANGE;
    const char *limit = decimal(SIZE);
    hal_buffer *to = rig->to, *view = UNSET;
    char bytes[SIZE + 1] = {};
    ASSERT_REFUSED(hal_queue_upload(rig->queue, to, offset, bytes, size), outside, limit);
    ASSERT_ALSO_SAYS(decimal(offset));
    ASSERT_ALSO_SAYS(decimal(size));
    ASSERT_REFUSED(hal_queue_download(rig->queue, to, offset, bytes, size), outside, limit);
    ASSERT_REFUSED(hal_queue_fill(rig->queue, to, offset, size, 0), outside, limit);
    ASSERT_REFUSED(hal_queue_copy(rig->queue, to, offset, rig->from, 0, size), outside, limit);
    ASSERT_REFUSED(hal_queue_copy(rig->queue, to, 0, rig->from, offset, size), outside, limit);
    ASSERT_REFUSED(hal_buffer_view(to, offset, size, &view), outside, limit);
    cr_assert_null(view);
    rig->ranges[1] = (hal_range){offset, size};
    ASSERT_REFUSED(dispatch(rig), outside, limit);

    hal_buffer *managed = make_filled(rig->device, HAL_MEMORY_MANAGED, SIZE, 0);
    hal_mapping *mapping = UNSET;
    ASSERT_REFUSED(hal_buffer_map(managed, offset, size, HAL_ACCESS_READ, &mapping), outside,
                   limit);
    cr_assert_null(mapping);
    ASSERT_REFUSED(hal_buffer_advise(managed, offset, size, HAL_ADVICE_SET_READ_MOSTLY, HAL_HOST),
                   outside, limit);
    ASSERT_REFUSED(hal_queue_prefetch(rig->queue, managed, offset, size, HAL_HOST), outside, limit);
    hal_buffer_release(managed);
}

REFUSAL(range_out_of_bounds)
{
    assert_range_refused(rig, 0, SIZE + 1);
    assert_range_refused(rig, 768, SIZE - 767);
    assert_range_refused(rig, 1024, 0);
}

REFUSAL(range_that_wraps)
{
    assert_range_refused(rig, UINT64_MAX - 255, 512);
    assert_range_refused(rig, 256, UINT64_MAX - 127);
}

REFUSAL(range_that_leaves_a_view_but_not_its_parent)
{
    hal_buffer *view = make_view(rig->to, 100, 50);
    ASSERT_REFUSED(hal_queue_fill(rig->queue, view, 40, 11, 0), HAL_ERROR_OUT_OF_RANGE, "50");
    hal_buffer_release(view);
}

REFUSAL(overlapping_copy)
{
    ASSERT_REFUSED(hal_queue_copy(rig->queue, rig->to, 99, rig->to, 0, 100),
                   HAL_ERROR_INVALID_ARGUMENT, "overlap");
    hal_buffer *first = make_view(rig->to, 1, 100), *second = make_view(rig->to, 100, 100);
    ASSERT_REFUSED(hal_queue_copy(rig->queue, first, 0, second, 0, 100), HAL_ERROR_INVALID_ARGUMENT,
                   "overlap");
    RELEASE(first, second);
}

REFUSAL(grid_past_the_limit)
{
    for (int axis = 0; axis < 3; axis++) {
        uint32_t limit = rig->limits->max_group_count[axis], grid[3] = {1, 1, 1};
        if (limit == UINT32_MAX)
            continue;
        grid[axis] = limit + 1;
        ASSERT_REFUSED(hal_dispatch(rig->device, &rig->desc, grid[0], grid[1], grid[2]),
                       HAL_ERROR_LIMIT, decimal(limit));
        ASSERT_ALSO_SAYS("max_group_count");
    }
}

PLUGIN_TEST(refusals, binding_past_the_limit, "")
{
    uint64_t limit = hal_device_get_info(device)->limits.max_binding_size;
    hal_buffer *large = make_buffer(device, (hal_buffer_desc){.size = limit + 4});
    hal_pipeline *portable = make_pipeline(device, (hal_pipeline_desc){.code = affine_comp});
    hal_buffer *small = make_view(large, 0, 4);
    ASSERT_REFUSED(queue_affine(device, portable, small, large, 1, 1), HAL_ERROR_LIMIT,
                   decimal(limit));
    ASSERT_ALSO_SAYS("max_binding_size");
    RELEASE(large, small);
    hal_pipeline_release(portable);
    assert_usable(device);
}

PLUGIN_TEST(refusals, bound_offset_that_the_device_cannot_take, "")
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    hal_buffer *at_8 = make_view(buffer, 8, 4), *at_32 = make_view(buffer, 32, 4);
    hal_pipeline *native = make_affine(device);
    hal_pipeline *portable = make_pipeline(device, (hal_pipeline_desc){.code = affine_comp});
    ASSERT_REFUSED(queue_affine(device, portable, at_32, buffer, 1, 1), HAL_ERROR_INVALID_ARGUMENT,
                   "alignment of 64");
    ASSERT_REFUSED(queue_affine(device, native, at_8, buffer, 1, 1), HAL_ERROR_INVALID_ARGUMENT,
                   "alignment of 16");
    ASSERT_OK(queue_affine(device, native, at_32, buffer, 1, 9));
    ASSERT_EQ(read_word(buffer, 8), 9);
    RELEASE(buffer, at_8, at_32);
    hal_pipeline_release(native);
    hal_pipeline_release(portable);
}

REFUSAL(buffer_past_the_limit)
{
    uint64_t limit = rig->limits->max_buffer_size;
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.size = limit + 1}),
                   HAL_ERROR_OUT_OF_MEMORY, decimal(limit));
    ASSERT_ALSO_SAYS("max_buffer_size");
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.size = UINT64_MAX}),
                   HAL_ERROR_OUT_OF_MEMORY, "max_buffer_size");
}

PLUGIN_TEST(refusals, allocation_that_does_not_fit, "memory = 0x4000000")
{
    hal_buffer_desc desc = {.size = 65 * MIB, .label = "too much"};
    ASSERT_REFUSED(create_buffer(&(struct rig){.device = device}, desc), HAL_ERROR_OUT_OF_MEMORY,
                   "too much");
    ASSERT_ALSO_SAYS("the test device is full");
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_HOST).reserved, 0); /* it did not spill */
    assert_usable(device);
}

REFUSAL(malformed_buffer_description)
{
    const hal_status invalid = HAL_ERROR_INVALID_ARGUMENT;
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.alignment = 768}), invalid, "768");
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.alignment = 2 * HAL_MAX_ALIGNMENT}),
                   invalid, "alignment");
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.kind = 3}), invalid, "kind");
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.flags = 1 << 20}), invalid, "flags");
}

REFUSAL(reserved_fields_that_are_not_zero)
{
    const hal_status invalid = HAL_ERROR_INVALID_ARGUMENT;
    ASSERT_REFUSED(create_buffer(rig, (hal_buffer_desc){.reserved[5] = 1}), invalid, "reserved");
    ASSERT_REFUSED(
        create_pipeline(rig, (hal_pipeline_desc){.code = affine_comp, .reserved[16] = 1}), invalid,
        "reserved");
    rig->desc.reserved[2] = 1;
    ASSERT_REFUSED(dispatch(rig), invalid, "reserved");
    hal_device *device = UNSET;
    ASSERT_REFUSED(hal_device_open(&(hal_device_desc){.reserved[9] = 1}, &device), invalid,
                   "reserved");
    cr_assert_null(device);
}

#define ASSERT_NULL_REFUSED(function, ...)                                                         \
    do {                                                                                           \
        ASSERT_REFUSED(function(__VA_ARGS__), HAL_ERROR_INVALID_ARGUMENT, "NULL");                 \
        cr_assert(strstr(hal_last_error(), #function ":") == hal_last_error(), "%s",               \
                  hal_last_error());                                                               \
    } while (0)

REFUSAL(null_arguments)
{
    hal_buffer *buffer;
    hal_pipeline *pipeline;
    hal_budget *budget;
    hal_mapping *mapping;
    char byte;
    ASSERT_NULL_REFUSED(hal_device_open, nullptr, nullptr);
    ASSERT_NULL_REFUSED(hal_device_buffer, nullptr, 4, &buffer);
    ASSERT_NULL_REFUSED(hal_device_buffer, rig->device, 4, nullptr);
    ASSERT_NULL_REFUSED(hal_buffer_create, rig->device, nullptr, &buffer);
    ASSERT_NULL_REFUSED(hal_upload, rig->device, nullptr, 4, &buffer);
    ASSERT_NULL_REFUSED(hal_download, nullptr, &byte, 1);
    ASSERT_NULL_REFUSED(hal_download, rig->to, nullptr, 1);
    ASSERT_NULL_REFUSED(hal_buffer_view, nullptr, 0, 0, &buffer);
    ASSERT_NULL_REFUSED(hal_buffer_query, rig->to, nullptr);
    ASSERT_NULL_REFUSED(hal_buffer_map, nullptr, 0, 0, HAL_ACCESS_READ, &mapping);
    ASSERT_NULL_REFUSED(hal_budget_create, nullptr, "name", 1, &budget);
    ASSERT_NULL_REFUSED(hal_pipeline_create, rig->device, nullptr, &pipeline);
    ASSERT_NULL_REFUSED(hal_pipeline_create, rig->device, &(hal_pipeline_desc){}, &pipeline);
    ASSERT_NULL_REFUSED(hal_dispatch, nullptr, &rig->desc, 1, 1, 1);
    ASSERT_NULL_REFUSED(hal_dispatch, rig->device, nullptr, 1, 1, 1);
    ASSERT_NULL_REFUSED(hal_queue_dispatch, rig->queue, &(hal_dispatch_desc){}, 1, 1, 1);
    ASSERT_NULL_REFUSED(hal_queue_upload, rig->queue, rig->to, 0, nullptr, 1);
    ASSERT_NULL_REFUSED(hal_queue_copy, rig->queue, rig->to, 0, nullptr, 0, 1);
    ASSERT_NULL_REFUSED(hal_queue_fill, nullptr, rig->to, 0, 1, 0);
    ASSERT_NULL_REFUSED(hal_queue_flush, nullptr);
    ASSERT_NULL_REFUSED(hal_queue_wait, nullptr);
    ASSERT_NULL_REFUSED(hal_device_wait, nullptr);
    ASSERT_NULL_REFUSED(hal_device_trim, nullptr);
    ASSERT_NULL_REFUSED(hal_device_memory_stats, rig->device, nullptr);
    rig->desc.push = nullptr;
    ASSERT_NULL_REFUSED(hal_dispatch, rig->device, &rig->desc, 1, 1, 1);
}
