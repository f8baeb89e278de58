#version 460
#extension GL_EXT_scalar_block_layout : require
// Built for each LAYOUT and KIND of source block. Copies the source scalar by scalar to `parts` and
// to a plain list, and member by member to `whole`.
layout(local_size_x = 1) in;

struct Inner {
    vec2 pair;
    float single;
};

#define MEMBERS                                                                                    \
    float first;                                                                                   \
    vec3 triple;                                                                                   \
    float filler;                                                                                  \
    vec2 pairs[3];                                                                                 \
    float singles[2];                                                                              \
    mat2x3 by_column;                                                                              \
    layout(row_major) mat2x3 by_row;                                                               \
    layout(row_major) mat3x2 by_rows[2];                                                           \
    Inner inners[2];                                                                               \
    vec4 last;

layout(binding = 0, LAYOUT) KIND Source { MEMBERS } source;
layout(binding = 1, LAYOUT) buffer Whole { MEMBERS } whole;
layout(binding = 2, LAYOUT) buffer Parts { MEMBERS } parts;
layout(binding = 3) buffer Leaves { float leaves[]; };

// 2, but unknown to the compiler, so that the loops index at run time.
layout(push_constant) uniform Push { int two; };

int count = 0;

#define LEAF(path) parts.path = leaves[count++] = source.path;
#define EACH(i, end) for (int i = 0; i < two + end - 2; i++)

void main()
{
    LEAF(first)
    EACH(i, 3) LEAF(triple[i])
    LEAF(filler)
    EACH(i, 3) EACH(j, 2) LEAF(pairs[i][j])
    EACH(i, 2) LEAF(singles[i])
    EACH(i, 2) EACH(j, 3) LEAF(by_column[i][j])
    EACH(i, 2) EACH(j, 3) LEAF(by_row[i][j])
    EACH(k, 2) EACH(i, 3) EACH(j, 2) LEAF(by_rows[k][i][j])
    EACH(i, 2) {
        EACH(j, 2) LEAF(inners[i].pair[j])
        LEAF(inners[i].single)
    }
    EACH(i, 4) LEAF(last[i])

    // Values pass through variables, which have no layout.
#define COPY(type, path) { type value = source.path; whole.path = value; }
    COPY(float, first)
    COPY(vec3, triple)
    COPY(float, filler)
    COPY(vec2[3], pairs)
    COPY(float[2], singles)
    COPY(mat2x3, by_column)
    COPY(mat2x3, by_row)
    COPY(mat3x2[2], by_rows)
    COPY(Inner[2], inners)
    COPY(vec4, last)

    // A column of a row-major matrix is not contiguous.
    vec3 column = source.by_row[two - 1];
    EACH(i, 3) leaves[count++] = column[i];
    parts.by_rows[1][two] = source.by_rows[1][two];
}
