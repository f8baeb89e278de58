// tiny.comp, with an entry point for each factor.
#define TINY(factor)                                                                               \
    extern "C" __global__ void tiny_##factor(unsigned *data, unsigned addend)                      \
    {                                                                                              \
        const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;                                  \
        data[i] = data[i] * factor + addend;                                                       \
    }

// clang-format off
TINY(3) TINY(5) TINY(7) TINY(9) TINY(11) TINY(13) TINY(15) TINY(17)
TINY(19) TINY(21) TINY(23) TINY(25) TINY(27) TINY(29) TINY(31) TINY(33)
