#version 460
// Each invocation reads and writes at its own index, in bindings that are parts of larger buffers.
layout(local_size_x = 1) in;

struct Record {
    uint first;
    uint second[2];
};

layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) writeonly buffer Results { uint results[][6]; };
layout(binding = 2) readonly buffer Words { uint words[]; };
layout(binding = 2) readonly buffer Quads { uvec4 quads[]; };
layout(binding = 2) readonly buffer Records { uint head; Record records[]; };
layout(binding = 3) uniform Constants { uvec4 constants[64]; };
layout(binding = 4) writeonly buffer Stored { uint stored[]; };
layout(binding = 5) writeonly buffer StoredQuads { uvec4 stored_quads[]; };
layout(binding = 6) buffer Counters { uint counters[]; };

void main()
{
    uint at = gl_WorkGroupID.x, i = indices[at];
    results[at][0] = words[i];
    results[at][1] = words[int(i)];
    uvec4 quad = quads[i];
    results[at][2] = quad.x + quad.w;
    results[at][3] = records[i].second[1];
    results[at][4] = constants[i].y;
    results[at][5] = words.length();
    stored[i] = 1;
    stored_quads[i] = uvec4(1);
    atomicExchange(counters[i], 1);
}
