/* The interface between the core and the compiler module. They ship together, so it may change
 * freely. Every entry may run on several threads at once. */
#ifndef HAL_COMPILER_H
#define HAL_COMPILER_H

#include <hal/device.h>
#include <hal/pipeline.h>

#define COMPILER_ENTRY_POINT "hal_main"

enum compiler_format { COMPILER_SPIRV, COMPILER_CUDA, COMPILER_OPENCL };

/* `data` is from malloc(), ends in a NUL that `size` does not count, and is the caller's to free.
 * It holds the result when a call succeeds, and the message (or NULL, without memory) when not. */
struct compiler_output {
    void *data;
    size_t size;
};

struct compiler_glsl {
    const char *source;   /* NUL-terminated, without a byte-order mark */
    const char *name;     /* for messages */
    const char *folder;   /* searched first for the source's own "includes"; may be NULL */
    const char *preamble; /* #define lines, or "" */
    const char *const *include_dirs;
    uint32_t include_dir_count;
    uint32_t spirv_version; /* the newest that the result may have */
    /* All files are read through this, so that the cache learns what the result depends on. It
     * gives text like `source`, for the compiler to free, or NULL if there is no such file.
     * It is called on another thread, while the caller's waits. */
    char *(*read_file)(void *context, const char *path);
    void *context;
};

struct compiler_request {
    const uint32_t *words;
    size_t word_count;
    const char *entry; /* NULL: the only one, else "main" */
    const hal_constant *constants;
    uint32_t constant_count;
    enum compiler_format format;
    /* Its features, limits, spirv_version and cuda_arch describe the target. In OpenCL, a subgroup
     * size above 1 means PTX warps if cuda_arch is set, else the cl_khr_subgroup extensions. */
    const hal_device_info *target;
    uint32_t subgroup_size; /* the size that the kernel will get; never 0 */
    bool unchecked;
    bool keep_bindings; /* SPIR-V for a file: leave sets and bindings as they are */
};

struct compiler_binding {
    hal_binding location;
    hal_access access; /* never NONE: a buffer that is only measured counts as read */
    bool uniform;
};

/* Plain data, which the cache stores as it is. */
struct compiler_reflection {
    char entry[256]; /* in the code that was produced */
    hal_features features;
    uint32_t group_size[3];
    uint32_t push_size;
    uint32_t shared_size;
    uint32_t dynamic_shared_size; /* the part of that which a CUDA launch must provide */
    uint32_t binding_count;
    /* Those that the entry point uses, in order of set, binding and element. They are the buffer
     * parameters that <hal/plugin.h> describes. */
    struct compiler_binding bindings[HAL_MAX_SLOTS];
};

struct compiler {
    hal_status (*compile_glsl)(const struct compiler_glsl *glsl, struct compiler_output *spirv);
    /* Validates, specializes and reflects a module, then translates it. If the kernel needs
     * features that the target lacks, this returns HAL_ERROR_UNSUPPORTED with reflection->features
     * set, and the core names them. The core also checks the reflection against the target's
     * limits. */
    hal_status (*translate)(const struct compiler_request *request,
                            struct compiler_reflection *reflection, struct compiler_output *code);
};

HAL_API const struct compiler hal_compiler;

#endif
