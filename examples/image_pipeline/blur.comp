#version 450
// A 5x5 binomial blur of RGBA bytes. Integers make the result the same on every device.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer Picture { uint picture[]; };
layout(binding = 1) writeonly buffer Blurred { uint blurred[]; };
layout(push_constant) uniform Size { ivec2 size; };

const uvec4 SHIFTS = uvec4(0, 8, 16, 24);
const uint WEIGHTS[5] = uint[](1, 4, 6, 4, 1);

// Premultiplied, so that the colour of a transparent pixel makes no edge.
uvec4 pixel(ivec2 at)
{
    at = clamp(at, ivec2(0), size - 1);
    uvec4 rgba = (uvec4(picture[at.y * size.x + at.x]) >> SHIFTS) & 255u;
    return uvec4((rgba.rgb * rgba.a + 127u) / 255u, rgba.a);
}

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (at.x >= size.x || at.y >= size.y)
        return;

    uvec4 sum = uvec4(128);
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++)
            sum += WEIGHTS[y] * WEIGHTS[x] * pixel(at + ivec2(x - 2, y - 2));
    uvec4 bytes = (sum >> 8) << SHIFTS;
    blurred[at.y * size.x + at.x] = bytes.r | bytes.g | bytes.b | bytes.a;
}
