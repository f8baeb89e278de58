#version 450
#extension GL_EXT_control_flow_attributes : require
// Adds the count of each byte value to result, through one histogram per group.
layout(local_size_x = 256) in;
layout(binding = 0) buffer Result { uint result[]; };
layout(binding = 1) readonly buffer Values { uvec4 values[]; };
layout(push_constant) uniform Push { uint count; };

shared uint bins[256];

void count_bytes(uint word)
{
    [[unroll]] for (uint shift = 0; shift < 32; shift += 8)
        atomicAdd(bins[word >> shift & 255], 1);
}

void main()
{
    uint thread = gl_LocalInvocationID.x;
    bins[thread] = 0;
    barrier();
    for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * 256) {
        uvec4 v = values[i];
        count_bytes(v.x);
        count_bytes(v.y);
        count_bytes(v.z);
        count_bytes(v.w);
    }
    barrier();
    atomicAdd(result[thread], bins[thread]);
}
