#version 450
#extension GL_GOOGLE_include_directive : require
// BIAS may be defined by the caller, and SCALE is by the header.
#include "scale.h"
#ifndef BIAS
#define BIAS 0
#endif
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer To { uint to[]; };

void main()
{
    to[0] = 10 * SCALE + BIAS;
}
