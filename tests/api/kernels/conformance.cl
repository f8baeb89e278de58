// The conformance kernels, as someone would have written them for OpenCL.
#define INPUT __global const uint *

typedef struct {
    uint values[32];
} words;

__kernel void affine(__global uint *to, INPUT from, uint count, uint scale, uint bias)
{
    size_t i = get_global_id(0);
    if (i < count)
        to[i] = from[i] * scale + bias;
}

__kernel void echo(__global uint *to, words given)
{
    to[get_global_id(0)] = given.values[get_global_id(0)];
}

__kernel void locate(__global uint *cells)
{
    uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    cells[(z * get_global_size(1) + y) * get_global_size(0) + x] += 1 + x + 1000 * y + 1000000 * z;
}

__kernel void weigh(__global uint *to, INPUT a, INPUT b, INPUT c, INPUT d, INPUT e, INPUT f,
                    INPUT g, INPUT h, INPUT j, INPUT k, INPUT l)
{
    size_t i = get_global_id(0);
    to[i] = a[i] + 2 * b[i] + 3 * c[i] + 4 * d[i] + 5 * e[i] + 6 * f[i] + 7 * g[i] + 8 * h[i] +
            9 * j[i] + 10 * k[i] + 11 * l[i];
}
