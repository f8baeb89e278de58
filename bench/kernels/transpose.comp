#version 450
#extension GL_EXT_control_flow_attributes : require
// Transposes a square matrix in tiles of 32 by 32.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer Matrix { float matrix[]; };
layout(push_constant) uniform Push { uint side; };

shared float tile[32][33]; // the spare column spreads a column over all banks

void main()
{
    uvec2 thread = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 32;
    [[unroll]] for (uint row = 0; row < 32; row += 8)
        tile[thread.y + row][thread.x] =
            matrix[(corner.y + thread.y + row) * side + corner.x + thread.x];
    barrier();
    [[unroll]] for (uint row = 0; row < 32; row += 8)
        result[(corner.x + thread.y + row) * side + corner.y + thread.x] =
            tile[thread.x][thread.y + row];
}
