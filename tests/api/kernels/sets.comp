#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 5) readonly buffer Ones { uint ones; };
layout(set = 2, binding = 0) uniform Tens { uint tens; };
layout(set = 2, binding = 1) readonly buffer Pair { uint value; } pair[2];
layout(set = 1, binding = 3) writeonly buffer To { uint to; };

void main()
{
    to = ones + 10 * tens + 100 * pair[0].value + 1000 * pair[1].value;
}
