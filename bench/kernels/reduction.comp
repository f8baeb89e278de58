#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The dot product of each row of x with the same row of y. A group takes a row, whose length is a
// multiple of 512 vectors.
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Result { float result[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) readonly buffer Y { vec4 y[]; };
layout(push_constant) uniform Push { uint row_vectors; };

shared float partial[256]; // enough for subgroups of any size

void main()
{
    uint first = gl_WorkGroupID.x * row_vectors + gl_LocalInvocationID.x;
    float sum = 0;
    for (uint i = first; i < first + row_vectors; i += 512)
        sum += dot(x[i], y[i]) + dot(x[i + 256], y[i + 256]);

    sum = subgroupAdd(sum);
    if (subgroupElect())
        partial[gl_SubgroupID] = sum;
    barrier();
    if (gl_LocalInvocationID.x == 0) {
        float total = 0;
        for (uint s = 0; s < gl_NumSubgroups; s++)
            total += partial[s];
        result[gl_WorkGroupID.x] = total;
    }
}
