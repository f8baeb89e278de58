#version 460
#extension GL_GOOGLE_include_directive : require
#include "table.glsl"

struct Cell {
    bool odd;
    uvec3 values;
    mat2 matrix;
};

shared uint sums[GROUP_SIZE];
shared uint tile[4][GROUP_SIZE / 4];
shared Cell cells[GROUP_SIZE];
shared uint rounds;
layout(binding = 2) coherent buffer Scratch { uint scratch[]; };

uint prefix_sum(uint value)
{
    sums[LOCAL] = value;
    for (uint step = 1; step < GROUP_SIZE; step *= 2) {
        barrier();
        uint earlier = LOCAL >= step ? sums[LOCAL - step] : 0;
        barrier();
        sums[LOCAL] += earlier;
    }
    return sums[LOCAL];
}

void table(uint a, uint b, uint c)
{
    uint next = (LOCAL + 1) % GROUP_SIZE, first = SAMPLE - LOCAL;
    emit(prefix_sum(a));

    tile[LOCAL % 4][LOCAL / 4] = b;
    cells[LOCAL] = Cell((a & 1) != 0, uvec3(a, b, c), mat2(float(c & 255)));
    scratch[SAMPLE] = c;
    if (LOCAL == GROUP_SIZE - 1)
        rounds = c % 5;
    groupMemoryBarrier();
    barrier();
    emit(tile[LOCAL / (GROUP_SIZE / 4)][LOCAL % (GROUP_SIZE / 4)]);
    Cell cell = cells[next];
    emit(cell.odd ? cell.values[a % 3] : uint(cell.matrix[1][1]));
    emit(scratch[first + next]);

    // Barriers under conditions that are uniform, but only known at run time.
    uint passed = a;
    for (uint round = 0;; round++) {
        if (round == rounds)
            break;
        sums[LOCAL] = passed;
        memoryBarrierShared();
        barrier();
        passed = sums[next];
        barrier();
    }
    emit(passed);
    if (gl_WorkGroupID.x == 1)
        return;
    emit(prefix_sum(c));
}
