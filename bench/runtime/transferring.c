/* Transfers between ordinary memory and an existing buffer, and within the device. */
#include "workloads.h"

#include <sys/mman.h>

/* Bytes spread over the range that change before every run, so the last run must have happened. */
#define MARK_COUNT 64

typedef struct transfer {
    const contender *api;
    buffer device, second;
    uint8_t *source, *copy;
    uint64_t size, skew;
    uint8_t run_count;
} transfer;

static transfer transfer_begin(const task *given)
{
    /* Kept from one workload to the next: touching new pages takes longer than the transfers. */
    static uint8_t *source, *copy;
    static uint64_t capacity;
    if (!source || given->size + given->skew > capacity) {
        free(source);
        free(copy);
        capacity = given->size + given->skew;
        source = allocate(capacity);
        copy = allocate(capacity);
        random_fill(&(uint64_t){1}, source, capacity);
    }
    static uint8_t run_count;
    transfer begun = {
        .api = given->api,
        .device = given->api->buffer_create(given->size + given->skew),
        .source = source + given->skew,
        .copy = copy + given->skew,
        .size = given->size,
        .skew = given->skew,
    };
    /* So that what an earlier workload left in either place is wrong in every page. */
    run_count++;
    for (uint64_t at = 0; at < begun.size; at += 4096)
        begun.source[at] += run_count;
    return begun;
}

static void transfer_end(const transfer *done)
{
    if (memcmp(done->source, done->copy, done->size) != 0)
        FAIL("wrong result: the bytes that came back are not those that were sent");
    done->api->buffer_release(done->device);
}

static uint64_t mark_offset(const transfer *marked, uint64_t mark)
{
    return (marked->size - 1) * mark / (MARK_COUNT - 1);
}

static void mark_source(void *state)
{
    transfer *next = state;
    next->run_count++;
    for (uint64_t i = 0; i < MARK_COUNT; i++)
        next->source[mark_offset(next, i)] = (uint8_t)(next->run_count + i);
}

static void spoil_copy(void *state)
{
    const transfer *next = state;
    for (uint64_t i = 0; i < MARK_COUNT; i++)
        next->copy[mark_offset(next, i)] = (uint8_t)~next->source[mark_offset(next, i)];
}

static void upload(void *state)
{
    const transfer *next = state;
    next->api->upload(next->device, next->skew, next->source, next->size);
}

static void download(void *state)
{
    const transfer *next = state;
    next->api->download(next->device, next->skew, next->copy, next->size);
}

figure run_upload(const task *given)
{
    transfer state = transfer_begin(given);
    const figure result = measure(&(trial){mark_source, upload, &state, 1}, given->seconds);
    download(&state);
    transfer_end(&state);
    return result;
}

figure run_download(const task *given)
{
    transfer state = transfer_begin(given);
    upload(&state);
    const figure result = measure(&(trial){spoil_copy, download, &state, 1}, given->seconds);
    transfer_end(&state);
    return result;
}

/* Not malloc(), which would hand back pages that were touched before. */
static void map_fresh_copy(void *state)
{
    transfer *next = state;
    if (next->copy)
        munmap(next->copy, next->size);
    next->copy =
        mmap(nullptr, next->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (next->copy == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
}

figure run_download_fresh(const task *given)
{
    transfer state = transfer_begin(given);
    upload(&state);
    state.copy = nullptr;
    const figure result = measure(&(trial){map_fresh_copy, download, &state, 1}, given->seconds);
    transfer_end(&state);
    munmap(state.copy, state.size);
    return result;
}

static void copy_on_device(void *state)
{
    const transfer *next = state;
    next->api->copy(next->second, next->skew, next->device, next->skew, next->size);
    next->api->wait();
}

figure run_copy(const task *given)
{
    transfer state = transfer_begin(given);
    state.second = state.api->buffer_create(state.size + state.skew);
    upload(&state);
    const figure result = measure(&(trial){nullptr, copy_on_device, &state, 1}, given->seconds);
    state.api->buffer_release(state.device);
    state.device = state.second;
    download(&state);
    transfer_end(&state);
    return result;
}

static void fill_on_device(void *state)
{
    transfer *next = state;
    next->api->fill(next->device, 0, next->size, ++next->run_count + 0x01020300U);
    next->api->wait();
}

figure run_fill(const task *given)
{
    transfer state = transfer_begin(given);
    const figure result = measure(&(trial){nullptr, fill_on_device, &state, 1}, given->seconds);
    uint32_t last;
    state.api->download(state.device, state.size - sizeof last, &last, sizeof last);
    if (last != state.run_count + 0x01020300U)
        FAIL("wrong result: the last word is 0x%08x", last);
    state.api->buffer_release(state.device);
    return result;
}
