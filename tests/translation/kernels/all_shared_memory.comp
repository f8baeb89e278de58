#version 460
#extension GL_GOOGLE_include_directive : require
#include "table.glsl"

layout(constant_id = 0) const uint WORDS = 1024;
shared uint words[WORDS];

void table(uint a, uint b, uint c)
{
    for (uint i = LOCAL; i < WORDS; i += GROUP_SIZE)
        words[i] = i * 7 + gl_WorkGroupID.x;
    barrier();
    emit(words[c % WORDS]);
    emit(words[WORDS - 1]);
}
