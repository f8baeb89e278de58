#version 450
// Counts past the device's limit are invalid usage, so an indirect dispatch reads a checked copy.
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Given { uint given[]; };
layout(binding = 1) writeonly buffer Result { uint checked[3]; uint seen[3]; };
layout(push_constant) uniform Push { uvec3 limit; uint first; };

void main()
{
    uvec3 groups = uvec3(given[first], given[first + 1], given[first + 2]);
    bool allowed = all(lessThanEqual(groups, limit));
    for (int axis = 0; axis < 3; axis++) {
        checked[axis] = allowed ? groups[axis] : 0;
        seen[axis] = groups[axis];
    }
}
