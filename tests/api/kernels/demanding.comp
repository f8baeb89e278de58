#version 450
// Each define makes it ask for more than some device has.
#ifndef GROUP
#define GROUP 1
#endif
#ifndef SHARED
#define SHARED 1
#endif
#ifndef PUSH
#define PUSH 1
#endif
#ifndef REAL
#define REAL float
#endif
layout(local_size_x = GROUP) in;
layout(binding = 0) buffer To { REAL to[]; };
layout(push_constant) uniform Push { uint words[PUSH]; };
shared REAL staged[SHARED];
#ifdef IMAGE
layout(binding = 1, r32f) readonly uniform image2D picture;
#endif

void main()
{
    staged[words[0]] = to[0];
    barrier();
    to[1] = staged[words[PUSH - 1]];
#ifdef IMAGE
    to[2] = imageLoad(picture, ivec2(0)).x;
#endif
}
