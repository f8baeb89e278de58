#version 450
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0) buffer Cells { uint cells[]; };

void main()
{
    uvec3 at = gl_GlobalInvocationID;
    uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize;
    cells[(at.z * size.y + at.y) * size.x + at.x] += 1 + at.x + 1000 * at.y + 1000000 * at.z;
}
