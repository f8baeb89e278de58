#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_null_initializer : require
// Shared memory starts as zero in every group, whatever the one before left there.
#include "table.glsl"

struct Counts {
    uint total;
    vec3 padded[2];
};

shared uint zeroed[1000] = {};
shared Counts counts = {};

void table(uint a, uint b, uint c)
{
    uint sum = counts.total + floatBitsToUint(counts.padded[1].z);
    for (uint i = LOCAL; i < 1000; i += GROUP_SIZE)
        sum |= zeroed[999 - i];
    barrier();
    for (uint i = LOCAL; i < 1000; i += GROUP_SIZE)
        zeroed[i] = a;
    atomicAdd(counts.total, 1);
    counts.padded[1].z = 1.0;
    barrier();
    emit(sum + counts.total);
    emit(zeroed[LOCAL + 2 * GROUP_SIZE]);
}
