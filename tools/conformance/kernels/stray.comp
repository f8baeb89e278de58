#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(binding = 2) writeonly buffer Seen { uint seen[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    seen[i] = source[i];
    target[i] = i;
}
