#version 450
layout(local_size_x = 64) in;
layout(binding = 1) readonly buffer Left { uint left[]; };
layout(binding = 2) buffer Unused { uint unused[]; };
layout(binding = 4) writeonly buffer To { uint to[]; };
layout(binding = 7) readonly buffer Right { uint right[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    to[i] = left[i] - right[i];
}
