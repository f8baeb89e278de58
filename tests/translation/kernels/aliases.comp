#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
// One binding seen through many types. Each sample has 48 bytes of it.
#include "table.glsl"

#define VIEW(type, name) layout(binding = 2, scalar) coherent buffer name##_block { type name[]; };
VIEW(uint8_t, bytes)
VIEW(i8vec3, byte_triples)
VIEW(int16_t, shorts)
VIEW(f16vec2, half_pairs)
VIEW(uint, words)
VIEW(float, floats)
VIEW(uvec4, quads)
VIEW(uint64_t, longs)

// 6 bytes, like a block of quantized weights.
struct Packed {
    uint16_t scale;
    u8vec3 weights;
};
VIEW(Packed, packs)

layout(push_constant) uniform Push {
    layout(offset = 10) uint16_t pushed_short;
    layout(offset = 15) uint8_t pushed_byte;
    layout(offset = 24) uint64_t pushed_long;
    layout(offset = 32) mat2 pushed_matrix;
    layout(offset = 64) float pushed_floats[16];
};

#define ORDER memoryBarrierBuffer();

void table(uint a, uint b, uint c)
{
    uint byte = SAMPLE * 48, word = byte / 4;
    quads[byte / 16] = uvec4(a, b, c, 0xc0003c00u);
    ORDER
    emit(uint(bytes[byte + c % 12]));
    emit(uint(int(shorts[byte / 2 + 3])));
    emit(uint(int(byte_triples[byte / 3 + 1].z)));
    emit_real(float(half_pairs[word + 3].y));
    emit(uint(longs[byte / 8] >> 24));
    Packed pack = packs[byte / 6 + 1];
    emit(uint(pack.scale) + uint(pack.weights.z));
    ORDER
    bytes[byte + 1] = uint8_t(c);
    byte_triples[byte / 3 + 2] = i8vec3(1, 2, 3);
    floats[word + 3] = 1.0;
    ORDER
    for (uint i = 0; i < 4; i++)
        emit(words[word + i]);

    // Neighbouring invocations write the bytes of one word.
    bytes[SAMPLES * 48 + SAMPLE] = uint8_t(a);
    ORDER
    barrier();
    emit(words[(SAMPLES * 48 + SAMPLE) / 4]);

    emit(uint(pushed_short));
    emit(uint(pushed_byte));
    emit(uint(pushed_long >> 32));
    emit_real(pushed_matrix[1][0]);
    emit_real(pushed_floats[gl_WorkGroupID.x]);
}
