#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer To { uint to[]; };
#define INPUT(n) layout(binding = n) readonly buffer From##n { uint from##n[]; }
INPUT(1); INPUT(2); INPUT(3); INPUT(4); INPUT(5); INPUT(6);
INPUT(7); INPUT(8); INPUT(9); INPUT(10); INPUT(11);

void main()
{
    uint i = gl_GlobalInvocationID.x;
    to[i] = from1[i] + 2 * from2[i] + 3 * from3[i] + 4 * from4[i] + 5 * from5[i] + 6 * from6[i] +
            7 * from7[i] + 8 * from8[i] + 9 * from9[i] + 10 * from10[i] + 11 * from11[i];
}
