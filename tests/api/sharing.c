/* Native work, wrapped memory, DLPack, and copies between devices. */
#include "sharing.h"

#include <hal/dlpack.h>
#include <pthread.h>
#include <unistd.h>

TestSuite(sharing, .init = test_isolate);
RUN_CASES_ON_BACKENDS(sharing)

static void count_call(void *count)
{
    ++*(unsigned *)count;
}

static void check_section(hal_device *device, const struct native_api *api, hal_pipeline *affine)
{
    hal_queue *other = make_queue(device), *queue = hal_device_queue(device);
    hal_buffer *from = make_filled(device, HAL_MEMORY_DEVICE, MIB, 0);
    hal_buffer *to = make_filled(device, HAL_MEMORY_DEVICE, MIB, 0);
    for (uint32_t round = 1; round <= 3; round++) {
        for (int i = 0; i < 20; i++)
            ASSERT_OK(affine_on(other, affine, from, from, 1, 1));
        hal_buffer_use uses[] = {{to, HAL_ACCESS_WRITE}, {from, HAL_ACCESS_READ}};
        ASSERT_OK(hal_queue_begin_native(queue, uses, 2));
        api->copy(queue, to, from);
        ASSERT_OK(hal_queue_end_native(queue));
        ASSERT_OK(affine_on(other, affine, from, from, 1, 100));
        ASSERT_OK(affine_on(other, affine, to, to, 2, 0));
        ASSERT_EQ(read_word(to, MIB / 4 - 1), 2 * (120 * round - 100));
    }
    RELEASE(from, to);
    hal_queue_release(other);
}

void check_sharing(hal_device *device, const struct native_api *api)
{
    hal_queue *queue = hal_device_queue(device), *other = make_queue(device);
    hal_pipeline *affine = make_affine(device);
    api->allocate(device);
    check_section(device, api, affine);

    unsigned releases = 0;
    hal_buffer *low, *high;
    ASSERT_REFUSED(api->wrap(device, MIB, 8 * NATIVE_SIZE, count_call, &releases, &low),
                   HAL_ERROR_OUT_OF_RANGE, "leave");
    ASSERT_OK(api->wrap(device, 0, 3 * MIB, count_call, &releases, &low));
    ASSERT_OK(api->wrap(device, 2 * MIB, 2 * MIB, count_call, &releases, &high));
    ASSERT_OK(hal_queue_fill(queue, low, 0, 3 * MIB, 5));
    ASSERT_OK(affine_on(other, affine, high, high, 3, 0));
    ASSERT_OK(affine_on(queue, affine, low, low, 1, 1));
    ASSERT_EQ(read_word(high, 0), 16);
    ASSERT_EQ(read_word(low, 0), 6);
    ASSERT_EQ(memory_stats(device).budget.used, 0);

    hal_buffer *given =
        make_buffer(device, (hal_buffer_desc){.size = KIB, .flags = HAL_BUFFER_DEDICATED});
    ASSERT_OK(hal_queue_fill(queue, given, 0, KIB, 77));
    api->drain(device, given);
    ASSERT_EQ(read_word(low, 255), 77);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).buffer_count, 0);

    ASSERT_OK(affine_on(queue, affine, low, low, 1, 1));
    RELEASE(low, high);
    ASSERT_EQ(releases, 0);
    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(releases, 2);
    api->free();
    hal_queue_release(other);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(sharing, another_api_is_refused, "")
{
    hal_native_queue native;
    ASSERT_REFUSED(hal_queue_native(hal_device_queue(device), "cuda", &native),
                   HAL_ERROR_UNSUPPORTED, "API is test, not cuda");
}

struct bystander {
    hal_buffer *buffer;
    _Atomic uint32_t word;
};

static void *read_buffer(void *argument)
{
    struct bystander *bystander = argument;
    uint32_t word;
    if (hal_download(bystander->buffer, &word, sizeof word) == HAL_OK)
        bystander->word = word;
    return nullptr;
}

PLUGIN_TEST(sharing, a_section_refuses_its_own_thread_and_holds_up_others, "")
{
    hal_queue *queue = hal_device_queue(device);
    struct bystander bystander = {make_filled(device, HAL_MEMORY_DEVICE, 4, 1), 0};
    hal_buffer *buffer = bystander.buffer;
    const hal_status invalid = HAL_ERROR_INVALID_ARGUMENT;
    ASSERT_REFUSED(hal_queue_end_native(queue), invalid, "no native work was begun");
    ASSERT_OK(hal_queue_begin_native(queue, &(hal_buffer_use){.buffer = buffer}, 1));
    ASSERT_REFUSED(hal_queue_fill(queue, buffer, 0, 4, 0), invalid, "hal_queue_end_native");
    ASSERT_REFUSED(hal_queue_wait(queue), invalid, "hal_queue_end_native");
    ASSERT_REFUSED(hal_queue_begin_native(queue, nullptr, 0), invalid, "hal_queue_end_native");

    pthread_t thread;
    cr_assert(pthread_create(&thread, nullptr, read_buffer, &bystander) == 0);
    usleep(20000);
    hal_native_memory native;
    ASSERT_OK(hal_buffer_native(buffer, TEST_PLUGIN_FORMAT, &native));
    uint32_t *word;
    memcpy(&word, &(uint64_t){native.handle + native.offset}, sizeof word);
    *word = 2;
    ASSERT_OK(hal_queue_end_native(queue));
    pthread_join(thread, nullptr);
    ASSERT_EQ(bystander.word, 2);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(sharing, only_a_blocks_only_owner_is_detached, "")
{
    hal_buffer *first = make_filled(device, HAL_MEMORY_DEVICE, 4, 1);
    hal_buffer *second = make_filled(device, HAL_MEMORY_DEVICE, 4, 2);
    hal_buffer *view = make_view(second, 0, 4);
    hal_native_memory native;
    const hal_status invalid = HAL_ERROR_INVALID_ARGUMENT;
    ASSERT_REFUSED(hal_buffer_detach(first, TEST_PLUGIN_FORMAT, &native), invalid, "only owner");
    hal_buffer_release(first);
    ASSERT_REFUSED(hal_buffer_detach(view, TEST_PLUGIN_FORMAT, &native), invalid, "a view");
    ASSERT_REFUSED(hal_buffer_detach(second, TEST_PLUGIN_FORMAT, &native), invalid, "only owner");
    hal_buffer_release(view);
    ASSERT_OK(hal_buffer_detach(second, TEST_PLUGIN_FORMAT, &native));
    ASSERT_EQ(counters()->blocks, 0);

    /* The memory has outlived its block. */
    ASSERT_OK(hal_buffer_wrap(device, TEST_PLUGIN_FORMAT, &native, nullptr, nullptr, &second));
    ASSERT_EQ(read_word(second, 0), 2);
    cr_assert_null(buffer_info(second).parent);
    hal_buffer_release(second);
}

Test(sharing, memory_goes_back_to_its_owner_after_a_close_too)
{
    hal_device *device = plugin_open("", (hal_device_desc){});
    uint32_t words[64] = {};
    unsigned releases = 0;
    hal_buffer *buffer;
    hal_native_memory native = {.handle = (uintptr_t)words, .size = sizeof words};
    ASSERT_OK(hal_buffer_wrap(device, TEST_PLUGIN_FORMAT, &native, count_call, &releases, &buffer));
    hal_queue *queue = make_queue(device);
    hal_device_close(device);
    ASSERT_OK(hal_queue_fill(queue, buffer, 0, sizeof words, 3));
    hal_buffer_release(buffer);
    ASSERT_EQ(releases, 0);
    hal_queue_release(queue);
    ASSERT_EQ(releases, 1);
    ASSERT_EQ(words[63], 3);
    assert_plugin_holds_nothing();
}

/* Stands for an array library that holds an exported tensor, and hands on a part of it. */
static void delete_borrowed(DLManagedTensor *tensor)
{
    DLManagedTensor *lender = tensor->manager_ctx;
    lender->deleter(lender);
    tensor->manager_ctx = nullptr;
}

DEVICE_CASE(sharing, a_tensor_goes_out_and_comes_back)
{
    const DLDataType words = {kDLUInt, 32, 1};
    hal_buffer *before = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4 * KIB, 1), *rows;
    DLManagedTensor *tensor;
    ASSERT_REFUSED(hal_dlpack_export(buffer, words, (int64_t[]){5, 256}, 2, &tensor),
                   HAL_ERROR_OUT_OF_RANGE, "5120 bytes");
    ASSERT_REFUSED(hal_dlpack_export(buffer, words, (int64_t[]){INT64_MAX, 8}, 2, &tensor),
                   HAL_ERROR_OUT_OF_RANGE, "leave");
    ASSERT_OK(hal_dlpack_export(buffer, words, (int64_t[]){4, 256}, 2, &tensor));
    cr_assert(tensor->dl_tensor.shape[0] == 4 && tensor->dl_tensor.strides[0] == 256);

    DLManagedTensor part = {tensor->dl_tensor, tensor, delete_borrowed};
    part.dl_tensor.byte_offset += KIB;
    part.dl_tensor.shape = (int64_t[]){2, 128};
    ASSERT_REFUSED(hal_dlpack_import(device, &part, &rows), HAL_ERROR_INVALID_ARGUMENT, "gaps");
    part.dl_tensor.shape[1] = 256;
    part.dl_tensor.device.device_id++;
    ASSERT_REFUSED(hal_dlpack_import(device, &part, &rows), HAL_ERROR_INVALID_ARGUMENT,
                   "on device");
    part.dl_tensor.device.device_id--;
    ASSERT_OK(hal_dlpack_import(device, &part, &rows));
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), rows, 0, hal_buffer_size(rows), 9));
    ASSERT_EQ(read_word(buffer, 255) + 10 * read_word(buffer, 256), 91);
    ASSERT_EQ(read_word(buffer, 768) + 10 * read_word(buffer, 767), 91);
    RELEASE(before, buffer, rows);
    cr_assert_null(part.manager_ctx);
}

DEVICE_CASE(sharing, bytes_are_copied_between_devices)
{
    enum { SIZE = 70 << 20 };
    hal_device *second = plugin_open("", (hal_device_desc){});
    hal_buffer *near = make_filled(device, HAL_MEMORY_DEVICE, SIZE, 0x04030201);
    hal_buffer *far = make_filled(second, HAL_MEMORY_DEVICE, SIZE, 0);
    ASSERT_REFUSED(hal_copy(far, 0, near, 1, SIZE), HAL_ERROR_OUT_OF_RANGE, "offset 1");
    ASSERT_EQ(read_word(far, 0), 0);
    ASSERT_OK(hal_copy(far, 1, near, 0, SIZE - 2));
    ASSERT_EQ(read_word(far, 0), 0x03020100);
    ASSERT_OK(hal_copy(near, 0, far, SIZE - 4, 4));
    ASSERT_OK(hal_copy(near, 4, near, 0, 4));
    ASSERT_EQ(read_word(near, 1), 0x00020104);
    RELEASE(near, far);
    test_device_close(second);
}
