// The dot product of each row of x with the same row of y. A block takes a row, whose length is a
// multiple of 512 vectors.
static __device__ float dot(float4 a, float4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

extern "C" __global__ void __launch_bounds__(256)
    reduction(float *__restrict__ result, const float4 *__restrict__ x,
              const float4 *__restrict__ y, unsigned row_vectors)
{
    __shared__ float partial[8];
    const unsigned first = blockIdx.x * row_vectors + threadIdx.x;
    float sum = 0;
    for (unsigned i = first; i < first + row_vectors; i += 512)
        sum += dot(x[i], y[i]) + dot(x[i + 256], y[i + 256]);

    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        float total = 0;
        for (int warp = 0; warp < 8; warp++)
            total += partial[warp];
        result[blockIdx.x] = total;
    }
}
