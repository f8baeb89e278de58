/* Compiling kernels. */
#ifndef HAL_PIPELINE_H
#define HAL_PIPELINE_H

#include <hal/base.h>
#include <hal/device.h>
#include <hal/features.h>

/* Portable formats, which run on every device with HAL_FEATURE_PORTABLE_KERNELS. */
#define HAL_FORMAT_GLSL "glsl"
#define HAL_FORMAT_SPIRV "spirv"
/* Native formats, which run on their own backend and are not bounds-checked. */
#define HAL_FORMAT_CUDA "cuda"
#define HAL_FORMAT_PTX "ptx"
#define HAL_FORMAT_CUBIN "cubin"
#define HAL_FORMAT_OPENCL "opencl"

#define HAL_MAX_SLOTS 64       /* buffers in one dispatch */
#define HAL_MAX_PUSH_SIZE 1024 /* a device may allow less */

typedef struct hal_define {
    const char *name;  /* an identifier */
    const char *value; /* one line; NULL means 1 */
} hal_define;

/* A specialization constant. As in Vulkan, an id that the kernel does not have is passed over. */
typedef struct hal_constant {
    uint32_t id;
    uint32_t size; /* of the kernel's constant, in bytes; default: 4, which is also a bool's */
    union {
        uint64_t u64;
        int64_t i64;
        double f64;
        uint32_t u32;
        int32_t i32;
        float f32;
        uint16_t u16; /* or the bits of an f16 */
        int16_t i16;
        uint8_t u8;
        int8_t i8;
    } value;
} hal_constant;

/* Where a slot's buffer goes in a portable kernel. */
typedef struct hal_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t element; /* in an array of buffers */
} hal_binding;

typedef enum hal_argument_kind {
    HAL_ARGUMENT_BUFFER = 0,           /* takes the next slot */
    HAL_ARGUMENT_BUFFER_READ_ONLY = 1, /* the same, for a buffer that the kernel never writes */
    HAL_ARGUMENT_SCALAR = 2,           /* takes the next `size` push bytes; may be a struct */
    HAL_ARGUMENT_SHARED = 3,           /* an OpenCL __local pointer to `size` bytes */
} hal_argument_kind;

/* One parameter of a native kernel. */
typedef struct hal_argument {
    hal_argument_kind kind;
    uint32_t size;
    /* Of a scalar among the push bytes. Default: the largest of 8, 4, 2 and 1 that divides `size`,
     * so that the push bytes are a C struct of the scalars. */
    uint32_t alignment;
} hal_argument;

enum hal_pipeline_flag {
    /* A hint: the kernel stays within its bindings and arrays, so checks may be left out. */
    HAL_PIPELINE_UNCHECKED = 1 << 0,
};

typedef struct hal_pipeline_desc {
    const void *code;
    uint64_t code_size; /* default, for text: up to its NUL */
    /* Read when `code` is NULL. Names the code in messages; its folder is searched for includes. */
    const char *path;
    const char *format; /* default: SPIR-V when it has that magic number, else GLSL */
    const char *entry;  /* default: the module's only entry point, else "main" */
    const char *label;  /* default: `path` */

    /* For source code. */
    const hal_define *defines;
    const char *const *include_dirs;
    uint32_t define_count;
    uint32_t include_dir_count;

    /* For portable kernels. */
    const hal_constant *constants;
    const hal_binding *bindings; /* by slot; default: slot i is binding i of set 0 */
    uint32_t constant_count;
    uint32_t binding_count;
    uint32_t subgroup_size; /* required; a device that cannot give it refuses */
    uint32_t flags;         /* hal_pipeline_flag bits */

    /* For native kernels, which also need `entry`. */
    const hal_argument *arguments; /* in the kernel's order */
    uint32_t argument_count;
    uint32_t group_size[3]; /* x is required; y and z default to 1 */
    uint32_t shared_size;   /* CUDA's dynamic shared memory */

    uint32_t reserved[17];
} hal_pipeline_desc;

/* Compiles a kernel for the device, or takes it from the disk cache. Blocks until that is done;
 * calls from several threads compile in parallel. */
HAL_API hal_status hal_pipeline_create(hal_device *device, const hal_pipeline_desc *desc,
                                       hal_pipeline **pipeline);

/* Never waits for the device. */
HAL_API void hal_pipeline_release(hal_pipeline *pipeline);

typedef struct hal_pipeline_info {
    uint32_t group_size[3];
    uint32_t subgroup_size;
    uint32_t shared_size;
    uint32_t push_size;            /* the least that a dispatch must give */
    uint32_t slot_count;           /* likewise: one more than the last slot that is used */
    bool cached;                   /* it came from the disk cache */
    hal_features features;         /* that the kernel needs */
    uint8_t access[HAL_MAX_SLOTS]; /* hal_access by slot; HAL_ACCESS_NONE for an unused one */
    uint64_t reserved[8];
} hal_pipeline_info;

/* Valid for as long as the handle is. */
HAL_API const hal_pipeline_info *hal_pipeline_get_info(const hal_pipeline *pipeline);

typedef struct hal_code {
    const void *data; /* followed by a NUL that `size` does not count */
    uint64_t size;
    const char *includes; /* the files that were included: strings in a row, up to an empty one */
} hal_code;

/* Turns a portable kernel into HAL_FORMAT_SPIRV, _CUDA or _OPENCL without opening a device.
 * `target` may be NULL for a generic device with every feature that the format can have. SPIR-V can
 * still be specialized afterwards, unless `desc` has constants. */
HAL_API hal_status hal_compile(const hal_pipeline_desc *desc, const char *format,
                               const hal_device_info *target, hal_code **code);
HAL_API void hal_code_release(hal_code *code);

#endif
