#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Built for each WIDTH, with its SCALAR, VECTOR, SIGNED_SCALAR and SIGNED_VECTOR types.
#include "lanes.glsl"

#define ROW(kernel, reference) emit(U(kernel));
#if WIDTH == 32
#define ROW32(kernel, reference) emit(U(kernel));
#else
#define ROW32(kernel, reference)
#endif

// `d` ends in binary 01, so it is neither 0 nor -1.
#define OPERANDS                                                                                   \
    U d = (b | U(1)) & ~U(2), n = b % U(WIDTH), high, low;                                         \
    S sa = S(a), sb = S(b), sc = S(c), sd = S(d), signed_high, signed_low;                         \
    int offset = int(inputs[0]) + 5, count = int(inputs[1]) + 10;

#define U SCALAR
#define S SIGNED_SCALAR
#define COMPARE SCALAR_COMPARE
void scalar_rows(U a, U b, U c)
{
    OPERANDS
#include "integers.inc"
}

#undef U
#undef S
#undef COMPARE
#define U VECTOR
#define S SIGNED_VECTOR
#define COMPARE VECTOR_COMPARE
void vector_rows(U a, U b, U c)
{
    OPERANDS
#include "integers.inc"
}
