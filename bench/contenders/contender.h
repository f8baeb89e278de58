/* What a benchmark asks of libhal and of each API that it is compared with. A process runs one
 * contender on one device, and an operation that fails says why and ends that process. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "basics.h"

#include <err.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BINDINGS 16
#define MAX_PUSH_WORDS 4

#define FAIL(...) errx(EXIT_FAILURE, __VA_ARGS__)

typedef struct device_id {
    char name[256];
    uint8_t uuid[16]; /* all zero when unknown */
    bool is_gpu;
} device_id;

typedef struct device_request {
    const char *backend;
    device_id device; /* the one that libhal chose, or zeros where it could not open any */
    bool robust;      /* plain Vulkan is to check bounds as libhal does */
} device_request;

/* One kernel in each language that the build has for it. */
typedef struct kernel_code {
    const char *glsl;
    const void *spirv;
    size_t spirv_size;
    const void *fatbin;
    const char *opencl;
} kernel_code;

/* A native kernel takes its buffers, then the push words as one parameter. */
typedef struct kernel {
    const kernel_code *code;
    const char *name;  /* of the native entry point */
    uint32_t constant; /* specialization constant 0, where the GLSL has one */
    uint32_t group_size[2];
    uint32_t buffer_count;
    uint32_t push_size;
    bool unchecked; /* for libhal */
    void *object;   /* the contender's own */
} kernel;

typedef union buffer {
    void *object;
    uint64_t address;
} buffer;

typedef struct dispatch {
    const kernel *kernel;
    buffer buffers[MAX_BINDINGS];
    uint32_t groups[2];
    uint32_t push[MAX_PUSH_WORDS];
    bool needs_barrier; /* for an API that leaves hazards to its user */
} dispatch;

typedef struct memory_usage {
    uint64_t reserved;
    uint64_t block_size;  /* 0 when unknown */
    uint64_t driver_free; /* likewise */
} memory_usage;

typedef struct contender {
    void (*open)(const device_request *request, device_id *opened);
    void (*kernel_create)(kernel *created);
    buffer (*buffer_create)(uint64_t size);
    void (*buffer_release)(buffer released);
    /* These two are called on an idle device, and leave it idle. */
    void (*upload)(buffer to, uint64_t offset, const void *data, uint64_t size);
    void (*download)(buffer from, uint64_t offset, void *data, uint64_t size);
    void (*dispatch)(const dispatch *command);
    void (*wait)(void);
    /* Runs `command` on a buffer that holds `input`, and reads that buffer back. */
    void (*job)(dispatch command, const void *input, void *output, uint64_t size);

    /* The rest is optional. */
    void (*copy)(buffer to, uint64_t to_offset, buffer from, uint64_t from_offset, uint64_t size);
    void (*fill)(buffer to, uint64_t offset, uint64_t size,
                 uint32_t word);                            /* a wait follows both */
    void (*record)(const dispatch *commands, size_t count); /* in place of the last recording */
    void (*update)(const dispatch *commands, size_t count); /* gives it new push values */
    void (*replay)(void);                                   /* a wait follows each */
    /* Gives the calling thread a queue of its own, for its dispatches and waits. */
    void (*use_own_queue)(void);
    buffer (*view_create)(buffer parent, uint64_t offset, uint64_t size);
    buffer (*managed_create)(uint64_t size);
    void *(*map)(buffer managed); /* waits for the device */
    void (*unmap)(void);
    void (*prefetch)(buffer managed, uint64_t size, bool to_host);
    void (*managed_release)(buffer managed);
    void (*trim)(void);
    memory_usage (*memory)(void);
    uint32_t max_live_buffers; /* where many more would pass a limit or take seconds to make */
} contender;

/* A native contender is a module that exports this, so that a program starts without its driver. */
[[gnu::visibility("default")]] extern const contender bench_contender;
extern const contender libhal_contender;

static inline void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        err(EXIT_FAILURE, "%zu bytes", size);
    return memory;
}

/* How well `candidate` serves a request for `wanted`: 0 is not at all. */
static inline int device_rank(const device_id *wanted, const device_id *candidate)
{
    static const uint8_t unknown[sizeof wanted->uuid];
    if (!wanted->name[0])
        return candidate->is_gpu ? 2 : 1;
    if (memcmp(wanted->uuid, unknown, sizeof unknown) != 0 &&
        memcmp(candidate->uuid, unknown, sizeof unknown) != 0)
        return memcmp(wanted->uuid, candidate->uuid, sizeof unknown) == 0;
    return strcmp(wanted->name, candidate->name) == 0;
}

#define MAX_DEVICES 16

/* The index of the device to open. */
static inline size_t device_choose(const device_id *wanted, const device_id *found, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (device_rank(wanted, &found[i]) > device_rank(wanted, &found[best]))
            best = i;
    if (count == 0 || device_rank(wanted, &found[best]) == 0)
        FAIL("found no %s", wanted->name[0] ? wanted->name : "device");
    return best;
}

#endif
