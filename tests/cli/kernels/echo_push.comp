#version 450
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Echo { uint echo[]; };
layout(push_constant) uniform Push { uint words[WORDS]; };

void main()
{
    for (int i = 0; i < WORDS; i++)
        echo[i] = words[i];
}
