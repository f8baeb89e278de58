/* Transfers between ordinary memory and an existing buffer. */
#include "workloads.h"

/* Bytes spread over the range that change before every run, so the last run must have happened. */
#define MARK_COUNT 64

typedef struct transfer {
    const contender *api;
    buffer device;
    uint8_t *source, *copy;
    uint64_t size;
    uint8_t run_count;
} transfer;

static transfer transfer_begin(const task *given)
{
    /* Kept from one workload to the next: touching new pages takes longer than the transfers. */
    static uint8_t *source, *copy;
    static uint64_t capacity;
    if (given->size > capacity) {
        free(source);
        free(copy);
        capacity = given->size;
        source = allocate(capacity);
        copy = allocate(capacity);
    }
    static uint64_t random;
    random_fill(&random, source, given->size);
    return (transfer){
        .api = given->api,
        .device = given->api->buffer_create(given->size),
        .source = source,
        .copy = copy,
        .size = given->size,
    };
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
    next->api->upload(next->device, next->source, next->size);
}

static void download(void *state)
{
    const transfer *next = state;
    next->api->download(next->device, next->copy, next->size);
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
