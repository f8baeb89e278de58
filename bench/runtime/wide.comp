#version 450
// The tiny kernel with a factor of 3, which also adds a word of each of 15 more buffers.
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { uint data[]; };
#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(n) layout(binding = n) readonly buffer In##n { uint in##n[]; };
#define ADD(n) + in##n[i]
EACH(DECLARE)
layout(push_constant) uniform Push { uint addend; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data[i] = data[i] * 3 + addend EACH(ADD);
}
