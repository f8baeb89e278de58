#version 450
// Each input gives one decimal digit of the result.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Result { uint result[]; };
layout(binding = 1) readonly buffer Hundreds { uint hundreds[]; };
layout(binding = 2) readonly buffer Tens { uint tens[]; };
layout(binding = 3) readonly buffer Ones { uint ones[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    result[i] = 100 * hundreds[i] + 10 * tens[i] + ones[i];
}
