/* A whole libhal backend, for the CPU, to start a new one from.
 *
 * The core checks arguments, pools memory, finds hazards and keeps objects alive, so none of that
 * is here. This device runs each command at once, on the calling thread. One that runs them later
 * also has to submit them in flush(), and to tell in poll() how far it has come. */
#include "cpu_kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <hal/plugin.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* There is one for each set of options, since plugins.conf may name a library in two sections. */
struct hal_plugin_backend {
    hal_device_info info;
};

struct hal_plugin_device {
    uint64_t memory_size;
    uint64_t memory_used;
};

struct hal_plugin_kernel {
    int file; /* holds the shared object */
    char path[32];
    void *library;
    cpu_kernel *function;
    uint32_t group_size[3];
};

static const hal_host *host;

/* Devices */

enum { OPTION_MEMORY_MIB };
static const char *const option_keys[] = {[OPTION_MEMORY_MIB] = "memory_mib", nullptr};

static hal_status read_memory_size(const char *option, uint64_t *size)
{
    if (!option) {
        *size = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
        return HAL_OK;
    }
    char *end;
    uint64_t mib = strtoull(option, &end, 10);
    if (*end || mib == 0 || mib > UINT32_MAX)
        return host->fail(HAL_ERROR_CONFIG, "memory_mib is \"%s\", not a number of MiB", option);
    *size = mib << 20;
    return HAL_OK;
}

static hal_status cpu_probe(const hal_host *core, const char *const *options, hal_probe *probe)
{
    /* With "spirv", "cuda" or "opencl" in this list, the core would bring GLSL kernels too. */
    static const char *const formats[] = {CPU_KERNEL_FORMAT, nullptr};
    const uint32_t mappable = HAL_MEMORY_AVAILABLE | HAL_MEMORY_PERSISTENT | HAL_MEMORY_COHERENT |
                              HAL_MEMORY_SAME_ADDRESS;
    host = core;

    uint64_t memory_size = 0;
    hal_status status = read_memory_size(options[OPTION_MEMORY_MIB], &memory_size);
    if (status != HAL_OK)
        return status;
    hal_plugin_backend *backend = malloc(sizeof *backend);
    if (!backend)
        return host->fail(HAL_ERROR_OUT_OF_MEMORY, "no host memory for the backend");

    backend->info = (hal_device_info){
        .name = "Host CPU",
        .driver = "example plugin 1",
        .type = HAL_DEVICE_CPU,
        .memory_size = memory_size,
        .formats = formats,
        .memory_traits = {[HAL_MEMORY_DEVICE] = HAL_MEMORY_AVAILABLE,
                          [HAL_MEMORY_HOST] = mappable,
                          [HAL_MEMORY_MANAGED] = mappable},
        .limits = {.max_buffer_size = memory_size,
                   .max_binding_size = memory_size,
                   .binding_alignment = alignof(max_align_t),
                   .native_binding_alignment = alignof(max_align_t),
                   .max_bindings = HAL_MAX_SLOTS,
                   .max_push_size = HAL_MAX_PUSH_SIZE,
                   .max_group_invocations = 1024,
                   .max_group_size = {1024, 1024, 1024},
                   /* So that a global id fits in 32 bits. */
                   .max_group_count = {1U << 22, 1U << 22, 1U << 22},
                   .subgroup_size = 1,
                   .min_subgroup_size = 1,
                   .max_subgroup_size = 1},
    };
    *probe = (hal_probe){.backend = backend, .devices = &backend->info, .device_count = 1};
    return HAL_OK;
}

static hal_status cpu_open(hal_plugin_backend *backend, uint32_t, hal_plugin_device **device)
{
    *device = malloc(sizeof **device);
    if (!*device)
        return host->fail(HAL_ERROR_OUT_OF_MEMORY, "no host memory for the device");
    **device = (hal_plugin_device){.memory_size = backend->info.memory_size};
    return HAL_OK;
}

static void cpu_close(hal_plugin_device *device)
{
    free(device);
}

/* Memory. The core asks for large blocks, and divides them among buffers. */

static hal_status cpu_block_allocate(hal_plugin_device *device, hal_block *block)
{
    uint64_t free_size = device->memory_size - device->memory_used;
    if (block->size > free_size)
        return host->fail(HAL_ERROR_OUT_OF_MEMORY, "only %" PRIu64 " bytes are free", free_size);
    void *bytes =
        mmap(nullptr, block->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return host->fail(HAL_ERROR_OUT_OF_MEMORY, "mmap: %s", strerror(errno));

    device->memory_used += block->size;
    block->host = bytes;
    block->address = (uintptr_t)bytes;
    block->flags |= HAL_BLOCK_DIRECT; /* lets the core's transfers skip staging */
    return HAL_OK;
}

static void cpu_block_free(hal_plugin_device *device, const hal_block *block)
{
    munmap(block->host, block->size);
    device->memory_used -= block->size;
}

static hal_status cpu_memory_info(hal_plugin_device *device, uint64_t *free_size,
                                  uint64_t *total_size)
{
    *free_size = device->memory_size - device->memory_used;
    *total_size = device->memory_size;
    return HAL_OK;
}

/* Kernels */

static void cpu_kernel_destroy(hal_plugin_device *, hal_plugin_kernel *kernel)
{
    if (kernel->library)
        dlclose(kernel->library);
    /* dlopen() knows a library by its path. If this one stays loaded, as C++ code can, its file
     * stays open too, so that no later kernel gets the same path. */
    if (kernel->file >= 0 && !dlopen(kernel->path, RTLD_NOW | RTLD_NOLOAD))
        close(kernel->file);
    free(kernel);
}

static hal_status load_kernel(hal_plugin_kernel *kernel, const hal_kernel_desc *desc)
{
    /* The code comes as bytes, and dlopen() wants a file. */
    kernel->file = memfd_create("hal-kernel", MFD_CLOEXEC);
    snprintf(kernel->path, sizeof kernel->path, "/proc/self/fd/%d", kernel->file);
    if (kernel->file < 0 ||
        write(kernel->file, desc->code, desc->code_size) != (ssize_t)desc->code_size)
        return host->fail(HAL_ERROR_DRIVER, "cannot copy the code to a file: %s", strerror(errno));

    kernel->library = dlopen(kernel->path, RTLD_NOW | RTLD_LOCAL);
    if (!kernel->library)
        return host->fail(HAL_ERROR_COMPILE, "cannot load the shared object: %s", dlerror());
    kernel->function = (cpu_kernel *)dlsym(kernel->library, desc->entry);
    if (!kernel->function)
        return host->fail(HAL_ERROR_COMPILE, "the shared object has no function %s", desc->entry);
    memcpy(kernel->group_size, desc->group_size, sizeof kernel->group_size);
    return HAL_OK;
}

static hal_status cpu_kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                                    hal_plugin_kernel **result)
{
    for (uint32_t i = 0; i < desc->parameter_count; i++)
        if (desc->parameters[i].kind == HAL_PARAMETER_SHARED)
            return host->fail(HAL_ERROR_UNSUPPORTED, "CPU kernels take no shared memory");

    hal_plugin_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return host->fail(HAL_ERROR_OUT_OF_MEMORY, "no host memory for the kernel");
    hal_status status = load_kernel(kernel, desc);
    if (status == HAL_OK)
        *result = kernel;
    else
        cpu_kernel_destroy(device, kernel);
    return status;
}

/* Commands */

static hal_status cpu_queue_create(hal_plugin_device *device, hal_plugin_queue **queue)
{
    /* A queue that holds nothing back has no state, so the device can stand for it. */
    *queue = (hal_plugin_queue *)device;
    return HAL_OK;
}

static void cpu_queue_destroy(hal_plugin_queue *)
{
}

static void *first_byte(const hal_span *span)
{
    return (char *)span->block->host + span->offset;
}

/* All memory is alike here, so this is the upload and the download too. */
static hal_status cpu_copy(hal_plugin_queue *, const hal_span *to, const hal_span *from)
{
    memcpy(first_byte(to), first_byte(from), to->size);
    return HAL_OK;
}

static hal_status cpu_fill(hal_plugin_queue *, const hal_span *to, uint32_t pattern)
{
    uint32_t *words = first_byte(to);
    for (uint64_t i = 0; i < to->size / sizeof *words; i++)
        words[i] = pattern;
    return HAL_OK;
}

static hal_status cpu_dispatch(hal_plugin_queue *, const hal_launch *launch)
{
    void *arguments[HAL_MAX_PARAMETERS];
    const hal_span *buffer = launch->buffers;
    for (uint32_t i = 0; i < launch->parameter_count; i++) {
        const hal_parameter *parameter = &launch->parameters[i];
        if (parameter->kind == HAL_PARAMETER_CONSTANT)
            arguments[i] = (char *)launch->constants + parameter->offset;
        else
            arguments[i] = first_byte(buffer++);
    }

    struct cpu_group group = {.arguments = arguments};
    memcpy(group.count, launch->groups, sizeof group.count);
    memcpy(group.size, launch->kernel->group_size, sizeof group.size);
    for (group.id[2] = 0; group.id[2] < group.count[2]; group.id[2]++)
        for (group.id[1] = 0; group.id[1] < group.count[1]; group.id[1]++)
            for (group.id[0] = 0; group.id[0] < group.count[0]; group.id[0]++)
                launch->kernel->function(&group);
    return HAL_OK;
}

static hal_status cpu_flush(hal_plugin_queue *, uint64_t)
{
    return HAL_OK;
}

static hal_status cpu_poll(hal_plugin_queue *, uint64_t, bool *finished)
{
    *finished = true;
    return HAL_OK;
}

/* The one symbol that a plugin exports. The core makes up for the optional entries left out. */
const hal_compute_device hal_plugin = {
    .abi_major = HAL_PLUGIN_ABI_MAJOR,
    .size = sizeof hal_plugin,
    .option_keys = option_keys,
    .probe = cpu_probe,
    .open = cpu_open,
    .close = cpu_close,
    .block_allocate = cpu_block_allocate,
    .block_free = cpu_block_free,
    .kernel_create = cpu_kernel_create,
    .kernel_destroy = cpu_kernel_destroy,
    .queue_create = cpu_queue_create,
    .queue_destroy = cpu_queue_destroy,
    .upload = cpu_copy,
    .download = cpu_copy,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .dispatch = cpu_dispatch,
    .flush = cpu_flush,
    .poll = cpu_poll,
    .memory_info = cpu_memory_info,
};
