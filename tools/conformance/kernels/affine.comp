#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer To { uint to[]; };
layout(binding = 1) readonly buffer From { uint from[]; };
layout(push_constant) uniform Push { uint count, scale, bias; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        to[i] = from[i] * scale + bias;
}
