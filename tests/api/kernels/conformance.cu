// The conformance kernels, as someone would have written them for CUDA.
typedef unsigned int word;

struct words {
    word values[32];
};

extern "C" __global__ void affine(word *to, const word *from, word count, word scale, word bias)
{
    word i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = from[i] * scale + bias;
}

extern "C" __global__ void echo(word *to, words given)
{
    to[threadIdx.x] = given.values[threadIdx.x];
}

extern "C" __global__ void locate(word *cells)
{
    word x = blockIdx.x * blockDim.x + threadIdx.x;
    word y = blockIdx.y * blockDim.y + threadIdx.y;
    word z = blockIdx.z * blockDim.z + threadIdx.z;
    word width = gridDim.x * blockDim.x, height = gridDim.y * blockDim.y;
    cells[(z * height + y) * width + x] += 1 + x + 1000 * y + 1000000 * z;
}

extern "C" __global__ void weigh(word *to, const word *a, const word *b, const word *c,
                                 const word *d, const word *e, const word *f, const word *g,
                                 const word *h, const word *j, const word *k, const word *l)
{
    word i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = a[i] + 2 * b[i] + 3 * c[i] + 4 * d[i] + 5 * e[i] + 6 * f[i] + 7 * g[i] + 8 * h[i] +
            9 * j[i] + 10 * k[i] + 11 * l[i];
}
