/* Subgroup operations. The variable `mask`, which control.c keeps, names who takes part. */
#include "translate/structure.h"

#include <inttypes.h>

enum identity { ZERO, ONE, ALL_BITS, MOST_SIGNED, LEAST_SIGNED, INFINITE, MINUS_INFINITE };

static const struct collective {
    uint32_t opcode;
    enum identity identity;
    const char *name;
    const char *function; /* of two values, or NULL */
    const char *infix;
    const char *ptx; /* the operation of redux.sync, or NULL */
} collectives[] = {
    {SpvOpGroupNonUniformIAdd, ZERO, "iadd", nullptr, "+", "add.u32"},
    {SpvOpGroupNonUniformFAdd, ZERO, "fadd", nullptr, "+", nullptr},
    {SpvOpGroupNonUniformIMul, ONE, "imul", nullptr, "*", nullptr},
    {SpvOpGroupNonUniformFMul, ONE, "fmul", nullptr, "*", nullptr},
    {SpvOpGroupNonUniformSMin, MOST_SIGNED, "smin", "min", nullptr, "min.s32"},
    {SpvOpGroupNonUniformUMin, ALL_BITS, "umin", "min", nullptr, "min.u32"},
    {SpvOpGroupNonUniformFMin, INFINITE, "fmin", "fmin", nullptr, nullptr},
    {SpvOpGroupNonUniformSMax, LEAST_SIGNED, "smax", "max", nullptr, "max.s32"},
    {SpvOpGroupNonUniformUMax, ZERO, "umax", "max", nullptr, "max.u32"},
    {SpvOpGroupNonUniformFMax, MINUS_INFINITE, "fmax", "fmax", nullptr, nullptr},
    {SpvOpGroupNonUniformBitwiseAnd, ALL_BITS, "and", nullptr, "&", "and.b32"},
    {SpvOpGroupNonUniformBitwiseOr, ZERO, "or", nullptr, "|", "or.b32"},
    {SpvOpGroupNonUniformBitwiseXor, ZERO, "xor", nullptr, "^", "xor.b32"},
    {SpvOpGroupNonUniformLogicalAnd, ONE, "all", nullptr, "&", "and.b32"},
    {SpvOpGroupNonUniformLogicalOr, ZERO, "any", nullptr, "|", "or.b32"},
    {SpvOpGroupNonUniformLogicalXor, ZERO, "odd", nullptr, "^", "xor.b32"},
};

/* The instructions of SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote lack the scope operand. */
static uint32_t modern_opcode(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpSubgroupBallotKHR:
        return SpvOpGroupNonUniformBallot;
    case SpvOpSubgroupFirstInvocationKHR:
        return SpvOpGroupNonUniformBroadcastFirst;
    case SpvOpSubgroupAllKHR:
        return SpvOpGroupNonUniformAll;
    case SpvOpSubgroupAnyKHR:
        return SpvOpGroupNonUniformAny;
    case SpvOpSubgroupAllEqualKHR:
        return SpvOpGroupNonUniformAllEqual;
    case SpvOpSubgroupReadInvocationKHR:
        return SpvOpGroupNonUniformBroadcast;
    default:
        return opcode;
    }
}

static bool is_non_uniform(uint32_t opcode)
{
    return opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap;
}

bool is_subgroup_operation(const struct translator *t, const struct instruction *in)
{
    if (in->opcode == SpvOpControlBarrier)
        return constant_value(t->module, word(in, 1)) != SpvScopeWorkgroup;
    if (in->opcode == SpvOpFunctionCall)
        return symbol_of(t, word(in, 3))->structure->tracked;
    return is_non_uniform(modern_opcode(in->opcode));
}

static bool is_signed(const struct collective *collective)
{
    return collective->identity == MOST_SIGNED || collective->identity == LEAST_SIGNED;
}

static const char *identity_of(struct translator *t, enum identity identity,
                               const struct type *type)
{
    const char *wide = wide_name(type);
    uint64_t sign = UINT64_C(1) << (type->width - 1);
    switch (identity) {
    case INFINITE:
    case MINUS_INFINITE:
        return FORMAT(t, "(%s)hal_f32_from_bits(0x%cf800000u)", wide,
                      identity == INFINITE ? '7' : 'f');
    case MOST_SIGNED:
        return FORMAT(t, "(%s)%" PRIu64 "u", wide, sign - 1);
    case LEAST_SIGNED:
        return FORMAT(t, "~(%s)%" PRIu64 "u", wide, sign - 1);
    default:
        return FORMAT(t, "(%s)%d", wide, identity == ALL_BITS ? -1 : identity == ONE);
    }
}

/* Defines the collective's helpers on their first use, and returns what their names start with. */
static const char *define_collective(struct translator *t, const struct collective *collective,
                                     const struct type *type)
{
    const char *name = FORMAT(t, "hal_%s_%s", collective->name, wide_name(type));
    uint64_t bit = UINT64_C(1) << (2 * (collective - collectives) + (type->width == 64));
    if (t->collectives & bit)
        return name;
    t->collectives |= bit;
    const char *cast = is_signed(collective) ? FORMAT(t, "(%s)", signed_name(type)) : "";
    text_print(&t->definitions, "HAL_COLLECTIVE(%s, %s, %s)\n", name, wide_name(type),
               collective->function ? FORMAT(t, "%s(%sa, %sb)", collective->function, cast, cast)
                                    : FORMAT(t, "a %s b", collective->infix));
    if (collective->ptx && type->width < 64)
        text_print(&t->definitions, "HAL_NATIVE_REDUCTION(%s_native, \"%s\", %s_reduce)\n", name,
                   collective->ptx, name);
    return name;
}

static void emit_collective(struct translator *t, const struct instruction *in,
                            const struct collective *collective)
{
    const struct type *type = result_type(t, in);
    const char *kind = collective->ptx && type->width < 64 ? "native" : "reduce";
    const char *cluster = "";
    if (word(in, 4) == SpvGroupOperationInclusiveScan) {
        kind = "inclusive";
    } else if (word(in, 4) == SpvGroupOperationExclusiveScan) {
        kind = "exclusive";
    } else if (word(in, 4) == SpvGroupOperationClusteredReduce) {
        uint64_t size = constant_value(t->module, word(in, 6));
        kind = "clustered";
        cluster = FORMAT(t, ", %uu", (uint32_t)MIN(MAX(size, 1), t->request->subgroup_size));
    }
    const char *name = define_collective(t, collective, type);
    for (uint32_t i = 0; i < component_count(type); i++)
        set_component(
            t, in, i,
            FORMAT(t, "%s_%s(mask, %s, %s%s)", name, kind,
                   (is_signed(collective) ? signed_component : wide_component)(t, word(in, 5), i),
                   identity_of(t, collective->identity, type), cluster));
}

/* One component of a value, as another invocation has it. */
static const char *shuffled(struct translator *t, const char *mode, uint32_t id, uint32_t index,
                            const char *lane)
{
    const struct type *type = type_of(t->module, id);
    return from_bits(t, type,
                     FORMAT(t, "hal_shuffle%s_u%u(mask, %s, (u32)%s)", mode, MAX(type->width, 32),
                            to_bits(t, type, component(t, id, index)), lane));
}

static void emit_shuffle(struct translator *t, const struct instruction *in, uint32_t at,
                         const char *mode, const char *lane)
{
    const struct type *type = result_type(t, in);
    for (uint32_t i = 0; i < component_count(type); i++)
        line(t, "%s = %s;", part(t, type, result(t, in), i),
             shuffled(t, mode, word(in, at), i, lane));
}

static void emit_all_equal(struct translator *t, const struct instruction *in, uint32_t id)
{
    const struct type *type = type_of(t->module, id);
    const char *same = result(t, in);
    line(t, "%s = true;", same);
    for (uint32_t i = 0; i < component_count(type); i++)
        line(t, "%s = %s & (%s == %s);", same, same, wide_component(t, id, i),
             widen(t, type, shuffled(t, "", id, i, "hal_first_lane(mask)")));
    line(t, "%s = !hal_ballot(mask, !%s);", same, same);
}

/* The bits of a ballot that stand for lanes. */
static const char *lanes_in(struct translator *t, uint32_t ballot)
{
    return FORMAT(t, "(%s & HAL_WHOLE_SUBGROUP)", component(t, ballot, 0));
}

/* The value of an operation whose result is one scalar, or NULL. */
static const char *scalar_result(struct translator *t, const struct instruction *in, uint32_t at)
{
    switch (modern_opcode(in->opcode)) {
    case SpvOpGroupNonUniformElect:
        return "hal_lane() == hal_first_lane(mask)";
    case SpvOpGroupNonUniformAll:
        return FORMAT(t, "!hal_ballot(mask, !%s)", value(t, word(in, at)));
    case SpvOpGroupNonUniformAny:
        return FORMAT(t, "hal_ballot(mask, %s) != 0", value(t, word(in, at)));
    case SpvOpGroupNonUniformInverseBallot:
        return FORMAT(t, "%s >> hal_lane() & 1", lanes_in(t, word(in, at)));
    case SpvOpGroupNonUniformBallotBitExtract:
        return FORMAT(t, "%s >> %s %% 32 & (%s < 32)", component(t, word(in, at), 0),
                      value(t, word(in, at + 1)), value(t, word(in, at + 1)));
    case SpvOpGroupNonUniformBallotBitCount:
        return FORMAT(
            t, "hal_popcount_u32(%s%s)", lanes_in(t, word(in, at + 1)),
            word(in, at) == SpvGroupOperationInclusiveScan   ? " & hal_lanes_up_to(hal_lane())"
            : word(in, at) == SpvGroupOperationExclusiveScan ? " & hal_lanes_below(hal_lane())"
                                                             : "");
    case SpvOpGroupNonUniformBallotFindLSB:
        return FORMAT(t, "hal_lowest_bit_u32(%s)", lanes_in(t, word(in, at)));
    case SpvOpGroupNonUniformBallotFindMSB:
        return FORMAT(t, "hal_highest_bit_u32(%s)", lanes_in(t, word(in, at)));
    default:
        return nullptr;
    }
}

static void emit_exchange(struct translator *t, const struct instruction *in, uint32_t at)
{
    const char *lane = value(t, word(in, at + 1));
    switch (in->opcode) {
    case SpvOpGroupNonUniformShuffleXor:
        emit_shuffle(t, in, at, "_xor", lane);
        break;
    case SpvOpGroupNonUniformShuffleUp:
        emit_shuffle(t, in, at, "_up", lane);
        break;
    case SpvOpGroupNonUniformShuffleDown:
        emit_shuffle(t, in, at, "_down", lane);
        break;
    case SpvOpGroupNonUniformQuadBroadcast:
        emit_shuffle(t, in, at, "", FORMAT(t, "((hal_lane() & ~3u) | %s %% 4)", lane));
        break;
    case SpvOpGroupNonUniformQuadSwap: /* across, down, or both */
        emit_shuffle(t, in, at, "_xor", FORMAT(t, "(%s + 1)", lane));
        break;
    default:
        emit_shuffle(t, in, at, "", lane);
    }
}

bool emit_subgroup(struct translator *t, const struct instruction *in)
{
    uint32_t opcode = modern_opcode(in->opcode);
    if (!is_non_uniform(opcode))
        return false;
    for (size_t i = 0; i < COUNT_OF(collectives); i++) {
        if (collectives[i].opcode == opcode) {
            emit_collective(t, in, &collectives[i]);
            return true;
        }
    }

    uint32_t at = opcode == in->opcode ? 4 : 3;
    const char *scalar = scalar_result(t, in, at);
    if (scalar)
        set_component(t, in, 0, scalar);
    else if (opcode == SpvOpGroupNonUniformAllEqual)
        emit_all_equal(t, in, word(in, at));
    else if (opcode == SpvOpGroupNonUniformBroadcastFirst)
        emit_shuffle(t, in, at, "", "hal_first_lane(mask)");
    else if (opcode == SpvOpGroupNonUniformBallot)
        for (uint32_t i = 0; i < 4; i++)
            set_component(t, in, i,
                          i ? "0" : FORMAT(t, "hal_ballot(mask, %s)", value(t, word(in, at))));
    else
        emit_exchange(t, in, at);
    return true;
}
