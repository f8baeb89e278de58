// Adds the count of each byte value to result, through one histogram per block.
static __device__ void count_bytes(unsigned *bins, unsigned word)
{
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8)
        atomicAdd(&bins[word >> shift & 255], 1);
}

extern "C" __global__ void __launch_bounds__(256)
    histogram(unsigned *__restrict__ result, const uint4 *__restrict__ values, unsigned count)
{
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256) {
        const uint4 v = values[i];
        count_bytes(bins, v.x);
        count_bytes(bins, v.y);
        count_bytes(bins, v.z);
        count_bytes(bins, v.w);
    }
    __syncthreads();
    atomicAdd(&result[threadIdx.x], bins[threadIdx.x]);
}
