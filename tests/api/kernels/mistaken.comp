#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer To { uint to[]; };

void main()
{
    to[0] = never_declared; // line 7
}
