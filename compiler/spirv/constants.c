/* The values of constants, with OpSpecConstantOp worked out. */
#include "spirv/module.h"

static const struct constant zero;

int64_t sign_extend(uint64_t bits, uint32_t width)
{
    uint64_t sign = UINT64_C(1) << ((width - 1) & 63);
    return (int64_t)((bits ^ sign) - sign);
}

static uint64_t truncate_to(uint64_t bits, uint32_t width)
{
    return width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

const struct constant *constant_element(const struct constant *constant, uint32_t index)
{
    return index < constant->count ? constant->elements[index] : &zero;
}

uint64_t constant_value(const struct module *module, uint32_t id)
{
    const struct constant *constant = definition_of(module, id)->constant;
    if (!constant)
        job_fail(module->job, HAL_ERROR_UNSUPPORTED,
                 "id %u must be a constant whose value is known before the driver compiles", id);
    return constant->bits;
}

/* All members start at the low bits. */
union real {
    uint64_t bits;
    _Float16 f16;
    float f32;
    double f64;
};
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

double float_value(uint64_t bits, uint32_t width)
{
    union real real = {bits};
    return width == 16 ? (double)real.f16 : width == 32 ? real.f32 : real.f64;
}

static uint64_t float_bits(double value, uint32_t width)
{
    union real real = {};
    if (width == 16)
        real.f16 = (_Float16)value;
    else if (width == 32)
        real.f32 = (float)value;
    else
        real.f64 = value;
    return truncate_to(real.bits, width);
}

static uint64_t quantize(uint64_t bits)
{
    uint64_t half = float_bits(float_value(bits, 32), 16);
    return float_bits(float_value(half & 0x7c00 ? half : half & 0x8000, 16), 32);
}

static uint64_t divide_signed(uint32_t opcode, int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return opcode == SpvOpSDiv && b ? 0 - (uint64_t)a : 0;
    int64_t remainder = a % b;
    if (opcode == SpvOpSMod && remainder && (remainder < 0) != (b < 0))
        remainder += b;
    return (uint64_t)(opcode == SpvOpSDiv ? a / b : remainder);
}

/* `width` is that of the first operand. False if the operation is not known. */
static bool fold_scalar(uint32_t opcode, const uint64_t operands[3], uint32_t width,
                        uint32_t result_width, uint64_t *result)
{
    uint64_t a = operands[0];
    uint64_t b = operands[1];
    int64_t signed_a = sign_extend(a, width);
    int64_t signed_b = sign_extend(b, width);
    uint64_t shift = b & (width - 1) & 63;
    switch (opcode) {
#define FOLD(name, expression)                                                                     \
    case SpvOp##name:                                                                              \
        *result = truncate_to((uint64_t)(expression), result_width);                               \
        return true
        FOLD(SConvert, signed_a);
        FOLD(UConvert, a);
        FOLD(FConvert, float_bits(float_value(a, width), result_width));
        FOLD(QuantizeToF16, quantize(a));
        FOLD(SNegate, 0 - a);
        FOLD(Not, ~a);
        FOLD(IAdd, a + b);
        FOLD(ISub, a - b);
        FOLD(IMul, a * b);
        FOLD(UDiv, b ? a / b : 0);
        FOLD(UMod, b ? a % b : 0);
        FOLD(SDiv, divide_signed(SpvOpSDiv, signed_a, signed_b));
        FOLD(SRem, divide_signed(SpvOpSRem, signed_a, signed_b));
        FOLD(SMod, divide_signed(SpvOpSMod, signed_a, signed_b));
        FOLD(ShiftRightLogical, a >> shift);
        FOLD(ShiftRightArithmetic, signed_a >> shift);
        FOLD(ShiftLeftLogical, a << shift);
        FOLD(BitwiseOr, a | b);
        FOLD(BitwiseXor, a ^ b);
        FOLD(BitwiseAnd, a & b);
        FOLD(LogicalOr, a || b);
        FOLD(LogicalAnd, a && b);
        FOLD(LogicalNot, !a);
        FOLD(LogicalEqual, !a == !b);
        FOLD(LogicalNotEqual, !a != !b);
        FOLD(Select, a ? b : operands[2]);
        FOLD(IEqual, a == b);
        FOLD(INotEqual, a != b);
        FOLD(ULessThan, a < b);
        FOLD(SLessThan, signed_a < signed_b);
        FOLD(UGreaterThan, a > b);
        FOLD(SGreaterThan, signed_a > signed_b);
        FOLD(ULessThanEqual, a <= b);
        FOLD(SLessThanEqual, signed_a <= signed_b);
        FOLD(UGreaterThanEqual, a >= b);
        FOLD(SGreaterThanEqual, signed_a >= signed_b);
#undef FOLD
    default:
        return false;
    }
}

static const struct constant *make_scalar(const struct module *module, uint64_t bits)
{
    struct constant *constant = NEW(module->job, struct constant, 1);
    constant->bits = bits;
    return constant;
}

static const struct constant *make_composite(const struct module *module,
                                             const struct constant **elements, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!elements[i])
            return nullptr;
    struct constant *constant = NEW(module->job, struct constant, 1);
    *constant = (struct constant){.elements = elements, .count = count};
    return constant;
}

static const struct constant *operand(const struct module *module, const struct instruction *in,
                                      uint32_t index)
{
    return definition_of(module, word(in, index))->constant;
}

static const struct constant *fold_components(const struct module *module,
                                              const struct instruction *in)
{
    const struct type *type = type_of(module, in->result_type);
    bool vector = type->kind == TYPE_VECTOR;
    uint32_t count = vector ? type->count : 1;
    const struct constant **elements = NEW(module->job, const struct constant *, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t operands[3] = {};
        for (uint32_t k = 0; k < 3 && 4 + k < in->length; k++) {
            const struct constant *value = operand(module, in, 4 + k);
            if (!value)
                return nullptr;
            operands[k] = (vector ? constant_element(value, i) : value)->bits;
        }
        uint64_t bits;
        if (!fold_scalar(word(in, 3), operands, type_of(module, word(in, 4))->width, type->width,
                         &bits))
            return nullptr;
        elements[i] = make_scalar(module, bits);
    }
    return vector ? make_composite(module, elements, count) : elements[0];
}

static const struct constant *fold_insert(const struct module *module, const struct instruction *in,
                                          const struct constant *composite, const struct type *type,
                                          uint32_t at)
{
    if (at >= in->length)
        return operand(module, in, 4);
    const struct type *inner = element_type(module, type, word(in, at));
    const struct constant **elements = NEW(module->job, const struct constant *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        elements[i] = constant_element(composite, i);
        if (i == word(in, at))
            elements[i] = fold_insert(module, in, elements[i], inner, at + 1);
    }
    return make_composite(module, elements, type->count);
}

static const struct constant *fold_shuffle(const struct module *module,
                                           const struct instruction *in)
{
    const struct constant *first = operand(module, in, 4);
    const struct constant *second = operand(module, in, 5);
    if (!first || !second)
        return nullptr;
    uint32_t first_count = type_of(module, word(in, 4))->count;
    const struct constant **elements = NEW(module->job, const struct constant *, in->length - 6);
    for (uint32_t i = 6; i < in->length; i++)
        elements[i - 6] = word(in, i) < first_count
                              ? constant_element(first, word(in, i))
                              : constant_element(second, word(in, i) - first_count);
    return make_composite(module, elements, in->length - 6);
}

static const struct constant *fold_operation(const struct module *module,
                                             const struct instruction *in)
{
    const struct constant *value = operand(module, in, 4);
    if (!value)
        return nullptr;
    switch (word(in, 3)) {
    case SpvOpCompositeExtract:
        for (uint32_t i = 5; i < in->length; i++)
            value = constant_element(value, word(in, i));
        return value;
    case SpvOpCompositeInsert:
        value = operand(module, in, 5);
        return value ? fold_insert(module, in, value, type_of(module, in->result_type), 6)
                     : nullptr;
    case SpvOpVectorShuffle:
        return fold_shuffle(module, in);
    case SpvOpSelect:
        if (type_of(module, word(in, 4))->kind == TYPE_BOOL)
            return operand(module, in, value->bits ? 5 : 6);
        return fold_components(module, in);
    default:
        return fold_components(module, in);
    }
}

const struct constant *evaluate_constant(const struct module *module, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpUndef:
    case SpvOpConstantNull:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
        return &zero;
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        return make_scalar(module, 1);
    case SpvOpConstant:
    case SpvOpSpecConstant: {
        uint32_t width = type_of(module, in->result_type)->width;
        uint64_t high = width > 32 ? word(in, 4) : 0;
        return make_scalar(module, truncate_to(high << 32 | word(in, 3), width));
    }
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: {
        const struct constant **elements =
            NEW(module->job, const struct constant *, in->length - 3);
        for (uint32_t i = 3; i < in->length; i++)
            elements[i - 3] = operand(module, in, i);
        return make_composite(module, elements, in->length - 3);
    }
    case SpvOpSpecConstantOp:
        return fold_operation(module, in);
    default:
        return nullptr;
    }
}
