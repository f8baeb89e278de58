#version 450
// One explicit step of the heat equation on a band of rows, which has a halo row on each side.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Next { float next[]; };
layout(binding = 1) readonly buffer Now { float now[]; };
layout(push_constant) uniform Push { uint width; };

void main()
{
    uint x = gl_GlobalInvocationID.x, i = (gl_GlobalInvocationID.y + 1) * width + x;
    if (x >= width)
        return;
    precise float around = (now[i - width] + now[i + width]) +
                           ((x > 0 ? now[i - 1] : 0) + (x + 1 < width ? now[i + 1] : 0));
    precise float value = now[i] + 0.2 * (around - 4 * now[i]);
    next[i] = value;
}
