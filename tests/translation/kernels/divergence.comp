#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "table.glsl"

#define FUNCTION
#define PROBE(site) outputs[(site) * SAMPLES + SAMPLE] = subgroupAdd(inputs[2 * SAMPLES + SAMPLE])
#define ENTRY(name) void table(uint a, uint b, uint c)
#include "divergence.inc"
