#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Weights { uvec4 weights[]; };
layout(binding = 1) buffer Values { uvec4 values[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    values[i] *= weights[i];
}
