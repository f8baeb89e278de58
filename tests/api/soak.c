/* A long run, for a GPU: ten million dispatches with allocation churn. */
#include "fixture.h"

TestSuite(soak, .init = test_isolate);

static uint64_t resident_bytes(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtoull(strchr(text, ' '), nullptr, 10) * 4096;
}

BACKEND_TEST(soak, memory_stays_flat)
{
    const char *given = getenv("HAL_SOAK_DISPATCHES");
    const uint32_t count = given ? (uint32_t)strtoul(given, nullptr, 10) : 10000000;
    hal_pipeline *affine = make_affine(device);
    hal_buffer *storage = make_filled(device, HAL_MEMORY_DEVICE, 256, 0);
    hal_buffer *value = make_view(storage, 0, 4);
    uint64_t resident = 0, reserved = 0, random = 1;

    for (uint32_t i = 1; i <= count; i++) {
        hal_buffer *next = value;
        random = random * 6364136223846793005 + 1;
        if (i % 16 == 0) {
            hal_buffer_release(storage);
            ASSERT_EQ(hal_device_buffer(device, 4 + (random >> 46), &storage), HAL_OK);
            ASSERT_EQ(hal_buffer_view(storage, 0, 4, &next), HAL_OK);
        }
        ASSERT_EQ(queue_affine(device, affine, next, value, 1, 1), HAL_OK);
        /* Brief waits take a way of their own through the driver. */
        if (i > count - count / 10)
            ASSERT_EQ(hal_device_wait(device), HAL_OK);
        if (next != value)
            hal_buffer_release(value);
        value = next;
        if (i == count / 5) {
            resident = resident_bytes();
            reserved = pool_stats(device, HAL_MEMORY_DEVICE).peak_reserved;
        }
    }
    uint64_t last_resident = resident_bytes();
    uint64_t last_reserved = pool_stats(device, HAL_MEMORY_DEVICE).peak_reserved;
    printf("%s: resident %" PRIu64 " to %" PRIu64 " MiB, device %" PRIu64 " to %" PRIu64 " MiB\n",
           hal_device_get_info(device)->backend, resident / MIB, last_resident / MIB,
           reserved / MIB, last_reserved / MIB);
    cr_expect(last_resident <= resident + 16 * MIB);
    cr_expect(last_reserved <= reserved + memory_stats(device).block_size);
    ASSERT_EQ(read_word(value, 0), count);
    RELEASE(storage, value);
    hal_pipeline_release(affine);
}
