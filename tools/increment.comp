#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Counter { uint counter; };
layout(push_constant) uniform Push { uint increment; };

void main() { counter += increment; }
