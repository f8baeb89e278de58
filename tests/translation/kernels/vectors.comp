#version 460
#extension GL_GOOGLE_include_directive : require
#include "table.glsl"

uint primes[4] = {2, 3, 5, 7};

uvec4 with(uvec4 v, uint index, uint value)
{
    v[index] = value;
    return v;
}

void table(uint a, uint b, uint c)
{
    uvec4 v = uvec4(uvec2(a, b), c, 9), w = v;
    w.wy = v.xz;
    bvec4 less = lessThan(v, w.yzwx);
    primes[a % 4] += b;
#include "vectors.inc"
}
