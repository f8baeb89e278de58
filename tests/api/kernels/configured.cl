// Valid as CUDA C and as OpenCL C. BIAS is defined by the caller, and SCALE by the header.
#include "scale.h"

#ifdef __CUDACC__
extern "C" __global__ void configured(unsigned *to)
#else
__kernel void configured(__global unsigned *to)
#endif
{
    to[0] = 10 * SCALE + BIAS;
}
