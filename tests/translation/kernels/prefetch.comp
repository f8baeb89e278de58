#version 460
#extension GL_GOOGLE_include_directive : require
// A tiled loop, in which only some invocations load ahead. The last load is out of bounds.
#include "table.glsl"

shared uint tile[2][GROUP_SIZE];

void table(uint a, uint b, uint c)
{
    uint next = a, sum = 0;
    for (uint page = 0; page < 2; page++) {
        tile[page][LOCAL] = next;
        barrier();
        if (next % 2 == 1)
            next = inputs[(2 * page + 1) * SAMPLES + SAMPLE];
        sum = 3 * sum + tile[page][LOCAL ^ 1];
    }
    emit(sum);
    emit(next);
}
