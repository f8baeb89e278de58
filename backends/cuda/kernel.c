/* Loading modules, and checking a kernel against its description. */
#include "backend.h"

#include <elf.h>

hal_status module_load(const void *image, CUmodule *module)
{
    char log[2048] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)}; /* NOLINT(performance-no-int-to-ptr) */
    CUresult result = cu.ModuleLoadDataEx(module, image, COUNT_OF(options), options, values);
    if (result == CUDA_SUCCESS)
        return HAL_OK;
    *module = nullptr;
    hal_status status = api_fail(result, "cuModuleLoadDataEx");
    const char *name = "error";
    if (status != HAL_ERROR_DRIVER || cu.GetErrorName(result, &name) != CUDA_SUCCESS)
        return status;
    return FAIL(HAL_ERROR_COMPILE, "the driver refused it: %s (%d)\n%s", name, result, log);
}

/* The driver takes no size, and would read past the end of an image that was cut short. */
static bool is_whole_cubin(const hal_kernel_desc *desc)
{
    const uint32_t fatbin_magic = 0xba55ed50;
    const struct {
        uint32_t magic;
        uint16_t version;
        uint16_t header_size;
        uint64_t size;
    } *fatbin = desc->code;
    const Elf64_Ehdr *elf = desc->code;
    uint64_t size = desc->code_size;
    if (size < sizeof *elf)
        return false;
    if (fatbin->magic == fatbin_magic)
        return fatbin->size <= size && fatbin->header_size <= size - fatbin->size;
    return memcmp(elf->e_ident, ELFMAG, SELFMAG) == 0 && elf->e_shoff <= size &&
           (uint64_t)elf->e_shnum * elf->e_shentsize <= size - elf->e_shoff &&
           elf->e_phoff <= size && (uint64_t)elf->e_phnum * elf->e_phentsize <= size - elf->e_phoff;
}

static hal_status load_function(const hal_plugin_device *device, const hal_kernel_desc *desc,
                                hal_plugin_kernel *kernel)
{
    const char *name = desc->entry;
    const char *image = desc->code;
    if (strcmp(desc->format, HAL_FORMAT_CUBIN) == 0 && !is_whole_cubin(desc))
        return FAIL(HAL_ERROR_COMPILE, "the code is no cubin, or was cut short");
    if (strcmp(desc->format, HAL_FORMAT_CUDA) == 0) {
        if (!desc->binary)
            TRY(compiler_run(&device->adapter->compiler, device->info->cuda_arch, desc,
                             &kernel->binary, &kernel->binary_size));
        name = desc->binary ? desc->binary : kernel->binary;
        image = name + binary_name_size(name);
    }
    TRY(module_load(image, &kernel->module));
    CUresult result = cu.ModuleGetFunction(&kernel->function, kernel->module, name);
    if (result == CUDA_ERROR_NOT_FOUND)
        return FAIL(HAL_ERROR_COMPILE, "the code has no kernel named %s", desc->entry);
    return api_check(result, "cuModuleGetFunction");
}

/* A mismatch must show now: a dispatch is held back, so its failure would come too late. */
static hal_status check_arguments(const hal_plugin_device *device, const hal_kernel_desc *desc,
                                  CUfunction function)
{
    for (uint32_t i = 0; i < desc->parameter_count; i++)
        if (desc->parameters[i].kind == HAL_PARAMETER_SHARED)
            return FAIL(HAL_ERROR_INVALID_ARGUMENT,
                        "argument %u is a __local pointer: in CUDA, give shared_size", i);
    if (device->adapter->version < 12040 || desc->portable)
        return HAL_OK;
    uint32_t count = 0;
    for (size_t offset, size; cu.FuncGetParamInfo(function, count, &offset, &size) == CUDA_SUCCESS;
         count++) {
        if (count >= desc->parameter_count)
            continue;
        const hal_parameter *parameter = &desc->parameters[count];
        size_t given =
            parameter->kind == HAL_PARAMETER_CONSTANT ? parameter->size : sizeof(CUdeviceptr);
        if (given != size)
            return FAIL(HAL_ERROR_INVALID_ARGUMENT,
                        "argument %u has %zu bytes, but the kernel takes %zu", count, given, size);
    }
    if (count != desc->parameter_count)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "%s takes %u arguments, but %u are described",
                    desc->entry, count, desc->parameter_count);
    return HAL_OK;
}

static hal_status check_group(const hal_plugin_device *device, const hal_plugin_kernel *kernel)
{
    int most, fixed;
    TRY(CU(FuncGetAttribute, &most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function));
    TRY(CU(FuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->function));
    const uint32_t *size = kernel->group_size;
    if (size[0] * size[1] * size[2] > (uint32_t)most)
        return FAIL(HAL_ERROR_LIMIT, "the device runs at most %d invocations of it in a group",
                    most);
    uint32_t shared = (uint32_t)fixed + kernel->shared_size;
    if (shared > device->info->limits.max_shared_size)
        return FAIL(HAL_ERROR_LIMIT, "it has %u bytes of shared memory, past max_shared_size, %u",
                    shared, device->info->limits.max_shared_size);
    return shared > 48 * KIB
               ? CU(FuncSetAttribute, kernel->function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)kernel->shared_size)
               : HAL_OK;
}

static hal_status make(const hal_plugin_device *device, const hal_kernel_desc *desc,
                       hal_plugin_kernel *kernel)
{
    IN_CONTEXT(device);
    memcpy(kernel->group_size, desc->group_size, sizeof kernel->group_size);
    kernel->shared_size = desc->shared_size;
    kernel->waits_itself = desc->portable;
    TRY(load_function(device, desc, kernel));
    TRY(check_arguments(device, desc, kernel->function));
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

void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel)
{
    IN_CONTEXT(device);
    if (kernel->module)
        cu.ModuleUnload(kernel->module);
    free(kernel->binary);
    free(kernel);
}

/* Empty for PTX, which the driver has a cache for, and for a cubin. */
hal_status kernel_binary(hal_plugin_device *, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size)
{
    *binary = kernel->binary;
    *size = kernel->binary ? kernel->binary_size : 0;
    kernel->binary = nullptr;
    return HAL_OK;
}

void kernel_arguments(const hal_launch *launch, struct arguments *arguments)
{
    const hal_plugin_kernel *kernel = launch->kernel;
    for (uint32_t i = 0, buffer = 0; i < launch->parameter_count; i++) {
        const hal_parameter *parameter = &launch->parameters[i];
        if (parameter->kind == HAL_PARAMETER_CONSTANT) {
            arguments->pointers[i] = (char *)launch->constants + parameter->offset;
        } else {
            arguments->addresses[buffer] = span_address(&launch->buffers[buffer]);
            arguments->pointers[i] = &arguments->addresses[buffer++];
        }
    }
    arguments->node = (CUDA_KERNEL_NODE_PARAMS_v2){
        .func = kernel->function,
        .gridDimX = launch->groups[0],
        .gridDimY = launch->groups[1],
        .gridDimZ = launch->groups[2],
        .blockDimX = kernel->group_size[0],
        .blockDimY = kernel->group_size[1],
        .blockDimZ = kernel->group_size[2],
        .sharedMemBytes = kernel->shared_size,
        .kernelParams = arguments->pointers,
    };
}
