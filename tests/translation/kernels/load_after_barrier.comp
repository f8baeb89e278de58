#version 460
#extension GL_GOOGLE_include_directive : require
#include "table.glsl"

layout(binding = 2) coherent buffer Scratch { uint scratch[]; };

// The second load has the same address as the first, and most invocations store nothing between.
void table(uint a, uint b, uint c)
{
    uint before = scratch[gl_WorkGroupID.x];
    groupMemoryBarrier();
    barrier();
    if (LOCAL == GROUP_SIZE - 1)
        scratch[gl_WorkGroupID.x] = 7;
    groupMemoryBarrier();
    barrier();
    emit(before);
    emit(scratch[gl_WorkGroupID.x] + a);
}
