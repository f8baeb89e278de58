/* wgpu-native on Vulkan, with push constants, kept bind groups and several submits to a batch.
 * It runs kernels of one buffer. */
#include "contender.h"

#include <stdio.h>
#include <wgpu.h>

/* Submitting along the way lets recording overlap running. */
#define DISPATCHES_PER_SUBMIT 128

typedef struct bindable {
    WGPUBuffer handle;
    WGPUBindGroup group; /* made on first use */
} bindable;

static WGPUDevice device;
static WGPUQueue queue;
static WGPUBindGroupLayout group_layout;
static WGPUBuffer readback;

static struct batch {
    WGPUCommandEncoder encoder;
    WGPUComputePassEncoder pass;
    const kernel *bound_kernel;
    WGPUBindGroup bound_group;
    uint32_t dispatch_count;
} batch;

static void on_error(const WGPUDevice *, WGPUErrorType type, WGPUStringView message, void *, void *)
{
    FAIL("error %d: %.*s", type, (int)message.length, message.data);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice opened, WGPUStringView message,
                      void *, void *)
{
    if (status != WGPURequestDeviceStatus_Success)
        FAIL("wgpuAdapterRequestDevice: %.*s", (int)message.length, message.data);
    device = opened;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *, void *)
{
    if (status != WGPUMapAsyncStatus_Success)
        FAIL("wgpuBufferMapAsync: %.*s", (int)message.length, message.data);
}

static WGPUAdapter find_adapter(const device_id *wanted, device_id *opened)
{
    const WGPUInstanceExtras extras = {
        .chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
        .backends = WGPUInstanceBackend_Vulkan,
        .flags = WGPUInstanceFlag_DiscardHalLabels,
    };
    WGPUInstance instance =
        wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});

    WGPUAdapter adapters[MAX_DEVICES];
    device_id found[MAX_DEVICES] = {};
    const size_t count = wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr);
    if (count > MAX_DEVICES)
        FAIL("more than %d adapters", MAX_DEVICES);
    wgpuInstanceEnumerateAdapters(instance, nullptr, adapters);
    for (size_t i = 0; i < count; i++) {
        WGPUAdapterInfo info = {.adapterType = WGPUAdapterType_Unknown};
        wgpuAdapterGetInfo(adapters[i], &info);
        snprintf(found[i].name, sizeof found->name, "%.*s", (int)info.device.length,
                 info.device.data);
        found[i].is_gpu = info.adapterType != WGPUAdapterType_CPU;
        wgpuAdapterInfoFreeMembers(info);
    }
    const size_t chosen = device_choose(wanted, found, count);
    *opened = found[chosen];
    return adapters[chosen];
}

static void open_device(const device_request *request, device_id *opened)
{
    WGPUAdapter adapter = find_adapter(&request->device, opened);
    WGPUNativeLimits native_limits = {.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
    WGPULimits limits = {.nextInChain = &native_limits.chain};
    if (wgpuAdapterGetLimits(adapter, &limits) != WGPUStatus_Success)
        FAIL("wgpuAdapterGetLimits failed");
    const WGPUDeviceDescriptor desc = {
        .requiredFeatureCount = 1,
        .requiredFeatures = &(WGPUFeatureName){(WGPUFeatureName)WGPUNativeFeature_PushConstants},
        .requiredLimits = &limits,
        .uncapturedErrorCallbackInfo.callback = on_error,
    };
    wgpuAdapterRequestDevice(adapter, &desc,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device});
    queue = wgpuDeviceGetQueue(device);

    const WGPUBindGroupLayoutEntry entry = {
        .visibility = WGPUShaderStage_Compute,
        .buffer.type = WGPUBufferBindingType_Storage,
    };
    group_layout = wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = &entry});
}

static void kernel_create(kernel *created)
{
    const WGPUShaderSourceSPIRV source = {
        .chain.sType = WGPUSType_ShaderSourceSPIRV,
        .codeSize = (uint32_t)(created->code->spirv_size / sizeof(uint32_t)),
        .code = created->code->spirv,
    };
    const WGPUPipelineLayoutExtras push = {
        .chain.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras,
        .pushConstantRangeCount = 1,
        .pushConstantRanges =
            &(WGPUPushConstantRange){WGPUShaderStage_Compute, 0, created->push_size},
    };
    const WGPUPipelineLayoutDescriptor layout = {
        .nextInChain = &push.chain,
        .bindGroupLayoutCount = 1,
        .bindGroupLayouts = &group_layout,
    };
    const WGPUShaderModuleDescriptor module = {.nextInChain = &source.chain};
    const WGPUConstantEntry constant = {.key = {"0", WGPU_STRLEN}, .value = created->constant};
    const WGPUComputePipelineDescriptor desc = {
        .layout = wgpuDeviceCreatePipelineLayout(device, &layout),
        .compute = {.module = wgpuDeviceCreateShaderModule(device, &module),
                    .entryPoint = {"main", WGPU_STRLEN},
                    .constantCount = 1,
                    .constants = &constant},
    };
    created->object = wgpuDeviceCreateComputePipeline(device, &desc);
}

/* WebGPU moves whole words only, so buffers are padded. */
static uint64_t padded(uint64_t size)
{
    return (size + 3) & ~UINT64_C(3);
}

static WGPUBuffer create(uint64_t size, WGPUBufferUsage usage)
{
    const WGPUBufferDescriptor desc = {.usage = usage | WGPUBufferUsage_CopyDst,
                                       .size = padded(size)};
    return wgpuDeviceCreateBuffer(device, &desc);
}

static bindable bindable_create(uint64_t size)
{
    return (bindable){.handle = create(size, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc)};
}

static void bindable_release(const bindable *released)
{
    if (released->group)
        wgpuBindGroupRelease(released->group);
    wgpuBufferRelease(released->handle);
}

static buffer buffer_create(uint64_t size)
{
    bindable *made = allocate(sizeof *made);
    *made = bindable_create(size);
    return (buffer){.object = made};
}

static void buffer_release(buffer released)
{
    bindable_release(released.object);
    free(released.object);
}

static WGPUCommandEncoder open_encoder(void)
{
    if (!batch.encoder)
        batch.encoder = wgpuDeviceCreateCommandEncoder(device, nullptr);
    return batch.encoder;
}

static void end_pass(void)
{
    if (!batch.pass)
        return;
    wgpuComputePassEncoderEnd(batch.pass);
    wgpuComputePassEncoderRelease(batch.pass);
    batch = (struct batch){.encoder = batch.encoder};
}

static void submit(void)
{
    if (!batch.encoder)
        return;
    end_pass();
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(batch.encoder, nullptr);
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(batch.encoder);
    batch.encoder = nullptr;
}

static void wait_idle(void)
{
    submit();
    wgpuDevicePoll(device, true, nullptr);
}

static void stage_upload(const bindable *to, const uint8_t *data, uint64_t size)
{
    const uint64_t whole = size & ~UINT64_C(3);
    if (whole > 0)
        wgpuQueueWriteBuffer(queue, to->handle, 0, data, whole);
    if (whole < size) {
        uint32_t tail = 0;
        memcpy(&tail, data + whole, size - whole);
        wgpuQueueWriteBuffer(queue, to->handle, whole, &tail, sizeof tail);
    }
}

static void upload(buffer to, uint64_t offset, const void *data, uint64_t size)
{
    if (offset)
        FAIL("wgpu has no transfers at odd offsets");
    stage_upload(to.object, data, size);
    wgpuQueueSubmit(queue, 0, nullptr);
    wait_idle();
}

static void download(buffer from, uint64_t offset, void *data, uint64_t size)
{
    if (!readback || wgpuBufferGetSize(readback) < size) {
        if (readback)
            wgpuBufferRelease(readback);
        readback = create(size, WGPUBufferUsage_MapRead);
    }
    const bindable *source = from.object;
    end_pass();
    wgpuCommandEncoderCopyBufferToBuffer(open_encoder(), source->handle, offset, readback, 0,
                                         padded(size));
    submit();
    wgpuBufferMapAsync(readback, WGPUMapMode_Read, 0, padded(size),
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = on_mapped});
    wait_idle();
    memcpy(data, wgpuBufferGetConstMappedRange(readback, 0, padded(size)), size);
    wgpuBufferUnmap(readback);
}

static WGPUBindGroup group_of(bindable *bound)
{
    if (!bound->group) {
        const WGPUBindGroupEntry entry = {.buffer = bound->handle, .size = WGPU_WHOLE_SIZE};
        const WGPUBindGroupDescriptor desc = {
            .layout = group_layout, .entryCount = 1, .entries = &entry};
        bound->group = wgpuDeviceCreateBindGroup(device, &desc);
    }
    return bound->group;
}

static void enqueue(const dispatch *command)
{
    WGPUBindGroup group = group_of(command->buffers[0].object);
    if (!batch.pass)
        batch.pass = wgpuCommandEncoderBeginComputePass(open_encoder(), nullptr);
    if (command->kernel != batch.bound_kernel)
        wgpuComputePassEncoderSetPipeline(batch.pass, command->kernel->object);
    if (group != batch.bound_group)
        wgpuComputePassEncoderSetBindGroup(batch.pass, 0, group, 0, nullptr);
    batch.bound_kernel = command->kernel;
    batch.bound_group = group;
    wgpuComputePassEncoderSetPushConstants(batch.pass, 0, command->kernel->push_size,
                                           command->push);
    wgpuComputePassEncoderDispatchWorkgroups(batch.pass, command->groups[0], command->groups[1], 1);
    if (++batch.dispatch_count == DISPATCHES_PER_SUBMIT)
        submit();
}

static void job(dispatch command, const void *input, void *output, uint64_t size)
{
    bindable data = bindable_create(size);
    command.buffers[0].object = &data;
    stage_upload(&data, input, size);
    enqueue(&command);
    download(command.buffers[0], 0, output, size);
    bindable_release(&data);
}

const contender bench_contender = {
    .open = open_device,
    .kernel_create = kernel_create,
    .buffer_create = buffer_create,
    .buffer_release = buffer_release,
    .upload = upload,
    .download = download,
    .dispatch = enqueue,
    .wait = wait_idle,
    .job = job,
    .max_live_buffers = 16384,
};
