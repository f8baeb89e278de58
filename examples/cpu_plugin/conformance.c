/* The kernels that `hal check --kernels` needs, as docs/conformance.md defines them. */
#include "cpu_kernel.h"

#include <string.h>

static uint32_t scalar(const struct cpu_group *group, int index)
{
    return *(const uint32_t *)group->arguments[index];
}

/* The global ids of this group's invocations along one axis go from begin() up to end(). */
static uint32_t begin(const struct cpu_group *group, int axis)
{
    return group->id[axis] * group->size[axis];
}

static uint32_t end(const struct cpu_group *group, int axis)
{
    return begin(group, axis) + group->size[axis];
}

CPU_KERNEL(affine)
{
    uint32_t *to = group->arguments[0];
    const uint32_t *from = group->arguments[1];
    uint32_t count = scalar(group, 2), scale = scalar(group, 3), bias = scalar(group, 4);
    for (uint32_t i = begin(group, 0); i < end(group, 0) && i < count; i++)
        to[i] = from[i] * scale + bias;
}

CPU_KERNEL(echo)
{
    memcpy(group->arguments[0], group->arguments[1], 32 * sizeof(uint32_t));
}

CPU_KERNEL(locate)
{
    uint32_t *cells = group->arguments[0];
    uint32_t width = group->count[0] * group->size[0], height = group->count[1] * group->size[1];
    for (uint32_t z = begin(group, 2); z < end(group, 2); z++)
        for (uint32_t y = begin(group, 1); y < end(group, 1); y++)
            for (uint32_t x = begin(group, 0); x < end(group, 0); x++)
                cells[(z * height + y) * width + x] += 1 + x + 1000 * y + 1000000 * z;
}

CPU_KERNEL(weigh)
{
    uint32_t *to = group->arguments[0];
    for (uint32_t i = begin(group, 0); i < end(group, 0); i++) {
        to[i] = 0;
        for (uint32_t input = 1; input <= 11; input++)
            to[i] += input * ((const uint32_t *)group->arguments[input])[i];
    }
}
