#version 460
// The group size is specialized, but for z. SPIR-V 1.6 says so with LocalSizeId.
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z = 2) in;

layout(binding = 0) buffer Records { uvec4 records[][5]; };
layout(binding = 1) uniform Settings { uint salt; };

void main()
{
    uvec3 grid = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
    uint index = (at.z * grid.y + at.y) * grid.x + at.x;
    records[index][0] = uvec4(at, salt);
    records[index][1] = uvec4(gl_LocalInvocationID, gl_LocalInvocationIndex);
    records[index][2] = uvec4(gl_WorkGroupID, records.length());
    records[index][3] = uvec4(gl_NumWorkGroups, 0);
    records[index][4] = uvec4(gl_WorkGroupSize, 0);
}
