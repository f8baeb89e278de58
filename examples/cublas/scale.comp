#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Push { float factor, addend; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    values[i] = values[i] * factor + addend;
}
