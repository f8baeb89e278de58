// The frame of a table kernel, which defines table(): one invocation for each sample.
#include "shape.inc"

#ifndef ELEMENT
#define ELEMENT uint
#endif

layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) readonly buffer Inputs { ELEMENT inputs[]; };
layout(binding = 1) writeonly buffer Outputs { ELEMENT outputs[]; };

#define SAMPLE gl_GlobalInvocationID.x
#define LOCAL gl_LocalInvocationIndex

uint row = 0u;

void emit(ELEMENT value)
{
    outputs[row++ * SAMPLES + SAMPLE] = value;
}

#define ROW(kernel, reference) emit(ELEMENT(kernel));

void emit_real(float value)
{
    emit(ELEMENT(floatBitsToUint(value)));
}

void table(ELEMENT a, ELEMENT b, ELEMENT c);

void main()
{
    table(inputs[SAMPLE], inputs[SAMPLES + SAMPLE], inputs[2 * SAMPLES + SAMPLE]);
}
