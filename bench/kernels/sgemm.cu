// c = a * b, square and row-major. A block makes a tile of 128 by 128, and a thread four blocks of
// 4 by 4 that lie 64 apart. The next slices of a and b load while the present ones are multiplied.
constexpr unsigned DEPTH = 8;

static __device__ void add_scaled(float4 &sum, float scale, float4 v)
{
    sum = {sum.x + scale * v.x, sum.y + scale * v.y, sum.z + scale * v.z, sum.w + scale * v.w};
}

static __device__ float element(float4 v, unsigned i)
{
    return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
}

extern "C" __global__ void __launch_bounds__(256, 2)
    sgemm(float4 *__restrict__ c, const float4 *__restrict__ a, const float4 *__restrict__ b,
          unsigned side)
{
    // Transposed, with a spare vector against bank conflicts.
    __shared__ float4 a_slice[2][DEPTH][33];
    __shared__ float4 b_slice[2][DEPTH][32];
    const unsigned thread = threadIdx.x, x = thread % 16, y = thread / 16;
    const unsigned pitch = side / 4, a_row = thread / 2, a_depth = thread % 2 * 4;
    a += (blockIdx.y * 128 + a_row) * pitch + thread % 2;
    b += thread / 32 * pitch + blockIdx.x * 32 + thread % 32;

    float4 sums[8][2] = {};
    float4 a_next = *a, b_next = *b;
    for (unsigned done = 0, page = 0; done < side; done += DEPTH, page ^= 1) {
#pragma unroll
        for (unsigned k = 0; k < 4; k++)
            reinterpret_cast<float *>(a_slice[page][a_depth + k])[a_row] = element(a_next, k);
        b_slice[page][thread / 32][thread % 32] = b_next;
        __syncthreads();
        if (done + DEPTH < side) {
            a_next = *(a += DEPTH / 4);
            b_next = *(b += DEPTH * pitch);
        }
#pragma unroll
        for (unsigned k = 0; k < DEPTH; k++) {
            const float4 upper = a_slice[page][k][y], lower = a_slice[page][k][y + 16];
            const float4 left = b_slice[page][k][x], right = b_slice[page][k][x + 16];
#pragma unroll
            for (unsigned i = 0; i < 4; i++) {
                add_scaled(sums[i][0], element(upper, i), left);
                add_scaled(sums[i][1], element(upper, i), right);
                add_scaled(sums[i + 4][0], element(lower, i), left);
                add_scaled(sums[i + 4][1], element(lower, i), right);
            }
        }
    }

#pragma unroll
    for (unsigned i = 0; i < 8; i++) {
        const unsigned row = blockIdx.y * 128 + i / 4 * 64 + y * 4 + i % 4;
        c[row * pitch + blockIdx.x * 32 + x] = sums[i][0];
        c[row * pitch + blockIdx.x * 32 + x + 16] = sums[i][1];
    }
}
