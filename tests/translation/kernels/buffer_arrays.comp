#version 460
// Arrays of buffers, other sets, and the lengths of run-time arrays.
layout(local_size_x = 1) in;

layout(set = 0, binding = 5) buffer Results { uint results[]; };
layout(set = 2, binding = 0) buffer List { uint head; uvec3 items[]; } lists[3];
layout(set = 1, binding = 9) uniform Setting { uint value; } settings[2];

void main()
{
    uint i = gl_WorkGroupID.x;
    results[4 * i] = lists[i].items.length();
    results[4 * i + 1] = lists[i].head + settings[i % 2].value;
    results[4 * i + 2] = atomicAdd(lists[i].items[0].y, 1000);
    results[4 * i + 3] = lists[2].head + results.length();
}
