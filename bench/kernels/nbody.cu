// Each body's acceleration by all the others. A body is a position and a signed charge.
struct Push {
    unsigned count;
    float softening;
};

extern "C" __global__ void __launch_bounds__(256)
    nbody(float4 *__restrict__ result, const float4 *__restrict__ bodies, Push push)
{
    __shared__ float4 tile[256];
    const unsigned index = blockIdx.x * 256 + threadIdx.x;
    const float4 own = bodies[index];
    float4 sum = {};
    for (unsigned first = 0; first < push.count; first += 256) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 16
        for (unsigned i = 0; i < 256; i++) {
            const float4 other = tile[i];
            const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            const float inverse = rsqrtf(push.softening + dx * dx + dy * dy + dz * dz);
            const float scale = other.w * inverse * inverse * inverse;
            sum.x += dx * scale;
            sum.y += dy * scale;
            sum.z += dz * scale;
        }
        __syncthreads();
    }
    result[index] = sum;
}
