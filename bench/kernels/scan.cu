// Running sums along each row. A block takes a row, 256 vectors at a time.
extern "C" __global__ void __launch_bounds__(256)
    scan(uint4 *__restrict__ result, const uint4 *__restrict__ values, unsigned row_vectors)
{
    __shared__ unsigned totals[8];
    const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const unsigned first = blockIdx.x * row_vectors + threadIdx.x;
    unsigned carry = 0;
    for (unsigned done = 0; done < row_vectors; done += 256) {
        uint4 v = values[first + done];
        v.y += v.x;
        v.z += v.y;
        v.w += v.z;
        unsigned running = v.w;
        for (unsigned distance = 1; distance < 32; distance *= 2) {
            const unsigned lower = __shfl_up_sync(~0u, running, distance);
            running += lane >= distance ? lower : 0;
        }
        if (lane == 31)
            totals[warp] = running;
        __syncthreads();

        unsigned before = carry + running - v.w;
        for (unsigned w = 0; w < 8; w++) {
            before += w < warp ? totals[w] : 0;
            carry += totals[w];
        }
        result[first + done] = {v.x + before, v.y + before, v.z + before, v.w + before};
        __syncthreads();
    }
}
