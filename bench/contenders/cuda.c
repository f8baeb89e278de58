/* Plain CUDA: launches on one stream, a captured graph, and the stream-ordered pool, kept. */
#include "contender.h"

#include <cuda.h>

#define CHECK(call) check(call, #call)

static CUstream stream;
static CUmemoryPool pool;
static CUgraphExec recording;

static void check(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return;
    const char *name = NULL;
    cuGetErrorName(result, &name);
    FAIL("%s: %s (%d)", call, name ? name : "unknown error", (int)result);
}

static void open_device(const device_request *request, device_id *opened)
{
    CUdevice devices[MAX_DEVICES] = {0};
    device_id found[MAX_DEVICES] = {0};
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

    CUcontext context;
    cuuint64_t keep_everything = UINT64_MAX;
    CHECK(cuDevicePrimaryCtxRetain(&context, devices[chosen]));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cuDeviceGetDefaultMemPool(&pool, devices[chosen]));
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
static void upload(buffer to, const void *data, uint64_t size)
{
    CHECK(cuMemcpyHtoDAsync(to.address, data, size, stream));
    wait_idle();
}

static void download(buffer from, void *data, uint64_t size)
{
    CHECK(cuMemcpyDtoHAsync(data, from.address, size, stream));
    wait_idle();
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
                         NULL));
}

static void job(dispatch command, const void *input, void *output, uint64_t size)
{
    const buffer data = command.buffers[0] = buffer_create(size);
    CHECK(cuMemcpyHtoDAsync(data.address, input, size, stream));
    launch(&command);
    download(data, output, size);
    buffer_release(data);
}

static void record(const dispatch *commands, size_t count)
{
    CUgraph graph;
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    for (size_t i = 0; i < count; i++)
        launch(&commands[i]);
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphInstantiateWithFlags(&recording, graph, 0));
    CHECK(cuGraphDestroy(graph));
}

static void replay(void)
{
    CHECK(cuGraphLaunch(recording, stream));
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
    .record = record,
    .replay = replay,
    .trim = trim,
    .memory = memory,
};
