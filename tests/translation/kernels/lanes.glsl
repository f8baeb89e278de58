// The frame of a table whose rows suit scalars and vectors alike. An invocation takes four
// samples: one as a scalar, and three as a vector. The kernel defines scalar_rows() and
// vector_rows().
#include "shape.inc"

layout(local_size_x = GROUP_SIZE / 4) in;
layout(binding = 0) readonly buffer Inputs { SCALAR inputs[]; };
layout(binding = 1) writeonly buffer Outputs { SCALAR outputs[]; };

uint place;

void emit(SCALAR value)
{
    outputs[place] = value;
    place += SAMPLES;
}

void emit(VECTOR value)
{
    outputs[place] = value.x;
    outputs[place + 1] = value.y;
    outputs[place + 2] = value.z;
    place += SAMPLES;
}

VECTOR load_vector(uint at)
{
    return VECTOR(inputs[at], inputs[at + 1], inputs[at + 2]);
}

void scalar_rows(SCALAR a, SCALAR b, SCALAR c);
void vector_rows(VECTOR a, VECTOR b, VECTOR c);

void main()
{
    uint at = 4 * gl_GlobalInvocationID.x;
    place = at;
    scalar_rows(inputs[at], inputs[SAMPLES + at], inputs[2 * SAMPLES + at]);
    place = ++at;
    vector_rows(load_vector(at), load_vector(SAMPLES + at), load_vector(2 * SAMPLES + at));
}

// GLSL spells a comparison as an operator for scalars, and as a function for vectors.
#define SCALAR_COMPARE(x, operator, function, y) (x operator y)
#define VECTOR_COMPARE(x, operator, function, y) function(x, y)
#define LT(x, y) COMPARE(x, <, lessThan, y)
#define LE(x, y) COMPARE(x, <=, lessThanEqual, y)
#define GT(x, y) COMPARE(x, >, greaterThan, y)
#define GE(x, y) COMPARE(x, >=, greaterThanEqual, y)
#define EQ(x, y) COMPARE(x, ==, equal, y)
#define NE(x, y) COMPARE(x, !=, notEqual, y)
