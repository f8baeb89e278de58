#version 460
#extension GL_GOOGLE_include_directive : require
// Wild indices into memory that is not a buffer.
#include "table.glsl"

layout(push_constant) uniform Push { float pushed[4]; };
shared uint before[4], group_values[GROUP_SIZE][2], after[4];
uint global_values[3] = {20, 21, 22};
const uint constant_values[3] = {30, 31, 32};

void table(uint a, uint b, uint c)
{
    if (LOCAL < 4)
        before[LOCAL] = after[LOCAL] = 5;
    group_values[LOCAL] = uint[](10, 11);
    barrier();
    emit(group_values[a][b] - 10);
    barrier();
    group_values[a][b] = 12;
    atomicMax(group_values[b][a], 12);
    barrier();
    emit(before[c % 4] + after[c % 4]);

    uint guard[2] = {6, 6}, values[4] = {40, 41, 42, 43};
    uvec3 vector = uvec3(50, 51, 52);
    emit(global_values[a] - 20);
    emit(constant_values[int(b)] - 30);
    emit(values[a] - 40);
    emit(vector[b] - 50);
    emit(uint(pushed[a]));
    guard[c % 2]++;
    values[b] = global_values[b] = vector[a] = 0;
    emit(guard[0] + guard[1] + values[0] + values[1] + values[2] + values[3]);
}
