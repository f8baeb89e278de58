// Control flow, in both GLSL and C.

FUNCTION uint branches(uint a, uint b)
{
    uint x = 1u;
    if (a < b) {
        x = a * 3u;
        if ((a & 1u) != 0u)
            return x + 5u;
    } else if (a == b) {
        return 7u;
    } else if ((b & 2u) == 0u) {
        x = (a & 4u) != 0u ? a - b : b;
    }
    return x ^ 0x55u;
}

// Optimized, these assignments are phis that read each other.
FUNCTION uint rotation(uint a, uint b, uint c)
{
    uint before = 0u;
    for (uint turns = c & 7u; turns > 0u; turns--) {
        uint first = a;
        before = b;
        a = b;
        b = c;
        c = first;
    }
    return a + 3u * b + 5u * c + 7u * before;
}

// The result is a phi's value from before the last back edge.
FUNCTION uint last_but_one(uint a)
{
    uint x = 1u, previous;
    do {
        previous = x;
        x = x * 3u + 1u;
    } while (x < (a & 0xfffu));
    return previous;
}

FUNCTION uint fallthrough(uint a, uint b)
{
    switch (a % 11u) {
    case 7u:
        b += 1u;
    case 0u:
    case 3u:
        b *= 3u;
        if ((b & 4u) != 0u)
            break;
    case 9u:
        b ^= 0xf0u;
        break;
    case 1u:
        return b - 9u;
    case 2u:
        b += 100u;
    default:
        b <<= 1u;
    case 5u:
        b += 13u;
    }
    return b;
}

FUNCTION uint switches_in_loop(uint a, uint b)
{
    uint sum = 0u;
    for (uint i = 0u; i < 8u; i++) {
        switch (a >> 2u * i & 3u) {
        case 0u:
            continue;
        case 1u:
            switch (b >> i & 1u) {
            case 1u:
                sum += 11u;
                continue;
            default:
                break;
            }
            sum ^= i;
            break;
        case 2u:
            for (uint j = 0u;; j++) {
                if (j * j > (b & 31u))
                    break;
                sum += j;
            }
            break;
        default:
            if (sum > 200u)
                return sum;
        }
        sum = sum * 2u + 1u;
    }
    return ~sum;
}

FUNCTION uint nested_loops(uint a, uint b)
{
    uint sum = 0u;
    DONT_UNROLL for (uint i = 0u; i < (a & 7u); i++) {
        uint j = 0u;
        while (true) {
            if (++j > (b & 7u))
                break;
            if ((i + j) % 3u == 0u)
                continue;
            UNROLL for (uint k = 0u; k < 3u; k++) {
                if (k == i)
                    continue;
                sum = sum * 5u + j + k;
                if (sum % 61u == 7u)
                    return sum;
                if (k == j)
                    break;
            }
        }
        if (sum % 7u == 3u)
            break;
        do {
            sum++;
            if ((sum & 1u) == 0u)
                continue;
            sum += 2u;
        } while (sum % 3u == 0u);
    }
    return sum + 1u;
}

FUNCTION bool counted(INOUT(uint, calls), bool result)
{
    AT(calls) = AT(calls) * 3u + (result ? 1u : 2u);
    return result;
}

// Calls in a loop's condition and step put branches in its header and continue constructs.
FUNCTION uint short_circuits(uint a, uint b)
{
    uint calls = 0u;
    if (counted(REFERENCE(calls), a > b) || counted(REFERENCE(calls), (a & 1u) == 0u))
        calls += 1000u;
    for (uint i = 0u; i < 5u && counted(REFERENCE(calls), (b >> i & 1u) != 0u);
         i += (a >> i & 1u) != 0u && counted(REFERENCE(calls), i < 2u) ? 2u : 1u) {
        if (!counted(REFERENCE(calls), (a >> (8u + i) & 1u) != 0u))
            continue;
        calls ^= 0x100u;
    }
    return calls;
}

FUNCTION uint degenerate(uint a, uint b)
{
    do {
        if ((a & 1u) != 0u)
            break;
        b += 3u;
    } while (false);
    switch (a) {
    default:
        b ^= 9u;
    }
    for (;;) {
        if (b > a)
            return b;
        return a;
    }
}

ENTRY(flow)
{
    EMIT(branches(a, b));
    EMIT(rotation(a, b, c));
    EMIT(last_but_one(c));
    EMIT(fallthrough(a, c));
    EMIT(fallthrough(c, b));
    EMIT(switches_in_loop(c, a));
    EMIT(nested_loops(c, a));
    EMIT(short_circuits(a, c));
    EMIT(degenerate(c, b));
    if ((c & 8u) != 0u)
        return;
    EMIT(a);
}
