// One step of five-point diffusion on a square grid whose edges repeat. A thread takes 8 rows.
constexpr unsigned ROWS = 8;

extern "C" __global__ void __launch_bounds__(256)
    stencil(float *__restrict__ result, const float *__restrict__ grid, unsigned side)
{
    const unsigned x = blockIdx.x * 256 + threadIdx.x, top = blockIdx.y * ROWS;
    const unsigned left = max(x, 1u) - 1, right = min(x + 1, side - 1);

    float column[ROWS + 2], beside[ROWS];
#pragma unroll
    for (unsigned i = 0; i < ROWS + 2; i++)
        column[i] = grid[(min(max(top + i, 1u), side) - 1) * side + x];
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++)
        beside[i] = grid[(top + i) * side + left] + grid[(top + i) * side + right];
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++)
        result[(top + i) * side + x] =
            0.5f * column[i + 1] + 0.125f * (column[i] + column[i + 2] + beside[i]);
}
