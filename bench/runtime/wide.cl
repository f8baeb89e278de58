// wide.comp, by hand.
#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(n) global const uint *in##n,
#define ADD(n) + in##n[i]

kernel void wide(global uint *data, EACH(DECLARE) uint addend)
{
    const size_t i = get_global_id(0);
    data[i] = data[i] * 3 + addend EACH(ADD);
}
