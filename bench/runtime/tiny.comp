#version 450
// The factor makes the result depend on the order of dispatches, and on which variant ran.
layout(local_size_x = 256) in;
layout(constant_id = 0) const uint FACTOR = 1;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint addend; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data[i] = data[i] * FACTOR + addend;
}
