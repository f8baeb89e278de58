#include "fixture.h"

TestSuite(budgets, .init = test_isolate);
RUN_CASES_ON_BACKENDS(budgets)

static hal_budget *make_budget(hal_device *device, const char *name, uint64_t limit)
{
    hal_budget *budget;
    ASSERT_OK(hal_budget_create(device, name, limit, &budget));
    return budget;
}

static hal_budget_info budget_info(const hal_budget *budget)
{
    hal_budget_info info;
    ASSERT_OK(hal_budget_query(budget, &info));
    return info;
}

static hal_status create_in_vain(hal_device *device, hal_buffer_desc desc)
{
    hal_buffer *buffer;
    hal_status status = hal_buffer_create(device, &desc, &buffer);
    cr_assert_null(buffer);
    return status;
}

DEVICE_CASE(budgets, going_over_names_the_request_the_use_the_limit_and_the_holders)
{
    hal_budget *budget = make_budget(device, "activations", 999);
    hal_buffer_desc desc = {.size = 611, .label = "hog", .budget = budget};
    hal_buffer *hog = make_buffer(device, desc);
    desc = (hal_buffer_desc){
        .size = 222, .kind = HAL_MEMORY_HOST, .label = "piglet", .budget = budget};
    hal_buffer *piglet = make_buffer(device, desc), *view = make_view(hog, 0, 600);
    hal_buffer *outsider = make_buffer(device, (hal_buffer_desc){.size = MIB, .label = "outsider"});

    desc = (hal_buffer_desc){.size = 167, .label = "last straw", .budget = budget};
    ASSERT_REFUSED(create_in_vain(device, desc), HAL_ERROR_OVER_BUDGET, "activations");
    static const char *const parts[] = {"last straw", "167", "833", "999", "hog", "611", "piglet"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ASSERT_ALSO_SAYS(parts[i]);
    cr_assert(strstr(hal_last_error(), "hog") < strstr(hal_last_error(), "piglet"));
    ASSERT_LACKS(hal_last_error(), "outsider");

    desc.size = 166;
    RELEASE(make_buffer(device, desc), hog, piglet, outsider);
    hal_budget_info info = budget_info(budget);
    cr_assert(info.limit == 999 && info.peak == 999 && info.used == 611);
    hal_buffer_release(view);
    ASSERT_EQ(budget_info(budget).used, 0);
    hal_budget_release(budget);
}

DEVICE_CASE(budgets, pending_frees_are_waited_for_before_a_refusal)
{
    hal_budget *budget = make_budget(device, "scratch", MIB);
    for (uint32_t round = 0; round < 10; round++) {
        hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = MIB, .budget = budget});
        ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffer, 0, MIB, round));
        hal_buffer_release(buffer);
    }
    ASSERT_EQ(budget_info(budget).peak, MIB);
    hal_budget_release(budget);
}

static void check_device_budget(hal_device *device)
{
    /* Every byte can be used, by any kinds, though a block is larger than all of it. */
    hal_buffer *buffers[HAL_MEMORY_KIND_COUNT];
    for (hal_memory_kind kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++)
        buffers[kind] = make_buffer(device, (hal_buffer_desc){.size = MIB, .kind = kind});
    hal_budget *generous = make_budget(device, "generous", GIB);
    ASSERT_REFUSED(create_in_vain(device, (hal_buffer_desc){.size = 1, .budget = generous}),
                   HAL_ERROR_OVER_BUDGET, "device");
    ASSERT_EQ(budget_info(generous).peak, 0);
    hal_budget_release(generous);

    release_buffers(buffers, COUNT_OF(buffers));
    hal_buffer_release(make_buffer(device, (hal_buffer_desc){.size = 3 * MIB}));
    hal_budget_info info = memory_stats(device).budget;
    cr_assert(info.limit == 3 * MIB && info.peak == 3 * MIB && info.used == 0);
    test_device_close(device);
}

Test(budgets, the_device_has_a_hard_one)
{
    setenv("HAL_MEMORY_BUDGET", "1GiB", 1); /* the description wins */
    check_device_budget(plugin_open("", (hal_device_desc){.memory_budget = 3 * MIB}));
}

BACKEND_CASE(budgets, the_device_has_a_hard_one)
{
    hal_device_desc desc = {.memory_budget = 3 * MIB};
    check_device_budget(test_device_open(desc, hal_device_get_info(device)->backend));
}

Test(budgets, the_pool_takes_little_more_than_the_budget_from_the_driver)
{
    hal_device *device = plugin_open("", (hal_device_desc){.memory_budget = 40 * MIB});
    for (int round = 0; round < 4; round++) {
        hal_buffer *buffers[40];
        size_t count = round % 2 ? 1 : COUNT_OF(buffers);
        for (size_t i = 0; i < count; i++)
            buffers[i] = make_buffer(device, (hal_buffer_desc){.size = 40 * MIB / count});
        cr_assert(counters()->block_bytes <= 44 * MIB, "%" PRIu64, counters()->block_bytes);
        release_buffers(buffers, count);
    }
    plugin_close(device);
}

Test(budgets, a_variable_gives_the_size_with_a_unit)
{
    static const struct {
        const char *text;
        uint64_t limit;
    } sizes[] = {{"2GiB", 2 * GIB}, {"512 MiB", 512 * MIB}, {"64kib", 64 * KIB},
                 {"12345", 12345},  {"1.5GiB", 1536 * MIB}, {"", UINT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        setenv("HAL_MEMORY_BUDGET", sizes[i].text, 1);
        hal_device *device = plugin_open("", (hal_device_desc){});
        ASSERT_EQ(memory_stats(device).budget.limit, sizes[i].limit);
        plugin_close(device);
    }
}

Test(budgets, a_malformed_variable_is_refused)
{
    static const char *const texts[] = {"lots", "-1", "2 gallons", "GiB", "nan", "99999999999GiB"};
    hal_device_desc desc = {.plugins_conf = write_text("plugins.conf", plugin_section("test", "")),
                            .backend = "test",
                            .device = "0"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        setenv("HAL_MEMORY_BUDGET", texts[i], 1);
        hal_device *device;
        ASSERT_REFUSED(hal_device_open(&desc, &device), HAL_ERROR_CONFIG, "HAL_MEMORY_BUDGET");
        ASSERT_ALSO_SAYS(texts[i]);
    }
}
