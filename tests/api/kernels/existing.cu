// What existing CUDA code does that the conformance kernels do not.
#include <cuda_fp16.h>
#include <stdint.h>

// Has a mangled name, and scalars that need padding between them.
__global__ void combine(uint8_t tiny, uint32_t *to, uint64_t wide, uint16_t half_word, double real)
{
    to[threadIdx.x] = tiny + (uint32_t)(wide >> 32) + half_word + (uint32_t)real + threadIdx.x;
}

namespace shapes {
template <int Step> __global__ void ramp(uint32_t *to)
{
    to[threadIdx.x] = Step * threadIdx.x;
}
} // namespace shapes

extern "C" __global__ void halves(uint32_t *to)
{
    __half sum = __hadd(__float2half(1.5f), __uint2half_rn(threadIdx.x));
    to[threadIdx.x] = __half_as_ushort(sum);
}

// Reverses `count` words through shared memory.
extern "C" __global__ void reverse(uint32_t *words, uint32_t count)
{
    extern __shared__ uint32_t staged[];
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
        staged[i] = words[i];
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
        words[i] = staged[count - 1 - i];
}

// The table holds the address of the words to change.
extern "C" __global__ void follow(uint32_t *const *table)
{
    table[0][threadIdx.x] += threadIdx.x;
}
