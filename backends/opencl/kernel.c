/* Building programs, and checking a kernel against its description. */
#include "backend.h"

static hal_status write_options(const hal_plugin_device *device, const hal_kernel_desc *desc,
                                FILE *options)
{
    if (!desc->portable)
        fputs("-cl-kernel-arg-info", options);
    else if (device->info->limits.subgroup_size > 1 && !device->info->cuda_arch)
        fputs(device->adapter->version >= 3000 ? "-cl-std=CL3.0" : "-cl-std=CL2.0", options);
    for (uint32_t i = 0; i < desc->include_dir_count; i++) {
        const char *folder = desc->include_dirs[i];
        if (strchr(folder, '"'))
            return FAIL(HAL_ERROR_INVALID_ARGUMENT,
                        "OpenCL cannot take an include folder with a quotation mark: %s", folder);
        /* PoCL takes the quotes as part of a name that has no space in it. */
        fprintf(options, strpbrk(folder, " \t") ? " -I \"%s\"" : " -I %s", folder);
    }
    return HAL_OK;
}

static hal_status refuse_with_log(const hal_plugin_device *device, cl_program program)
{
    cl_device_id id = device->adapter->id;
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return FAIL_NO_MEMORY();
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    hal_status status = FAIL(HAL_ERROR_COMPILE, "the OpenCL compiler refused it:\n%s", log);
    free(log);
    return status;
}

static hal_status build(const hal_plugin_device *device, const hal_kernel_desc *desc,
                        const char *options, hal_plugin_kernel *kernel)
{
    cl_device_id id = device->adapter->id;
    cl_int code;
    if (desc->binary)
        kernel->program =
            clCreateProgramWithBinary(device->context, 1, &id, &(size_t){desc->binary_size},
                                      &(const unsigned char *){desc->binary}, nullptr, &code);
    else
        kernel->program = clCreateProgramWithSource(device->context, 1, &(const char *){desc->code},
                                                    &(size_t){desc->code_size}, &code);
    TRY(api_check(code, "creating the program"));
    code = clBuildProgram(kernel->program, 1, &id, options, nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY)
        return refuse_with_log(device, kernel->program);
    TRY(api_check(code, "clBuildProgram"));

    kernel->kernel = clCreateKernel(kernel->program, desc->entry, &code);
    if (code == CL_INVALID_KERNEL_NAME)
        return FAIL(HAL_ERROR_COMPILE, "the code has no kernel named %s", desc->entry);
    return api_check(code, "clCreateKernel");
}

static hal_parameter_kind kind_of(cl_kernel_arg_address_qualifier space)
{
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return HAL_PARAMETER_CONSTANT;
    return space == CL_KERNEL_ARG_ADDRESS_LOCAL ? HAL_PARAMETER_SHARED : HAL_PARAMETER_STORAGE;
}

/* A mismatch must show now: a dispatch is held back, so its failure would come too late. */
static hal_status check_argument(cl_kernel kernel, uint32_t index, const hal_parameter *parameter)
{
    static const char zeros[HAL_MAX_PUSH_SIZE];
    static const char *const names[] = {[HAL_PARAMETER_STORAGE] = "a buffer",
                                        [HAL_PARAMETER_CONSTANT] = "a scalar",
                                        [HAL_PARAMETER_SHARED] = "a __local pointer"};
    cl_kernel_arg_address_qualifier space;
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                           nullptr) == CL_SUCCESS &&
        kind_of(space) != parameter->kind)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "argument %u is %s, but the kernel takes %s", index,
                    names[parameter->kind], names[kind_of(space)]);
    if (parameter->kind == HAL_PARAMETER_STORAGE)
        return HAL_OK;
    cl_int code = clSetKernelArg(kernel, index, parameter->size,
                                 parameter->kind == HAL_PARAMETER_CONSTANT ? zeros : nullptr);
    if (code == CL_INVALID_ARG_SIZE)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT,
                    "argument %u has %u bytes, but the kernel takes another size", index,
                    parameter->size);
    return api_check(code, "clSetKernelArg");
}

static hal_status check_arguments(const hal_kernel_desc *desc, cl_kernel kernel)
{
    cl_uint count;
    TRY(CL(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr));
    if (count != desc->parameter_count)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "%s takes %u arguments, but %u are described",
                    desc->entry, count, desc->parameter_count);
    for (uint32_t i = 0; i < count; i++)
        TRY(check_argument(kernel, i, &desc->parameters[i]));
    return HAL_OK;
}

static hal_status check_group(const hal_plugin_device *device, const hal_plugin_kernel *kernel)
{
    const size_t *size = kernel->group_size;
    size_t most, fixed[3];
    cl_ulong shared;
#define QUERY(name, value)                                                                         \
    TRY(CL(clGetKernelWorkGroupInfo, kernel->kernel, device->adapter->id, name, sizeof(value),     \
           &(value), nullptr))
    QUERY(CL_KERNEL_WORK_GROUP_SIZE, most);
    QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, fixed);
    QUERY(CL_KERNEL_LOCAL_MEM_SIZE, shared);
#undef QUERY
    if (fixed[0] && memcmp(fixed, size, sizeof fixed) != 0)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "the kernel requires a group_size of %zux%zux%zu",
                    fixed[0], fixed[1], fixed[2]);
    /* NVIDIA answers 256 for kernels that run with 1024, and counts padding of its own. */
    if (device->info->cuda_arch)
        return HAL_OK;
    if (size[0] * size[1] * size[2] > most)
        return FAIL(HAL_ERROR_LIMIT, "the device runs at most %zu invocations of it in a group",
                    most);
    if (shared > device->info->limits.max_shared_size)
        return FAIL(HAL_ERROR_LIMIT,
                    "it has %" PRIu64 " bytes of shared memory, past max_shared_size, %u",
                    (uint64_t)shared, device->info->limits.max_shared_size);
    return HAL_OK;
}

static hal_status make(const hal_plugin_device *device, const hal_kernel_desc *desc,
                       hal_plugin_kernel *kernel)
{
    char *options = nullptr;
    size_t size;
    FILE *stream = open_memstream(&options, &size);
    if (!stream)
        return FAIL_NO_MEMORY();
    hal_status status = write_options(device, desc, stream);
    if (fclose(stream) != 0 || !options)
        status = FAIL_NO_MEMORY();
    if (status == HAL_OK)
        status = build(device, desc, options, kernel);
    free(options);
    TRY(status);

    for (int axis = 0; axis < 3; axis++)
        kernel->group_size[axis] = desc->group_size[axis];
    kernel->portable = desc->portable;
    if (!desc->portable)
        TRY(check_arguments(desc, kernel->kernel));
    return check_group(device, kernel);
}

hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel)
{
    hal_plugin_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    hal_status status = make(device, desc, made);
    if (status == HAL_OK)
        *kernel = made;
    else
        kernel_destroy(device, made);
    return status;
}

void kernel_destroy(hal_plugin_device *, hal_plugin_kernel *kernel)
{
    if (kernel->kernel)
        clReleaseKernel(kernel->kernel);
    if (kernel->program)
        clReleaseProgram(kernel->program);
    free(kernel);
}

hal_status kernel_binary(hal_plugin_device *, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size)
{
    size_t needed;
    TRY(CL(clGetProgramInfo, kernel->program, CL_PROGRAM_BINARY_SIZES, sizeof needed, &needed,
           nullptr));
    void *bytes = malloc(needed + 1);
    if (!bytes)
        return FAIL_NO_MEMORY();
    hal_status status =
        CL(clGetProgramInfo, kernel->program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    if (status != HAL_OK) {
        free(bytes);
        return status;
    }
    *binary = bytes;
    *size = needed;
    return HAL_OK;
}
