#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The five stages of one conjugate-gradient iteration for A x = b, where A is the five-point
// Laplacian on a square grid with zeros around it.
layout(local_size_x = 256) in;
layout(constant_id = 0) const uint STAGE = 0;
const uint APPLY = 0, FIND_ALPHA = 1, ADVANCE = 2, FIND_BETA = 3, TURN = 4;

layout(binding = 0) buffer Solution { float x[]; };
layout(binding = 1) buffer Residual { float r[]; };
layout(binding = 2) buffer Direction { float p[]; };
layout(binding = 3) buffer Product { float q[]; };
layout(binding = 4) buffer Sums { float r_squared, alpha, beta, unused, partial[]; };
layout(push_constant) uniform Push { uint side, group_count; };

shared float subtotals[gl_WorkGroupSize.x];

// Invocation 0 gets the group's total.
float group_sum(float value)
{
    value = subgroupAdd(value);
    if (subgroupElect())
        subtotals[gl_SubgroupID] = value;
    barrier();
    float total = 0;
    if (gl_LocalInvocationID.x == 0)
        for (uint i = 0; i < gl_NumSubgroups; i++)
            total += subtotals[i];
    return total;
}

void main()
{
    uint i = gl_GlobalInvocationID.x, count = side * side;
    bool first = gl_LocalInvocationID.x == 0;
    float term = 0;

    if (STAGE == TURN) {
        if (i < count)
            p[i] = r[i] + beta * p[i];
    } else if (STAGE == FIND_ALPHA || STAGE == FIND_BETA) {
        for (; i < group_count; i += gl_WorkGroupSize.x)
            term += partial[i];
        float total = group_sum(term);
        if (first && STAGE == FIND_ALPHA)
            alpha = total > 0 ? r_squared / total : 0;
        if (first && STAGE == FIND_BETA) {
            beta = total > 0 ? total / r_squared : 0;
            r_squared = total;
        }
    } else {
        if (i < count && STAGE == APPLY) {
            uint column = i % side;
            float centre = p[i];
            float product = 4 * centre - (column > 0 ? p[i - 1] : 0) -
                            (column + 1 < side ? p[i + 1] : 0) - (i >= side ? p[i - side] : 0) -
                            (i + side < count ? p[i + side] : 0);
            q[i] = product;
            term = centre * product;
        }
        if (i < count && STAGE == ADVANCE) {
            float stride = alpha, solution = x[i] + stride * p[i], residual = r[i] - stride * q[i];
            x[i] = solution;
            r[i] = residual;
            term = residual * residual;
        }
        float total = group_sum(term);
        if (first)
            partial[gl_WorkGroupID.x] = total;
    }
}
