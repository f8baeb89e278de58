#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Running sums along each row. A group takes a row, 256 vectors at a time.
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Result { uvec4 result[]; };
layout(binding = 1) readonly buffer Values { uvec4 values[]; };
layout(push_constant) uniform Push { uint row_vectors; };

shared uint totals[256]; // enough for subgroups of any size

void main()
{
    uint position = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint first = gl_WorkGroupID.x * row_vectors + position;
    uint carry = 0;
    for (uint done = 0; done < row_vectors; done += 256) {
        uvec4 v = values[first + done];
        v.y += v.x;
        v.z += v.y;
        v.w += v.z;
        uint running = subgroupInclusiveAdd(v.w);
        if (gl_SubgroupInvocationID == gl_SubgroupSize - 1)
            totals[gl_SubgroupID] = running;
        barrier();

        uint before = carry + running - v.w;
        for (uint s = 0; s < gl_NumSubgroups; s++) {
            uint total = totals[s];
            before += s < gl_SubgroupID ? total : 0;
            carry += total;
        }
        result[first + done] = v + before;
        barrier();
    }
}
