#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Built for each WIDTH, with its SCALAR and VECTOR types.
#include "lanes.glsl"

#define ROW(kernel, reference, tolerance) emit(T(kernel));
#if WIDTH < 64
#define NARROW_ROW(kernel, reference, tolerance) emit(T(kernel));
#else
#define NARROW_ROW(kernel, reference, tolerance)
#endif

#define OPERANDS                                                                                   \
    T p = abs(a), u = a * T(0.25), whole;                                                          \
    I exponent;

#define T SCALAR
#define I int
#define COMPARE SCALAR_COMPARE
void scalar_rows(T a, T b, T c)
{
    OPERANDS
#include "reals.inc"
}

#undef T
#undef I
#undef COMPARE
#define T VECTOR
#define I ivec3
#define COMPARE VECTOR_COMPARE
void vector_rows(T a, T b, T c)
{
    OPERANDS
#include "reals.inc"
}
