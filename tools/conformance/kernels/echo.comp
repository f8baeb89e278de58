#version 450
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer To { uint to[]; };
layout(push_constant) uniform Push { uint words[32]; };

void main()
{
    to[gl_LocalInvocationID.x] = words[gl_LocalInvocationID.x];
}
