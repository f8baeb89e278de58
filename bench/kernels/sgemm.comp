#version 450
#extension GL_EXT_control_flow_attributes : require
// c = a * b, square and row-major. A group makes a tile of 128 by 128, and a thread four blocks of
// 4 by 4 that lie 64 apart. The next slices of a and b load while the present ones are multiplied.
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer C { vec4 c[]; };
layout(binding = 1) readonly buffer A { vec4 a[]; };
layout(binding = 2) readonly buffer B { vec4 b[]; };
layout(push_constant) uniform Push { uint side; };

const uint DEPTH = 8;

shared vec4 a_slice[2][DEPTH][33]; // transposed, with a spare vector against bank conflicts
shared vec4 b_slice[2][DEPTH][32];

void main()
{
    uint thread = gl_LocalInvocationID.x, x = thread % 16, y = thread / 16;
    uint pitch = side / 4, a_row = thread / 2, a_depth = thread % 2 * 4;
    uint a_index = (gl_WorkGroupID.y * 128 + a_row) * pitch + thread % 2;
    uint b_index = thread / 32 * pitch + gl_WorkGroupID.x * 32 + thread % 32;

    vec4 sums[8][2];
    [[unroll]] for (uint i = 0; i < 8; i++)
        sums[i][0] = sums[i][1] = vec4(0);

    vec4 a_next = a[a_index], b_next = b[b_index];
    for (uint done = 0, page = 0; done < side; done += DEPTH, page ^= 1) {
        [[unroll]] for (uint k = 0; k < 4; k++)
            a_slice[page][a_depth + k][a_row / 4][a_row % 4] = a_next[k];
        b_slice[page][thread / 32][thread % 32] = b_next;
        barrier();
        if (done + DEPTH < side) {
            a_index += DEPTH / 4;
            b_index += DEPTH * pitch;
            a_next = a[a_index];
            b_next = b[b_index];
        }
        [[unroll]] for (uint k = 0; k < DEPTH; k++) {
            vec4 upper = a_slice[page][k][y], lower = a_slice[page][k][y + 16];
            vec4 left = b_slice[page][k][x], right = b_slice[page][k][x + 16];
            [[unroll]] for (uint i = 0; i < 4; i++) {
                sums[i][0] += upper[i] * left;
                sums[i][1] += upper[i] * right;
                sums[i + 4][0] += lower[i] * left;
                sums[i + 4][1] += lower[i] * right;
            }
        }
    }

    [[unroll]] for (uint i = 0; i < 8; i++) {
        uint row = gl_WorkGroupID.y * 128 + i / 4 * 64 + y * 4 + i % 4;
        c[row * pitch + gl_WorkGroupID.x * 32 + x] = sums[i][0];
        c[row * pitch + gl_WorkGroupID.x * 32 + x + 16] = sums[i][1];
    }
}
