#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define ELEMENT uint64_t
#include "table.glsl"

#define TO_INTEGERS(x)                                                                             \
    emit(uint64_t(uint8_t(x)));                                                                    \
    emit(uint64_t(int8_t(x)));                                                                     \
    emit(uint64_t(uint16_t(x)));                                                                   \
    emit(uint64_t(int16_t(x)));                                                                    \
    emit(uint64_t(uint(x)));                                                                       \
    emit(uint64_t(int(x)));                                                                        \
    emit(uint64_t(x));                                                                             \
    emit(uint64_t(int64_t(x)));

#define FROM(type, value)                                                                          \
    {                                                                                              \
        type x = type(value);                                                                      \
        TO_INTEGERS(x)                                                                             \
        emit(uint64_t(float16BitsToUint16(float16_t(x))));                                         \
        emit(uint64_t(floatBitsToUint(float(x))));                                                 \
        emit(doubleBitsToUint64(double(x)));                                                       \
    }

// `b` holds a double, and `c` a float and a half.
void table(uint64_t a, uint64_t b, uint64_t c)
{
    FROM(uint8_t, a)
    FROM(int8_t, a)
    FROM(uint16_t, a)
    FROM(int16_t, a)
    FROM(uint, a)
    FROM(int, a)
    FROM(uint64_t, a)
    FROM(int64_t, a)
    FROM(float16_t, uint16BitsToFloat16(uint16_t(c >> 32)))
    FROM(float, uintBitsToFloat(uint(c)))
    FROM(double, uint64BitsToDouble(b))

    // Bit casts between vectors and scalars put the first component lowest.
    emit(pack64(unpack32(a).yx));
    emit(pack64(unpack16(a).wxyz));
    emit(uint64_t(pack32(unpack8(uint(a)).yzwx)));
    emit(uint64_t(pack16(unpack8(uint16_t(a)).yx)));
    emit(pack64(u16vec4(i16vec4(i8vec4(unpack8(uint(a)))))));
    emit(pack64(unpackDouble2x32(uint64BitsToDouble(b)).yx));
    emit(doubleBitsToUint64(packDouble2x32(unpack32(b))));
    emit(uint64_t(packFloat2x16(unpackFloat2x16(uint(c >> 32)).yx)));
    emit(pack64(floatBitsToUint(vec2(unpack16(uint(a))))));
    emit(doubleBitsToUint64(double(int64_t(uint64BitsToDouble(b) * 0.5LF))));
}
