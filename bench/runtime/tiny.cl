// tiny.comp, with an entry point for each factor.
#define TINY(factor)                                                                               \
    kernel void tiny_##factor(global uint *data, uint addend)                                      \
    {                                                                                              \
        const size_t i = get_global_id(0);                                                         \
        data[i] = data[i] * factor + addend;                                                       \
    }

// clang-format off
TINY(3) TINY(5) TINY(7) TINY(9) TINY(11) TINY(13) TINY(15) TINY(17)
TINY(19) TINY(21) TINY(23) TINY(25) TINY(27) TINY(29) TINY(31) TINY(33)
