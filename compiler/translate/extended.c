/* GLSL.std.450. */
#include "translate/translator.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

/* The word that holds the first operand. */
#define FIRST 5

static const struct formula formulas[] = {
    {GLSLstd450Round, .plain = "rint($0)"},
    {GLSLstd450RoundEven, .plain = "rint($0)"},
    {GLSLstd450Trunc, .plain = "trunc($0)"},
    {GLSLstd450FAbs, .plain = "fabs($0)", .half = "$r0 & 0x7fff"},
    {GLSLstd450SAbs, .plain = "$s0 < 0 ? 0 - $0 : $0"},
    {GLSLstd450FSign, .plain = "$0 > 0 ? 1 : $0 < 0 ? -1 : $0"},
    {GLSLstd450SSign, .plain = "($S)(($s0 > 0) - ($s0 < 0))"},
    {GLSLstd450Floor, .plain = "floor($0)"},
    {GLSLstd450Ceil, .plain = "ceil($0)"},
    {GLSLstd450Fract, .plain = "$0 - floor($0)"},
    {GLSLstd450Radians, .plain = "$0 * 0.01745329252f"},
    {GLSLstd450Degrees, .plain = "$0 * 57.2957795131f"},
    {GLSLstd450Sin, .plain = "hal_sin($0)"},
    {GLSLstd450Cos, .plain = "hal_cos($0)"},
    {GLSLstd450Tan, .plain = "hal_tan($0)"},
    {GLSLstd450Asin, .plain = "asin($0)"},
    {GLSLstd450Acos, .plain = "acos($0)"},
    {GLSLstd450Atan, .plain = "atan($0)"},
    {GLSLstd450Sinh, .plain = "sinh($0)"},
    {GLSLstd450Cosh, .plain = "cosh($0)"},
    {GLSLstd450Tanh, .plain = "tanh($0)"},
    {GLSLstd450Asinh, .plain = "asinh($0)"},
    {GLSLstd450Acosh, .plain = "acosh($0)"},
    {GLSLstd450Atanh, .plain = "atanh($0)"},
    {GLSLstd450Atan2, .plain = "atan2($0, $1)"},
    {GLSLstd450Pow, .plain = "hal_pow($0, $1)"},
    {GLSLstd450Exp, .plain = "hal_exp($0)"},
    {GLSLstd450Log, .plain = "hal_log($0)"},
    {GLSLstd450Exp2, .plain = "hal_exp2($0)"},
    {GLSLstd450Log2, .plain = "hal_log2($0)"},
    {GLSLstd450Sqrt, .plain = "hal_sqrt_$T($0)"},
    {GLSLstd450InverseSqrt, .plain = "hal_rsqrt_$T($0)"},
    {GLSLstd450ModfStruct, .plain = "copysign(isinf($0) ? 0 : $0 - trunc($0), $0)",
     .second = "trunc($0)"},
    {GLSLstd450FrexpStruct, .plain = "hal_fraction_$T($0)", .second = "hal_exponent_$A($0)"},
    {GLSLstd450Ldexp, .plain = "ldexp($0, (int)$s1)"},
    {GLSLstd450FMin, .plain = "fmin($0, $1)"},
    {GLSLstd450NMin, .plain = "fmin($0, $1)"},
    {GLSLstd450UMin, .plain = "min($0, $1)"},
    {GLSLstd450SMin, .plain = "min($s0, $s1)"},
    {GLSLstd450FMax, .plain = "fmax($0, $1)"},
    {GLSLstd450NMax, .plain = "fmax($0, $1)"},
    {GLSLstd450UMax, .plain = "max($0, $1)"},
    {GLSLstd450SMax, .plain = "max($s0, $s1)"},
    {GLSLstd450FClamp, .plain = "fmin(fmax($0, $1), $2)"},
    {GLSLstd450NClamp, .plain = "fmin(fmax($0, $1), $2)"},
    {GLSLstd450UClamp, .plain = "min(max($0, $1), $2)"},
    {GLSLstd450SClamp, .plain = "min(max($s0, $s1), $s2)"},
    {GLSLstd450FMix, .plain = "$0 * (1 - $2) + $1 * $2",
     .precise = "hal_precise_add_$T(hal_precise_mul_$T($0, 1 - $2), hal_precise_mul_$T($1, $2))"},
    {GLSLstd450Step, .plain = "$1 < $0 ? 0.0f : 1.0f"},
    {GLSLstd450SmoothStep, .plain = "hal_smooth_step_$T($0, $1, $2)"},
    {GLSLstd450Fma, .plain = "fma($0, $1, $2)", .half = "hal_fma_f16($r0, $r1, $r2)"},
    {GLSLstd450FindILsb, .plain = "hal_lowest_bit_$A($0)"},
    {GLSLstd450FindUMsb, .plain = "hal_highest_bit_$A($0)"},
    {GLSLstd450FindSMsb, .plain = "hal_highest_bit_$A(($A)($s0 < 0 ? ~$s0 : $s0))"},
};

/* pow() of a negative number is undefined, but drivers square it, and kernels count on that. */
static bool is_square(const struct translator *t, const struct instruction *in)
{
    const struct type *type = result_type(t, in);
    for (uint32_t i = 0; i < component_count(type); i++) {
        const struct constant *exponent = constant_component(t, word(in, FIRST + 1), i);
        if (!exponent || float_value(exponent->bits, type->width) != 2)
            return false;
    }
    return true;
}

/* The older forms of two instructions, whose second result goes through a pointer. */
static void emit_with_output(struct translator *t, const struct instruction *in, uint32_t twin)
{
    const struct formula *formula = find_formula(formulas, COUNT_OF(formulas), twin);
    struct pointer output = pointer_of(t, word(in, FIRST + 1));
    const char *second = temporary(t, type_name(t, output.type));
    apply_formula(t, in, FIRST, formula->plain, result_type(t, in), result(t, in));
    apply_formula(t, in, FIRST, formula->second, output.type, second);
    store(t, output, second);
}

static void emit_pack(struct translator *t, const struct instruction *in, bool is_signed)
{
    uint32_t count = operand_type(t, in, FIRST)->count;
    uint32_t width = 32 / count;
    uint32_t field = (1u << width) - 1;
    struct text packed = {.job = t->job};
    for (uint32_t i = 0; i < count; i++)
        text_print(&packed, "%s((u32)(i32)rint(fmin(fmax(%s, %s), 1.0f) * %u.0f) & %uu) << %u",
                   i ? " | " : "", component(t, word(in, FIRST), i), is_signed ? "-1.0f" : "0.0f",
                   field >> is_signed, field, i * width);
    set_component(t, in, 0, packed.data);
}

static void emit_unpack(struct translator *t, const struct instruction *in, bool is_signed)
{
    uint32_t count = result_type(t, in)->count;
    uint32_t width = 32 / count;
    uint32_t largest = ((1u << width) - 1) >> is_signed;
    for (uint32_t i = 0; i < count; i++) {
        const char *quotient = FORMAT(t, "hal_unpack((f32)(%c%u)(%s >> %u), %u.0f, 1.0f / %u.0f)",
                                      is_signed ? 'i' : 'u', width, value(t, word(in, FIRST)),
                                      i * width, largest, largest);
        set_component(t, in, i, is_signed ? FORMAT(t, "fmax(%s, -1.0f)", quotient) : quotient);
    }
}

static bool emit_packing(struct translator *t, const struct instruction *in, uint32_t number)
{
    uint32_t source = word(in, FIRST);
    switch (number) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16:
        emit_pack(t, in, true);
        return true;
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16:
        emit_pack(t, in, false);
        return true;
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16:
        emit_unpack(t, in, true);
        return true;
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16:
        emit_unpack(t, in, false);
        return true;
    case GLSLstd450PackHalf2x16:
        line(t, "%s = (u32)hal_f16_from_f32(%s) | (u32)hal_f16_from_f32(%s) << 16;", result(t, in),
             component(t, source, 0), component(t, source, 1));
        return true;
    case GLSLstd450UnpackHalf2x16:
        for (uint32_t i = 0; i < 2; i++)
            set_component(t, in, i,
                          FORMAT(t, "hal_f32_from_f16((u16)(%s >> %u))", value(t, source), 16 * i));
        return true;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
        emit_bitcast(t, in, source);
        return true;
    default:
        return false;
    }
}

static const char *keep(struct translator *t, const struct instruction *in, const char *wide)
{
    const char *kept = temporary(t, wide_name(result_type(t, in)));
    line(t, "%s = %s;", kept, wide);
    return kept;
}

static const char *keep_dot(struct translator *t, const struct instruction *in, uint32_t a,
                            uint32_t b)
{
    return keep(t, in, dot_product(t, in, word(in, FIRST + a), word(in, FIRST + b)));
}

static void emit_length(struct translator *t, const struct instruction *in, bool of_difference)
{
    uint32_t count = component_count(operand_type(t, in, FIRST));
    struct text squares = {.job = t->job};
    for (uint32_t i = 0; i < count; i++) {
        const char *side = wide_component(t, word(in, FIRST), i);
        if (of_difference)
            side =
                keep(t, in, FORMAT(t, "%s - %s", side, wide_component(t, word(in, FIRST + 1), i)));
        if (count == 1) {
            set_component(t, in, 0, FORMAT(t, "fabs(%s)", side));
            return;
        }
        text_print(&squares, "%s%s * %s", i ? " + " : "", side, side);
    }
    set_component(t, in, 0,
                  FORMAT(t, "hal_sqrt_%s(%s)", wide_name(result_type(t, in)), squares.data));
}

static void emit_cross(struct translator *t, const struct instruction *in)
{
    uint32_t a = word(in, FIRST);
    uint32_t b = word(in, FIRST + 1);
    for (uint32_t i = 0; i < 3; i++)
        set_component(t, in, i,
                      FORMAT(t, "%s * %s - %s * %s", wide_component(t, a, (i + 1) % 3),
                             wide_component(t, b, (i + 2) % 3), wide_component(t, b, (i + 1) % 3),
                             wide_component(t, a, (i + 2) % 3)));
}

/* The formula of a geometric function, once what its components share has been computed. */
static const char *geometric_formula(struct translator *t, const struct instruction *in,
                                     uint32_t number)
{
    switch (number) {
    case GLSLstd450Normalize:
        return FORMAT(t, "$0 * hal_rsqrt_$T(%s)", keep_dot(t, in, 0, 0));
    case GLSLstd450FaceForward:
        return FORMAT(t, "%s < 0 ? $0 : -$0", keep_dot(t, in, 2, 1));
    case GLSLstd450Reflect:
        return FORMAT(t, "$0 - 2 * %s * $1", keep_dot(t, in, 1, 0));
    case GLSLstd450Refract: {
        const char *cosine = keep_dot(t, in, 1, 0);
        const char *eta = keep(t, in, wide_component(t, word(in, FIRST + 2), 0));
        const char *k =
            keep(t, in, FORMAT(t, "1 - %s * %s * (1 - %s * %s)", eta, eta, cosine, cosine));
        return FORMAT(t, "%s < 0 ? 0 : %s * $0 - (%s * %s + hal_sqrt_$T(%s)) * $1", k, eta, eta,
                      cosine, k);
    }
    default:
        refuse(t, FORMAT(t, "instruction %u of GLSL.std.450", number));
    }
}

bool emit_extended(struct translator *t, const struct instruction *in)
{
    if (in->opcode != SpvOpExtInst)
        return false;
    const char *set = string_at(definition_of(t->module, word(in, 3))->instruction, 2);
    if (strcmp(set, "GLSL.std.450") != 0)
        refuse(t, FORMAT(t, "the instruction set %s", set));

    uint32_t number = word(in, 4);
    const struct formula *formula = find_formula(formulas, COUNT_OF(formulas), number);
    if (number == GLSLstd450Pow && is_square(t, in))
        apply_formula(t, in, FIRST, "$0 * $0", result_type(t, in), result(t, in));
    else if (formula)
        emit_formula(t, in, FIRST, formula);
    else if (number == GLSLstd450Modf)
        emit_with_output(t, in, GLSLstd450ModfStruct);
    else if (number == GLSLstd450Frexp)
        emit_with_output(t, in, GLSLstd450FrexpStruct);
    else if (number == GLSLstd450Determinant)
        emit_determinant(t, in, word(in, FIRST));
    else if (number == GLSLstd450MatrixInverse)
        emit_inverse(t, in, word(in, FIRST));
    else if (number == GLSLstd450Length || number == GLSLstd450Distance)
        emit_length(t, in, number == GLSLstd450Distance);
    else if (number == GLSLstd450Cross)
        emit_cross(t, in);
    else if (!emit_packing(t, in, number))
        apply_formula(t, in, FIRST, geometric_formula(t, in, number), result_type(t, in),
                      result(t, in));
    return true;
}
