#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "table.glsl"

layout(constant_id = 0) const uint A = 5;
layout(constant_id = 1) const int S = -3;
layout(constant_id = 7) const bool YES = true;
layout(constant_id = 8) const bool NO = false;
layout(constant_id = 9) const float F = 0.5;
layout(constant_id = 10) const int8_t BYTE = int8_t(-2);
layout(constant_id = 11) const uint16_t SHORT = 3us;
layout(constant_id = 12) const int64_t LONG = -4l;
layout(constant_id = 1000) const double D = 0.25LF;

const uvec3 V = uvec3(A, 2, S);
const uint LENGTH = A * 2 + 1;
shared uint group_values[LENGTH * GROUP_SIZE];

void table(uint a, uint b, uint c)
{
    uint values[LENGTH];
    for (uint i = 0; i < LENGTH; i++)
        group_values[LOCAL * LENGTH + i] = values[i] = a + i;
    barrier();
#include "constants.inc"
}
