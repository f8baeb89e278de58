#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Built for each WIDTH. Entries are small whole numbers, so sums of products are exact.
#include "table.glsl"

#if WIDTH == 16
#define TYPE(name) f16##name
#elif WIDTH == 32
#define TYPE(name) f32##name
#else
#define TYPE(name) f64##name
#endif

#define EMIT_VECTOR(type, value)                                                                   \
    {                                                                                              \
        TYPE(type) result = value;                                                                 \
        for (int i = 0; i < result.length(); i++)                                                  \
            emit_real(float(result[i]));                                                           \
    }

#define EMIT_MATRIX(type, value)                                                                   \
    {                                                                                              \
        TYPE(type) result = value;                                                                 \
        for (int i = 0; i < result.length(); i++)                                                  \
            for (int j = 0; j < result[0].length(); j++)                                           \
                emit_real(float(result[i][j]));                                                    \
    }

TYPE(mat4) matrix_from(uint bits)
{
    TYPE(mat4) m;
    for (int i = 0; i < 16; i++)
        m[i / 4][i % 4] = SCALAR(int(bits >> 2 * i & 3u) - 1 + (i % 5 == 0 ? 4 : 0));
    return m;
}

void table(uint a, uint b, uint c)
{
    TYPE(mat4) m = matrix_from(a), n = matrix_from(c);
    TYPE(mat3) m3 = TYPE(mat3)(m);
    TYPE(mat2) m2 = TYPE(mat2)(m);
    TYPE(vec3) x = m[0].xyz, y = n[1].xyz;

    EMIT_MATRIX(mat4, m * n)
    EMIT_MATRIX(mat4x3, TYPE(mat2x3)(m) * TYPE(mat4x2)(n))
    EMIT_VECTOR(vec2, TYPE(mat3x2)(m) * n[0].xyz)
    EMIT_VECTOR(vec3, n[0].xy * TYPE(mat3x2)(m))
    EMIT_MATRIX(mat2x4, transpose(TYPE(mat4x2)(m)))
    EMIT_MATRIX(mat2x3, outerProduct(x, y.xy))
    EMIT_MATRIX(mat2, m2 * y.x - matrixCompMult(m2, TYPE(mat2)(n)))

    emit_real(float(determinant(m2)));
    emit_real(float(determinant(m3)));
    emit_real(float(determinant(m)));
    EMIT_MATRIX(mat2, inverse(m2))
    EMIT_MATRIX(mat3, inverse(m3))
    EMIT_MATRIX(mat4, inverse(m))

    emit_real(float(dot(x, y)));
    emit_real(float(length(x)));
    emit_real(float(distance(x, y)));
    emit_real(float(length(x.y)));
    emit_real(float(normalize(-x.x)));
    EMIT_VECTOR(vec3, cross(x, y))
    EMIT_VECTOR(vec3, normalize(x))
    EMIT_VECTOR(vec3, faceforward(m[2].xyz, x, y))
    EMIT_VECTOR(vec3, reflect(x, y))
    EMIT_VECTOR(vec3, refract(x * SCALAR(0.125), TYPE(vec3)(0, 1, 0), SCALAR(0.5)))
    EMIT_VECTOR(vec3, refract(x * SCALAR(0.125), TYPE(vec3)(0, 1, 0), SCALAR(2)))
}
