#version 460
#extension GL_GOOGLE_include_directive : require
#include "table.glsl"

void emit_all(vec2 v)
{
    emit_real(v.x);
    emit_real(v.y);
}

void emit_all(vec4 v)
{
    emit_all(v.xy);
    emit_all(v.zw);
}

void table(uint a, uint b, uint c)
{
    emit_all(unpackUnorm4x8(a));
    emit_all(unpackSnorm4x8(a));
    emit_all(unpackUnorm2x16(a));
    emit_all(unpackSnorm2x16(a));
    uint halves = a & 0xbfffbfffu | 0x04000400u; // neither subnormal nor infinite
    emit_all(unpackHalf2x16(halves));
    emit(packHalf2x16(unpackHalf2x16(halves).yx * 2.0));

    // Odd multiples of 1/128 between -2 and 2: some are clamped, and none is a tie.
    vec4 v = vec4(uvec4(c, c >> 8, c >> 16, c >> 24) & 255u) / 64.0 - (2.0 - 1.0 / 128.0);
    emit(packUnorm4x8(v));
    emit(packSnorm4x8(v));
    emit(packUnorm2x16(v.xy));
    emit(packSnorm2x16(v.xy));
}
