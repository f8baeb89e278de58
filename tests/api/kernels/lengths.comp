#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer To { uint to[]; };
layout(binding = 1) buffer Measured { uint measured[]; };

void main()
{
    to[0] = measured.length();
}
