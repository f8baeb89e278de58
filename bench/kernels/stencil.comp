#version 450
#extension GL_EXT_control_flow_attributes : require
// One step of five-point diffusion on a square grid whose edges repeat. A thread takes 8 rows.
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer Grid { float grid[]; };
layout(push_constant) uniform Push { uint side; };

const uint ROWS = 8;

void main()
{
    uint x = gl_GlobalInvocationID.x, top = gl_WorkGroupID.y * ROWS;
    uint left = max(x, 1) - 1, right = min(x + 1, side - 1);

    float column[ROWS + 2], beside[ROWS];
    [[unroll]] for (uint i = 0; i < ROWS + 2; i++)
        column[i] = grid[(clamp(top + i, 1, side) - 1) * side + x];
    [[unroll]] for (uint i = 0; i < ROWS; i++)
        beside[i] = grid[(top + i) * side + left] + grid[(top + i) * side + right];
    [[unroll]] for (uint i = 0; i < ROWS; i++)
        result[(top + i) * side + x] =
            0.5 * column[i + 1] + 0.125 * (column[i] + column[i + 2] + beside[i]);
}
