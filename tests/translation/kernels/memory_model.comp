#version 460
#extension GL_GOOGLE_include_directive : require
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
// Every group publishes its operands, and the one that finishes last adds them all up.
#include "table.glsl"

layout(binding = 2) queuefamilycoherent buffer Scratch {
    uint finished;
    uint values[];
};
shared uint ticket;

#define STORAGE (gl_StorageSemanticsBuffer | gl_StorageSemanticsShared)
#define ORDERED                                                                                    \
    (gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible)

void table(uint a, uint b, uint c)
{
    values[SAMPLE] = c;
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, STORAGE, ORDERED);
    if (LOCAL == 0)
        ticket = atomicAdd(finished, 1u, gl_ScopeQueueFamily, STORAGE, ORDERED);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, STORAGE, ORDERED);
    if (ticket != GROUPS - 1)
        return;
    uint sum = 0;
    for (uint group = 0; group < GROUPS; group++)
        sum += values[group * GROUP_SIZE + LOCAL];
    outputs[LOCAL] = sum;
}
