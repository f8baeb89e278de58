#version 450
#extension GL_EXT_control_flow_attributes : require
// Each body's acceleration by all the others. A body is a position and a signed charge.
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Result { vec4 result[]; };
layout(binding = 1) readonly buffer Bodies { vec4 bodies[]; };
layout(push_constant) uniform Push { uint count; float softening; };

shared vec4 tile[256];

void main()
{
    vec3 own = bodies[gl_GlobalInvocationID.x].xyz, sum = vec3(0);
    for (uint first = 0; first < count; first += 256) {
        tile[gl_LocalInvocationID.x] = bodies[first + gl_LocalInvocationID.x];
        barrier();
        for (uint run = 0; run < 256; run += 16) {
            [[unroll]] for (uint i = 0; i < 16; i++) {
                vec4 other = tile[run + i];
                vec3 d = other.xyz - own;
                float inverse = inversesqrt(softening + d.x * d.x + d.y * d.y + d.z * d.z);
                sum += d * (other.w * inverse * inverse * inverse);
            }
        }
        barrier();
    }
    result[gl_GlobalInvocationID.x] = vec4(sum, 0);
}
