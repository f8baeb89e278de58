#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
// Runs one family of subgroups.inc in three rounds: with every invocation, with those whose `c` is
// odd, and with the others.
#include "table.glsl"

shared uint mailbox[GROUP_SIZE];

uint fold(uvec4 ballot)
{
    return ballot.x ^ 3 * ballot.y ^ 5 * ballot.z ^ 7 * ballot.w;
}

uint fold(uint64_t value)
{
    return uint(value) ^ uint(value >> 32);
}

// Passes a value to the next invocation of the subgroup, with no barrier for the whole group.
uint relay(uint value)
{
    subgroupBarrier();
    mailbox[LOCAL] = value;
    subgroupMemoryBarrierShared();
    subgroupBarrier();
    return mailbox[LOCAL - min(gl_SubgroupInvocationID, 1)];
}

#define FAMILY(name)
#define LANE gl_SubgroupInvocationID
#define SIZE gl_SubgroupSize

void table(uint a, uint b, uint c)
{
    int small = int(c >> 8 & 15) - 8;
    bool flag = (c & 6) != 0;
    for (uint round = 0; round < 3; round++) {
        if (round == 0 || round % 2 == c % 2) {
            row = round * (MAX_ROWS / 3);
#include "subgroups.inc"
        }
    }
}
