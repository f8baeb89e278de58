/* Kernels for the CPU plugin. The code of the format "cpu" is a shared object, and a pipeline's
 * entry names a function in it that is called once for each group. */
#ifndef CPU_KERNEL_H
#define CPU_KERNEL_H

#include <stdint.h>

#define CPU_KERNEL_FORMAT "cpu"

struct cpu_group {
    /* In the order of the pipeline's arguments: a buffer's first byte, or a scalar's address. */
    void *const *arguments;
    uint32_t id[3];
    uint32_t count[3]; /* groups in the grid */
    uint32_t size[3];  /* invocations in a group, which the function loops over */
};

typedef void cpu_kernel(const struct cpu_group *group);

/* NOLINTNEXTLINE(misc-use-internal-linkage): the plugin looks a kernel up by its name */
#define CPU_KERNEL(name) [[gnu::visibility("default")]] void name(const struct cpu_group *group)

#endif
