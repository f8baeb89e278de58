// What existing OpenCL code does that the conformance kernels do not.

// Has scalars that need padding between them.
__kernel void combine(uchar tiny, __global uint *to, ulong wide, ushort half_word, ulong bits)
{
    uint real = bits == 0x4059000000000000 ? 100 : 0; // the double 100, without needing f64
    to[get_global_id(0)] = tiny + (uint)(wide >> 32) + half_word + real + get_global_id(0);
}

// Reverses `count` words through local memory.
__kernel void reverse(__global uint *words, uint count, __local uint *staged)
{
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        staged[i] = words[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        words[i] = staged[count - 1 - i];
}
