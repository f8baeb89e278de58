#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
// Built for each WIDTH, for ADD or else for minimum and maximum. Operands are small whole
// numbers, so the order does not matter.
#include "table.glsl"

layout(binding = 2) coherent buffer Scratch { SCALAR in_buffer[][2]; };
shared SCALAR in_shared[2];

#ifdef ADD
#define OPERATE(cells) atomicAdd(cells[0], x); atomicAdd(cells[1], -x);
#else
#define OPERATE(cells) atomicMin(cells[0], x); atomicMax(cells[1], x);
#endif

void table(uint a, uint b, uint c)
{
    SCALAR x = SCALAR(int(c % 31) - 15);
    if (LOCAL < 2)
        in_shared[LOCAL] = SCALAR(0);
    barrier();
    OPERATE(in_buffer[gl_WorkGroupID.x])
    OPERATE(in_shared)
    memoryBarrier();
    barrier();
    for (uint i = 0; i < 2; i++) {
        emit_real(float(in_buffer[gl_WorkGroupID.x][i]));
        emit_real(float(in_shared[i]));
    }
}
