#version 450
// result = a * x + y
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Result { vec4 result[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) readonly buffer Y { vec4 y[]; };
layout(push_constant) uniform Push { uint count; float a; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        result[i] = a * x[i] + y[i];
}
