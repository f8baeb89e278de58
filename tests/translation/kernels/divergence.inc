// In both GLSL and C. PROBE(site) sums `c` over the invocations of the subgroup that reach that
// site. An invocation reaches a site at most once.

FUNCTION bool leaves_early(uint site, uint c)
{
    if (c % 3u == 0u)
        return true;
    PROBE(site);
    return false;
}

ENTRY(divergence)
{
    if ((c & 1u) != 0u) {
        PROBE(0u);
        if (a < b)
            PROBE(1u);
        PROBE(2u);
    } else {
        PROBE(3u);
    }
    PROBE(4u);

    for (uint i = 0u; i < (c >> 4u & 3u) + 1u; i++) {
        PROBE(10u + i);
        if ((c >> (8u + i) & 1u) != 0u)
            continue;
        for (uint j = 0u; j < 3u; j++) {
            if (j == (a & 3u))
                break;
            PROBE(20u + 3u * i + j);
        }
        PROBE(40u + i);
        if ((c >> (12u + 2u * i) & 3u) == 0u)
            break;
        PROBE(50u + i);
    }
    PROBE(5u);

    switch (c >> 20u & 3u) {
    case 0u:
        PROBE(60u);
        break;
    case 1u:
        if ((b & 1u) != 0u)
            break;
        PROBE(61u);
        break;
    case 2u:
        PROBE(62u);
        break;
    default:
        break;
    }
    PROBE(6u);

    bool left = leaves_early(70u, c);
    PROBE(7u);
    if (left && (a & 1u) != 0u)
        return;
    PROBE(8u);
}
