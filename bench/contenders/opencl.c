/* Plain OpenCL: one in-order queue. */
#include "contender.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#define CHECK(call) check(call, #call)

/* A kernel keeps its arguments, so only those that change are set. */
typedef struct bound_kernel {
    cl_kernel handle;
    cl_mem buffers[MAX_BINDINGS];
    uint64_t release_count; /* when they were set: a released buffer's handle may come again */
} bound_kernel;

static cl_device_id device;
static cl_context context;
static thread_local cl_command_queue queue;
static uint64_t release_count;

static void check(cl_int status, const char *call)
{
    if (status != CL_SUCCESS)
        FAIL("%s: error %d", call, status);
}

static device_id identify(cl_device_id candidate)
{
    device_id id = {};
    cl_device_type type;
    CHECK(clGetDeviceInfo(candidate, CL_DEVICE_NAME, sizeof id.name, id.name, nullptr));
    CHECK(clGetDeviceInfo(candidate, CL_DEVICE_TYPE, sizeof type, &type, nullptr));
    id.is_gpu = type & CL_DEVICE_TYPE_GPU;
    if (clGetDeviceInfo(candidate, CL_DEVICE_UUID_KHR, sizeof id.uuid, id.uuid, nullptr) !=
        CL_SUCCESS)
        memset(id.uuid, 0, sizeof id.uuid);
    return id;
}

static void use_own_queue(void)
{
    cl_int status;
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
}

static void open_device(const device_request *request, device_id *opened)
{
    cl_platform_id platforms[MAX_DEVICES];
    cl_device_id devices[MAX_DEVICES] = {};
    device_id found[MAX_DEVICES] = {};
    cl_uint platform_count, count = 0;
    CHECK(clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count));
    for (cl_uint i = 0; i < platform_count && i < MAX_DEVICES && count < MAX_DEVICES; i++) {
        cl_uint added;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, devices + count,
                           &added) != CL_SUCCESS)
            continue;
        for (; added > 0 && count < MAX_DEVICES; added--, count++)
            found[count] = identify(devices[count]);
    }
    const size_t chosen = device_choose(&request->device, found, count);
    *opened = found[chosen];
    device = devices[chosen];

    cl_int status;
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    use_own_queue();
}

static cl_program build(const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    if (status != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
        FAIL("clBuildProgram: error %d\n%s", status, log);
    }
    return program;
}

static void kernel_create(kernel *created)
{
    static const kernel_code *built;
    static cl_program program;
    if (created->code != built)
        program = build(created->code->opencl);
    built = created->code;

    cl_int status;
    bound_kernel *bound = created->object = allocate(sizeof *bound);
    *bound = (bound_kernel){.handle = clCreateKernel(program, created->name, &status)};
    check(status, "clCreateKernel");
}

/* A driver may put the real allocation off until first use, which flatters its alloc figure. */
static buffer create(cl_mem_flags flags, uint64_t size, const void *data)
{
    cl_int status;
    cl_mem created = clCreateBuffer(context, flags, size, (void *)data, &status);
    check(status, "clCreateBuffer");
    return (buffer){.object = created};
}

static buffer buffer_create(uint64_t size)
{
    return create(CL_MEM_READ_WRITE, size, nullptr);
}

static void buffer_release(buffer released)
{
    CHECK(clReleaseMemObject(released.object));
    release_count++;
}

static void wait_idle(void)
{
    CHECK(clFinish(queue));
}

/* A blocking write promises only that `data` has been read. */
static void upload(buffer to, uint64_t offset, const void *data, uint64_t size)
{
    CHECK(
        clEnqueueWriteBuffer(queue, to.object, CL_FALSE, offset, size, data, 0, nullptr, nullptr));
    wait_idle();
}

static void download(buffer from, uint64_t offset, void *data, uint64_t size)
{
    CHECK(
        clEnqueueReadBuffer(queue, from.object, CL_TRUE, offset, size, data, 0, nullptr, nullptr));
}

static void copy(buffer to, uint64_t to_offset, buffer from, uint64_t from_offset, uint64_t size)
{
    CHECK(clEnqueueCopyBuffer(queue, from.object, to.object, from_offset, to_offset, size, 0,
                              nullptr, nullptr));
}

static void fill(buffer to, uint64_t offset, uint64_t size, uint32_t word)
{
    CHECK(clEnqueueFillBuffer(queue, to.object, &word, sizeof word, offset, size, 0, nullptr,
                              nullptr));
}

static void enqueue(const dispatch *command)
{
    const kernel *launched = command->kernel;
    bound_kernel *bound = launched->object;
    for (cl_uint i = 0; i < launched->buffer_count; i++) {
        if (bound->buffers[i] == command->buffers[i].object &&
            bound->release_count == release_count)
            continue;
        bound->buffers[i] = command->buffers[i].object;
        CHECK(clSetKernelArg(bound->handle, i, sizeof(cl_mem), &bound->buffers[i]));
    }
    bound->release_count = release_count;
    CHECK(
        clSetKernelArg(bound->handle, launched->buffer_count, launched->push_size, command->push));

    const size_t local[] = {launched->group_size[0], launched->group_size[1]};
    const size_t global[] = {local[0] * command->groups[0], local[1] * command->groups[1]};
    CHECK(clEnqueueNDRangeKernel(queue, bound->handle, 2, nullptr, global, local, 0, nullptr,
                                 nullptr));
}

static void job(dispatch command, const void *input, void *output, uint64_t size)
{
    command.buffers[0] = create(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, input);
    enqueue(&command);
    download(command.buffers[0], 0, output, size);
    buffer_release(command.buffers[0]);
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
    .copy = copy,
    .fill = fill,
    .use_own_queue = use_own_queue,
};
