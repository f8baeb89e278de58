#version 460
#extension GL_GOOGLE_include_directive : require
#include "table.glsl"

// Each result changes if operations are fused or reassociated.
void table(uint a, uint b, uint c)
{
    float x = uintBitsToFloat(a), y = uintBitsToFloat(b), z = uintBitsToFloat(c);
    precise float unfused = x * y + z;
    precise float sum = x + y * 1024.0;
    precise float lost = x - (sum - y * 1024.0);
    precise vec2 difference = vec2(x, y) * z - vec2(y, z) * x;
    emit_real(unfused);
    emit_real(lost);
    emit_real(difference.x);
    emit_real(difference.y);
}
