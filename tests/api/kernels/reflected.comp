#version 450
// No binding says how it is used: that has to be found in the code.
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
layout(binding = 0) buffer Read { uint read[]; };
layout(binding = 1) buffer Written { uint written[]; };
layout(binding = 2) buffer Unused { uint unused[]; };
layout(binding = 3) buffer Counted { uint counted; };
layout(binding = 5) buffer Measured { uint measured[]; };
layout(binding = 6) buffer UnusedLast { uint unused_last[]; };
layout(push_constant) uniform Push { uint first; vec4 aligned; uint last; };
shared uint staged[64];

void main()
{
    uint i = gl_LocalInvocationIndex;
    staged[i] = read[i] + first + uint(aligned.w) + last;
    barrier();
    written[i] = staged[63 - i] + atomicAdd(counted, 1) + measured.length();
}
