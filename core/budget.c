#include "budget.h"

#include "buffer.h"
#include "files.h"

#define HOLDERS_NAMED 5

const hal_budget *budget_exceeded(const hal_device *device, const hal_budget *named, uint64_t size)
{
    if (named && size > named->limit - named->used)
        return named;
    return size > device->budget.limit - device->budget.used ? &device->budget : nullptr;
}

void budget_explain_refusal(const hal_budget *budget, uint64_t size)
{
    const hal_buffer *largest[HOLDERS_NAMED + 1], *buffer;
    size_t count = 0;
    FOR_EACH_BUFFER(buffer, budget->device) {
        if (buffer->parent || is_foreign(buffer) ||
            (budget != &budget->device->budget && buffer->budget != budget))
            continue;
        size_t place = count;
        for (; place > 0 && largest[place - 1]->size < buffer->size; place--)
            largest[place] = largest[place - 1];
        largest[place] = buffer;
        count += count < HOLDERS_NAMED;
    }

    error_set("a request of %" PRIu64 " bytes goes over budget \"%s\": %" PRIu64
              " bytes are in use, and the limit is %" PRIu64,
              size, budget->name, budget->used, budget->limit);
    for (size_t i = 0; i < count; i++)
        error_append("%s \"%s\" (%" PRIu64 " bytes)", i ? "," : "; the largest holders are",
                     buffer_label(largest[i]), largest[i]->size);
}

static void charge(hal_budget *budget, uint64_t size)
{
    budget->used += size;
    budget->peak = max_u64(budget->peak, budget->used);
}

void budget_charge(hal_device *device, hal_budget *named, uint64_t size)
{
    charge(&device->budget, size);
    if (named) {
        charge(named, size);
        named->holds++;
    }
}

static void free_if_unused(hal_budget *budget)
{
    if (!budget->released || budget->holds)
        return;
    hal_budget *previous = &budget->device->budget;
    while (previous->next != budget)
        previous = previous->next;
    previous->next = budget->next;
    free(budget->name);
    free(budget);
}

void budget_refund(hal_device *device, hal_budget *named, uint64_t size)
{
    device->budget.used -= size;
    if (named) {
        named->used -= size;
        named->holds--;
        free_if_unused(named);
    }
}

static hal_status add_budget(hal_budget *budget)
{
    hal_device *device = budget->device;
    TRY(device_usable(device));
    budget->next = device->budget.next;
    device->budget.next = budget;
    device->references++;
    return HAL_OK;
}

static hal_status create_budget(hal_device *device, const char *name, uint64_t limit,
                                hal_budget **budget)
{
    CLEAR_OUT(budget);
    REQUIRE_POINTER(device);
    REQUIRE_POINTER(name);
    char *copy;
    TRY(format_text(&copy, "%s", name));
    hal_budget *made = malloc(sizeof *made);
    if (!made) {
        free(copy);
        return FAIL_NO_MEMORY();
    }
    *made = (hal_budget){.device = device, .name = copy, .limit = limit};
    hal_status status = LOCKED(device, add_budget(made));
    if (status == HAL_OK) {
        *budget = made;
    } else {
        free(copy);
        free(made);
    }
    return status;
}

hal_status hal_budget_create(hal_device *device, const char *name, uint64_t limit,
                             hal_budget **budget)
{
    return REPORT(create_budget(device, name, limit, budget));
}

void hal_budget_release(hal_budget *budget)
{
    if (!budget || forked)
        return;
    hal_device *device = budget->device;
    device_lock(device);
    budget->released = true;
    free_if_unused(budget);
    device_release_and_unlock(device);
}
