#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_memory_scope_semantics : require
// Built for each WIDTH. Every operation runs in a buffer and in shared memory, first on a cell that
// the whole group contends for, then on the invocation's own, where the old value is certain.
#define ELEMENT SCALAR
#define U SCALAR
#define S SIGNED_SCALAR
#include "table.glsl"

struct Cells {
    U contended[8];
    S signed_contended[2];
    U own[GROUP_SIZE];
    S signed_own[GROUP_SIZE];
};

layout(binding = 2) coherent buffer Scratch { Cells in_buffer[]; };
shared Cells in_shared;

#define EXERCISE(cells, storage)                                                                   \
    if (LOCAL < 8)                                                                                 \
        cells.contended[LOCAL] = LOCAL == 1 || LOCAL == 3 ? ~U(0) : U(0);                          \
    if (LOCAL < 2)                                                                                 \
        cells.signed_contended[LOCAL] = S(0);                                                      \
    cells.own[LOCAL] = a;                                                                          \
    cells.signed_own[LOCAL] = S(a);                                                                \
    memoryBarrier();                                                                               \
    barrier();                                                                                     \
    atomicAdd(cells.contended[0], a);                                                              \
    atomicMin(cells.contended[1], c);                                                              \
    atomicMax(cells.contended[2], c);                                                              \
    atomicAnd(cells.contended[3], ~(U(1) << c % WIDTH));                                           \
    atomicOr(cells.contended[4], U(1) << c % WIDTH);                                               \
    atomicXor(cells.contended[5], c);                                                              \
    atomicAdd(cells.contended[6], atomicAdd(cells.contended[7], U(1)));                            \
    atomicMin(cells.signed_contended[0], S(c));                                                    \
    atomicMax(cells.signed_contended[1], S(c));                                                    \
    memoryBarrier();                                                                               \
    barrier();                                                                                     \
    for (uint i = 0; i < 8; i++)                                                                   \
        emit(cells.contended[i]);                                                                  \
    emit(U(cells.signed_contended[0]));                                                            \
    emit(U(cells.signed_contended[1]));                                                            \
    emit(atomicAdd(cells.own[LOCAL], b));                                                          \
    emit(atomicExchange(cells.own[LOCAL], c));                                                     \
    emit(atomicCompSwap(cells.own[LOCAL], c + U(1), a));                                           \
    emit(atomicCompSwap(cells.own[LOCAL], c, b));                                                  \
    emit(atomicMax(cells.own[LOCAL], a));                                                          \
    emit(atomicLoad(cells.own[LOCAL], gl_ScopeWorkgroup, storage, gl_SemanticsAcquire));           \
    atomicStore(cells.own[LOCAL], c, gl_ScopeWorkgroup, storage, gl_SemanticsRelease);             \
    emit(atomicOr(cells.own[LOCAL], U(0)));                                                        \
    emit(U(atomicMin(cells.signed_own[LOCAL], S(b))));                                             \
    emit(U(atomicAdd(cells.signed_own[LOCAL], S(0))));

void table(U a, U b, U c)
{
    EXERCISE(in_buffer[gl_WorkGroupID.x], gl_StorageSemanticsBuffer)
    EXERCISE(in_shared, gl_StorageSemanticsShared)
}
