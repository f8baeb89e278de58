#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Builds flow.inc or composites.inc, which are written in what GLSL and C have in common.
// Their C build is the reference.
#include "table.glsl"

#define FUNCTION
#define INOUT(type, name) inout type name
#define REFERENCE(x) x
#define AT(name) name
#define UNROLL [[unroll]]
#define DONT_UNROLL [[dont_unroll]]
#define EMIT(value) emit(value)
#define ENTRY(name) void table(uint a, uint b, uint c)

#ifdef FLOW
#include "flow.inc"
#else
#include "composites.inc"
#endif
