/* Plain CUDA: launches on one stream, a captured graph, and the stream-ordered pool, kept. */
#include "contender.h"

#include <cuda.h>

#define CHECK(call) check(call, #call)

static CUdevice device;
static CUcontext context;
static thread_local CUstream stream;
static CUmemoryPool pool;
static CUgraphExec recording;

static void check(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return;
    const char *name = nullptr;
    cuGetErrorName(result, &name);
    FAIL("%s: %s (%d)", call, name ? name : "unknown error", (int)result);
}

static void use_own_queue(void)
{
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

static void open_device(const device_request *request, device_id *opened)
{
    CUdevice devices[MAX_DEVICES] = {};
    device_id found[MAX_DEVICES] = {};
    int available;
    CHECK(cuInit(0));
    CHECK(cuDeviceGetCount(&available));
    size_t count = 0;
    for (; (int)count < available && count < MAX_DEVICES; count++) {
        CUuuid uuid;
        CHECK(cuDeviceGet(&devices[count], (int)count));
        CHECK(cuDeviceGetName(found[count].name, sizeof found->name, devices[count]));
        CHECK(cuDeviceGetUuid(&uuid, devices[count]));
        memcpy(found[count].uuid, uuid.bytes, sizeof found->uuid);
        found[count].is_gpu = true;
    }
    const size_t chosen = device_choose(&request->device, found, count);
    *opened = found[chosen];

    device = devices[chosen];
    cuuint64_t keep_everything = UINT64_MAX;
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    use_own_queue();
    CHECK(cuDeviceGetDefaultMemPool(&pool, device));
    CHECK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_everything));
}

static void kernel_create(kernel *created)
{
    static const kernel_code *loaded;
    static CUmodule module;
    if (created->code != loaded)
        CHECK(cuModuleLoadData(&module, created->code->fatbin));
    loaded = created->code;

    CUfunction function;
    CHECK(cuModuleGetFunction(&function, module, created->name));
    created->object = function;
}

static buffer buffer_create(uint64_t size)
{
    CUdeviceptr address;
    CHECK(cuMemAllocAsync(&address, size, stream));
    return (buffer){.address = address};
}

static void buffer_release(buffer released)
{
    CHECK(cuMemFreeAsync(released.address, stream));
}

static void wait_idle(void)
{
    CHECK(cuStreamSynchronize(stream));
}

/* cuMemcpyHtoD may return before ordinary memory has reached the device, so the wait is needed
 * either way; this form also follows the allocation on its stream. */
static void upload(buffer to, uint64_t offset, const void *data, uint64_t size)
{
    CHECK(cuMemcpyHtoDAsync(to.address + offset, data, size, stream));
    wait_idle();
}

static void download(buffer from, uint64_t offset, void *data, uint64_t size)
{
    CHECK(cuMemcpyDtoHAsync(data, from.address + offset, size, stream));
    wait_idle();
}

static void copy(buffer to, uint64_t to_offset, buffer from, uint64_t from_offset, uint64_t size)
{
    CHECK(cuMemcpyDtoDAsync(to.address + to_offset, from.address + from_offset, size, stream));
}

static void fill(buffer to, uint64_t offset, uint64_t size, uint32_t word)
{
    CHECK(cuMemsetD32Async(to.address + offset, word, size / sizeof word, stream));
}

static void launch(const dispatch *command)
{
    const kernel *launched = command->kernel;
    void *parameters[MAX_BINDINGS + 1];
    for (uint32_t i = 0; i < launched->buffer_count; i++)
        parameters[i] = (void *)&command->buffers[i].address;
    parameters[launched->buffer_count] = (void *)command->push;
    CHECK(cuLaunchKernel(launched->object, command->groups[0], command->groups[1], 1,
                         launched->group_size[0], launched->group_size[1], 1, 0, stream, parameters,
                         nullptr));
}

static void job(dispatch command, const void *input, void *output, uint64_t size)
{
    const buffer data = command.buffers[0] = buffer_create(size);
    CHECK(cuMemcpyHtoDAsync(data.address, input, size, stream));
    launch(&command);
    download(data, 0, output, size);
    buffer_release(data);
}

static CUgraph capture(const dispatch *commands, size_t count)
{
    CUgraph graph;
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    for (size_t i = 0; i < count; i++)
        launch(&commands[i]);
    CHECK(cuStreamEndCapture(stream, &graph));
    return graph;
}

static void record(const dispatch *commands, size_t count)
{
    CUgraph graph = capture(commands, count);
    if (recording)
        CHECK(cuGraphExecDestroy(recording));
    CHECK(cuGraphInstantiateWithFlags(&recording, graph, 0));
    CHECK(cuGraphDestroy(graph));
}

static void update(const dispatch *commands, size_t count)
{
    CUgraph graph = capture(commands, count);
    CUgraphExecUpdateResultInfo result;
    CHECK(cuGraphExecUpdate(recording, graph, &result));
    CHECK(cuGraphDestroy(graph));
}

static void replay(void)
{
    CHECK(cuGraphLaunch(recording, stream));
}

static buffer managed_create(uint64_t size)
{
    CUdeviceptr address;
    CHECK(cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL));
    return (buffer){.address = address};
}

static void *map(buffer managed)
{
    wait_idle();
    return managed.object;
}

static void prefetch(buffer managed, uint64_t size, bool to_host)
{
#if CUDA_VERSION >= 13000
    CUmemLocation place = {to_host ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
                           device};
    CHECK(cuMemPrefetchAsync(managed.address, size, place, 0, stream));
#else
    CHECK(cuMemPrefetchAsync(managed.address, size, to_host ? CU_DEVICE_CPU : device, stream));
#endif
}

static void managed_release(buffer managed)
{
    CHECK(cuMemFree(managed.address));
}

static void trim(void)
{
    wait_idle();
    CHECK(cuMemPoolTrimTo(pool, 0));
}

static memory_usage memory(void)
{
    cuuint64_t reserved;
    size_t free_bytes, total_bytes;
    CHECK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved));
    CHECK(cuMemGetInfo(&free_bytes, &total_bytes));
    return (memory_usage){.reserved = reserved, .driver_free = free_bytes};
}

const contender bench_contender = {
    .open = open_device,
    .kernel_create = kernel_create,
    .buffer_create = buffer_create,
    .buffer_release = buffer_release,
    .upload = upload,
    .download = download,
    .dispatch = launch,
    .wait = wait_idle,
    .job = job,
    .copy = copy,
    .fill = fill,
    .record = record,
    .update = update,
    .replay = replay,
    .use_own_queue = use_own_queue,
    .managed_create = managed_create,
    .map = map,
    .prefetch = prefetch,
    .managed_release = managed_release,
    .trim = trim,
    .memory = memory,
};
