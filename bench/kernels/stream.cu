// result = a * x + y
struct Push {
    unsigned count;
    float a;
};

extern "C" __global__ void __launch_bounds__(256)
    stream(float4 *__restrict__ result, const float4 *__restrict__ x, const float4 *__restrict__ y,
           Push push)
{
    const unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i >= push.count)
        return;
    const float4 u = x[i], v = y[i];
    result[i] = {push.a * u.x + v.x, push.a * u.y + v.y, push.a * u.z + v.z, push.a * u.w + v.w};
}
