// Transposes a square matrix in tiles of 32 by 32.
extern "C" __global__ void __launch_bounds__(256)
    transpose(float *__restrict__ result, const float *__restrict__ matrix, unsigned side)
{
    __shared__ float tile[32][33]; // the spare column spreads a column over all banks
    const unsigned x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
#pragma unroll
    for (unsigned row = 0; row < 32; row += 8)
        tile[y + row][x] = matrix[(top + y + row) * side + left + x];
    __syncthreads();
#pragma unroll
    for (unsigned row = 0; row < 32; row += 8)
        result[(left + y + row) * side + top + x] = tile[x][y + row];
}
