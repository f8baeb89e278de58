/* Matrix and geometric instructions. */
#include "harness.h"

#include <math.h>

struct matrix {
    long double at[4][4]; /* by column, then row */
};

static struct matrix matrix_from(uint32_t bits)
{
    struct matrix m;
    for (unsigned i = 0; i < 16; i++)
        m.at[i / 4][i % 4] = (int)(bits >> 2 * i & 3) - 1 + (i % 5 == 0 ? 4 : 0);
    return m;
}

static long double determinant(const struct matrix *m, int size);

static long double cofactor(const struct matrix *m, int size, int column, int row)
{
    struct matrix minor = {};
    for (int i = 0; i < size - 1; i++)
        for (int j = 0; j < size - 1; j++)
            minor.at[i][j] = m->at[i + (i >= column)][j + (j >= row)];
    return ((column + row) % 2 ? -1 : 1) * determinant(&minor, size - 1);
}

static long double determinant(const struct matrix *m, int size)
{
    long double sum = size == 0;
    for (int column = 0; column < size; column++)
        sum += m->at[column][0] * cofactor(m, size, column, 0);
    return sum;
}

static long double dot(const long double *x, const long double *y, int size)
{
    long double sum = 0;
    for (int i = 0; i < size; i++)
        sum += x[i] * y[i];
    return sum;
}

static void expect_product(struct trial *trial, const struct matrix *m, const struct matrix *n,
                           int columns, int rows, int inner)
{
    for (int i = 0; i < columns * rows; i++) {
        long double sum = 0;
        for (int k = 0; k < inner; k++)
            sum += m->at[k][i % rows] * n->at[i / rows][k];
        EXPECT_NEAR("product", sum, 0);
    }
}

static void expect_inverse(struct trial *trial, const struct matrix *m, int size, long double ulp)
{
    long double whole = determinant(m, size);
    for (int i = 0; i < size * size; i++) {
        if (whole == 0) {
            trial_next(trial); /* undefined */
            continue;
        }
        long double value = cofactor(m, size, i % size, i / size) / whole;
        EXPECT_NEAR("inverse", value, 8 * ulp * (1 + fabsl(value)));
    }
}

static void expect_geometry(struct trial *trial, const long double *x, const long double *y,
                            const long double *normal, long double ulp)
{
    long double along = dot(x, y, 3), length = sqrtl(dot(x, x, 3));
    EXPECT_NEAR("dot", along, 0);
    EXPECT_NEAR("length", length, 7 * ulp * length);
    long double distance = sqrtl(dot(x, x, 3) - 2 * along + dot(y, y, 3));
    EXPECT_NEAR("distance", distance, 7 * ulp * distance);
    EXPECT_NEAR("length of a scalar", fabsl(x[1]), 14 * ulp);
    EXPECT_NEAR("normalize a scalar", -1, 10 * ulp);
    for (int i = 0; i < 3; i++)
        EXPECT_NEAR("cross", x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3], 0);
    for (int i = 0; i < 3; i++)
        EXPECT_NEAR("normalize", x[i] / length, 10 * ulp);
    for (int i = 0; i < 3; i++)
        EXPECT_NEAR("faceforward", along < 0 ? normal[i] : -normal[i], 0);
    for (int i = 0; i < 3; i++)
        EXPECT_NEAR("reflect", x[i] - 2 * along * y[i], 0);
    for (int i = 0; i < 6; i++) {
        long double eta = i < 3 ? 0.5L : 2, cosine = x[1] / 8;
        long double k = 1 - eta * eta * (1 - cosine * cosine);
        long double bend = i % 3 == 1 ? eta * cosine + sqrtl(fabsl(k)) : 0;
        EXPECT_NEAR("refract", k < 0 ? 0 : eta * x[i % 3] / 8 - bend, 12 * ulp);
    }
}

static void matrices(struct trial *trial, uint32_t a, uint32_t, uint32_t c)
{
    struct matrix m = matrix_from(a), n = matrix_from(c);
    /* Vulkan asks no more of doubles than of floats. */
    long double ulp = real_ulp(trial->kernel->needs & HAL_FEATURE_F16 ? 16 : 32, 1);

    expect_product(trial, &m, &n, 4, 4, 4);
    expect_product(trial, &m, &n, 4, 3, 2);
    expect_product(trial, &m, &n, 1, 2, 3);
    for (int i = 0; i < 3; i++)
        EXPECT_NEAR("vector times matrix", dot(n.at[0], m.at[i], 2), 0);
    for (int i = 0; i < 8; i++)
        EXPECT_NEAR("transpose", m.at[i % 4][i / 4], 0);
    for (int i = 0; i < 6; i++)
        EXPECT_NEAR("outer product", m.at[0][i % 3] * n.at[1][i / 3], 0);
    for (int i = 0; i < 4; i++)
        EXPECT_NEAR("by component", m.at[i / 2][i % 2] * (n.at[1][0] - n.at[i / 2][i % 2]), 0);
    for (int size = 2; size <= 4; size++)
        EXPECT_NEAR("determinant", determinant(&m, size), 0);
    for (int size = 2; size <= 4; size++)
        expect_inverse(trial, &m, size, ulp);
    expect_geometry(trial, m.at[0], n.at[1], m.at[2], ulp);
}

KERNEL_TEST(matrices, floats, {"matrices_32", .words = matrices})
KERNEL_TEST(matrices, halves_and_doubles,
            {"matrices_16", .words = matrices, .needs = HAL_FEATURE_F16},
            {"matrices_64", .words = matrices, .needs = HAL_FEATURE_F64})
