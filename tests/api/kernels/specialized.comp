#version 450
layout(local_size_x = 2, local_size_x_id = 0) in;
layout(constant_id = 1) const int offset = 1;
layout(constant_id = 2) const float factor = 1.0;
layout(constant_id = 7) const bool reversed = false;
layout(binding = 0) writeonly buffer To { int to[]; };
shared int staged[gl_WorkGroupSize.x * 2];

void main()
{
    uint i = gl_LocalInvocationID.x;
    staged[2 * i] = int(factor * float(i)) + offset;
    barrier();
    to[i] = staged[2 * (reversed ? gl_WorkGroupSize.x - 1 - i : i)];
}
