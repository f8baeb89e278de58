// wide.comp, by hand.
#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(n) const unsigned *in##n,
#define ADD(n) + in##n[i]

extern "C" __global__ void wide(unsigned *data, EACH(DECLARE) unsigned addend)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = data[i] * 3 + addend EACH(ADD);
}
