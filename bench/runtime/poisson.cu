// The stages of examples/poisson/poisson.comp, by hand.
#define GROUP_SIZE 256

struct Sums { float r_squared, alpha, beta, unused, partial[1]; };
struct Push { unsigned side, group_count; };

#define STAGE(name)                                                                                \
    extern "C" __global__ void __launch_bounds__(GROUP_SIZE)                                       \
        name(float *__restrict__ x, float *__restrict__ r, float *__restrict__ p,                  \
             float *__restrict__ q, Sums *__restrict__ sums, Push push)

// Thread 0 gets the block's total.
__device__ float block_sum(float value)
{
    __shared__ float subtotals[GROUP_SIZE / 32];
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    if (threadIdx.x % 32 == 0)
        subtotals[threadIdx.x / 32] = value;
    __syncthreads();
    float total = 0;
    if (threadIdx.x == 0)
        for (int i = 0; i < GROUP_SIZE / 32; i++)
            total += subtotals[i];
    return total;
}

__device__ void store_partial(Sums *sums, float term)
{
    float total = block_sum(term);
    if (threadIdx.x == 0)
        sums->partial[blockIdx.x] = total;
}

__device__ float sum_partials(const Sums *sums, unsigned count)
{
    float term = 0;
    for (unsigned i = threadIdx.x; i < count; i += GROUP_SIZE)
        term += sums->partial[i];
    return block_sum(term);
}

STAGE(apply)
{
    unsigned i = blockIdx.x * GROUP_SIZE + threadIdx.x, side = push.side, column = i % side;
    float term = 0;
    if (i < side * side) {
        q[i] = 4 * p[i] - (column > 0 ? p[i - 1] : 0) - (column + 1 < side ? p[i + 1] : 0) -
               (i >= side ? p[i - side] : 0) - (i + side < side * side ? p[i + side] : 0);
        term = p[i] * q[i];
    }
    store_partial(sums, term);
}

STAGE(find_alpha)
{
    float total = sum_partials(sums, push.group_count);
    if (threadIdx.x == 0)
        sums->alpha = total > 0 ? sums->r_squared / total : 0;
}

STAGE(advance)
{
    unsigned i = blockIdx.x * GROUP_SIZE + threadIdx.x;
    float term = 0;
    if (i < push.side * push.side) {
        x[i] += sums->alpha * p[i];
        r[i] -= sums->alpha * q[i];
        term = r[i] * r[i];
    }
    store_partial(sums, term);
}

STAGE(find_beta)
{
    float total = sum_partials(sums, push.group_count);
    if (threadIdx.x == 0) {
        sums->beta = total > 0 ? total / sums->r_squared : 0;
        sums->r_squared = total;
    }
}

STAGE(turn)
{
    unsigned i = blockIdx.x * GROUP_SIZE + threadIdx.x;
    if (i < push.side * push.side)
        p[i] = r[i] + sums->beta * p[i];
}
