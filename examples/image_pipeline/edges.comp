#version 450
// Sobel edges of RGBA bytes, as grey bytes. An invocation makes one word: four pixels of a row.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer Blurred { uint blurred[]; };
layout(binding = 1) writeonly buffer Edges { uint edges[]; };
layout(push_constant) uniform Size { ivec2 size; };

ivec4 pixel(int x, int y)
{
    ivec2 at = clamp(ivec2(x, y), ivec2(0), size - 1);
    return ivec4((uvec4(blurred[at.y * size.x + at.x]) >> uvec4(0, 8, 16, 24)) & 255u);
}

// Of the channel that changes most.
uint strength(int x, int y)
{
    ivec4 falling = pixel(x + 1, y + 1) - pixel(x - 1, y - 1);
    ivec4 rising = pixel(x + 1, y - 1) - pixel(x - 1, y + 1);
    ivec4 across = abs(falling + rising + 2 * (pixel(x + 1, y) - pixel(x - 1, y)));
    ivec4 down = abs(falling - rising + 2 * (pixel(x, y + 1) - pixel(x, y - 1)));
    // Within 7% of the vector's length. A square root would round differently on each device.
    ivec4 slope = max(across, down) + min(across, down) * 3 / 8;
    return uint(min(max(max(slope.r, slope.g), max(slope.b, slope.a)), 255));
}

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    int words_per_row = (size.x + 3) / 4;
    if (at.x >= words_per_row || at.y >= size.y)
        return;

    uint word = 0;
    for (int i = 0; i < 4; i++)
        word |= strength(4 * at.x + i, at.y) << (8 * i);
    edges[at.y * words_per_row + at.x] = word;
}
