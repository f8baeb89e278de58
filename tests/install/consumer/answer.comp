#version 450
#include "ones.glsl"
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint HUNDREDS = 0;
layout(binding = 0) buffer Result { uint result; };

void main() { result = 100 * HUNDREDS + 10 * TENS + ONES; }
