#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shared_memory_block : require
// Shared blocks all begin at the same byte.
#include "table.glsl"

shared Words { uint words[4 * GROUP_SIZE + 4]; };
shared Quads { layout(offset = 16) uvec4 quads[GROUP_SIZE]; };

void table(uint a, uint b, uint c)
{
    quads[LOCAL] = uvec4(a, b, c, a + b);
    barrier();
    emit(words[4 * LOCAL + 7]);
}
