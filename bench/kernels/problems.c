#include "problems.h"

#include "harness/measure.h"

#include <math.h>

#define STREAM_SCALE 1.7F
#define SOFTENING 0.01F
#define ROW_WORDS 8192 /* of the reduction and the scan */
#define BIN_COUNT 256
#define BYTES_PER_HISTOGRAM_GROUP (64 << 10)

/* Of the root of a word's summed squares. Adding 131,072 floats errs by about 1e-5 of that, and
 * leaving one typical term out by 3e-3. */
#define TOLERANCE 3e-4

extern const kernel_code stream_code, reduction_code, scan_code, histogram_code, transpose_code,
    stencil_code, sgemm_code, nbody_code;

const char *const problem_names[PROBLEM_COUNT] = {"stream",    "reduction", "scan",  "histogram",
                                                  "transpose", "stencil",   "sgemm", "nbody"};

static size_t word_count(const inputs *given)
{
    return (size_t)given->side * given->side;
}

static float *random_floats(uint64_t *random, size_t count)
{
    float *values = allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(int32_t)random_next(random) * 0x1p-31F;
    return values;
}

inputs inputs_create(bool small)
{
    inputs made = small ? (inputs){.side = 512, .matrix_side = 256, .body_count = 1024}
                        : (inputs){.side = 8192, .matrix_side = 4096, .body_count = 131072};
    const size_t count = word_count(&made);
    uint64_t random = 1;
    made.x = random_floats(&random, count);
    made.y = random_floats(&random, count);
    made.bits = allocate(count * sizeof *made.bits);
    random_fill(&random, made.bits, count * sizeof *made.bits);
    return made;
}

void inputs_destroy(const inputs *given)
{
    free(given->x);
    free(given->y);
    free(given->bits);
}

static void add_term(probe *word, double term)
{
    word->value += term;
    word->sum_of_squares += term * term;
}

static void expect_stream(const inputs *given, probe *word)
{
    add_term(word, (double)STREAM_SCALE * given->x[word->index]);
    add_term(word, given->y[word->index]);
}

static void expect_reduction(const inputs *given, probe *word)
{
    for (size_t i = word->index * ROW_WORDS; i < (word->index + 1) * ROW_WORDS; i++)
        add_term(word, (double)given->x[i] * given->y[i]);
}

static void expect_scan(const inputs *given, probe *word)
{
    uint32_t sum = 0;
    for (size_t i = word->index - word->index % ROW_WORDS; i <= word->index; i++)
        sum += given->bits[i];
    word->value = sum;
}

static void expect_histogram(const inputs *given, probe *word)
{
    static uint32_t bins[BIN_COUNT];
    static bool counted;
    const uint8_t *bytes = (const uint8_t *)given->bits;
    if (!counted)
        for (size_t i = 0, size = word_count(given) * sizeof *given->bits; i < size; i++)
            bins[bytes[i]]++;
    counted = true;
    word->value = bins[word->index];
}

static void expect_transpose(const inputs *given, probe *word)
{
    word->value = given->x[word->index % given->side * given->side + word->index / given->side];
}

static void expect_stencil(const inputs *given, probe *word)
{
    const size_t side = given->side, at = word->index, x = at % side, y = at / side;
    add_term(word, 0.5 * given->x[at]);
    add_term(word, 0.125 * given->x[x > 0 ? at - 1 : at]);
    add_term(word, 0.125 * given->x[x + 1 < side ? at + 1 : at]);
    add_term(word, 0.125 * given->x[y > 0 ? at - side : at]);
    add_term(word, 0.125 * given->x[y + 1 < side ? at + side : at]);
}

static void expect_sgemm(const inputs *given, probe *word)
{
    const size_t side = given->matrix_side, row = word->index / side, column = word->index % side;
    for (size_t k = 0; k < side; k++)
        add_term(word, (double)given->x[row * side + k] * given->y[k * side + column]);
}

static void expect_nbody(const inputs *given, probe *word)
{
    const size_t axis = word->index % 4;
    const float *own = &given->x[word->index - axis];
    for (size_t i = 0; axis < 3 && i < given->body_count; i++) {
        const float *other = &given->x[4 * i];
        const double d[] = {other[0] - own[0], other[1] - own[1], other[2] - own[2]};
        const double squared = SOFTENING + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        add_term(word, d[axis] * other[3] / (squared * sqrt(squared)));
    }
}

static uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static kernel kernel_of(const kernel_code *code, uint32_t width, uint32_t source_count,
                        uint32_t push_words)
{
    return (kernel){
        .code = code,
        .group_size = {width, 256 / width},
        .buffer_count = 1 + source_count,
        .push_size = push_words * (uint32_t)sizeof(uint32_t),
    };
}

problem problem_describe(size_t index, const inputs *given)
{
    const uint32_t side = given->side, words = side * side, rows = words / ROW_WORDS;
    const uint32_t matrix = given->matrix_side, bodies = given->body_count;
    const double bytes = 4.0 * words;
    const problem all[PROBLEM_COUNT] = {
        {.kernel = kernel_of(&stream_code, 256, 2, 2),
         .sources = {INPUT_X, INPUT_Y},
         .groups = {words / 4 / 256, 1},
         .push = {words / 4, float_bits(STREAM_SCALE)},
         .result_words = words,
         .bytes = 3 * bytes,
         .expect = expect_stream},
        {.kernel = kernel_of(&reduction_code, 256, 2, 1),
         .sources = {INPUT_X, INPUT_Y},
         .groups = {rows, 1},
         .push = {ROW_WORDS / 4},
         .result_words = rows,
         .bytes = 2 * bytes,
         .expect = expect_reduction},
        {.kernel = kernel_of(&scan_code, 256, 1, 1),
         .sources = {INPUT_BITS},
         .groups = {rows, 1},
         .push = {ROW_WORDS / 4},
         .result_words = words,
         .kind = RESULT_INTEGERS,
         .bytes = 2 * bytes,
         .expect = expect_scan},
        {.kernel = kernel_of(&histogram_code, 256, 1, 1),
         .sources = {INPUT_BITS},
         .groups = {4 * words / BYTES_PER_HISTOGRAM_GROUP, 1},
         .push = {words / 4},
         .result_words = BIN_COUNT,
         .kind = RESULT_COUNTERS,
         .bytes = bytes,
         .expect = expect_histogram},
        {.kernel = kernel_of(&transpose_code, 32, 1, 1),
         .sources = {INPUT_X},
         .groups = {side / 32, side / 32},
         .push = {side},
         .result_words = words,
         .bytes = 2 * bytes,
         .expect = expect_transpose},
        {.kernel = kernel_of(&stencil_code, 256, 1, 1),
         .sources = {INPUT_X},
         .groups = {side / 256, side / 8},
         .push = {side},
         .result_words = words,
         .bytes = 2 * bytes,
         .expect = expect_stencil},
        {.kernel = kernel_of(&sgemm_code, 256, 2, 1),
         .sources = {INPUT_X, INPUT_Y},
         .groups = {matrix / 128, matrix / 128},
         .push = {matrix},
         .result_words = (size_t)matrix * matrix,
         .operations = 2.0 * matrix * matrix * matrix,
         .expect = expect_sgemm},
        {.kernel = kernel_of(&nbody_code, 256, 1, 2),
         .sources = {INPUT_X},
         .groups = {bodies / 256, 1},
         .push = {bodies, float_bits(SOFTENING)},
         .result_words = 4 * (size_t)bodies,
         .operations = 20.0 * bodies * bodies, /* the customary count for one pair */
         .expect = expect_nbody},
    };
    problem described = all[index];
    described.kernel.name = problem_names[index];
    return described;
}

void problem_solve(const problem *posed, const inputs *given, probe probes[PROBE_COUNT])
{
    const uint32_t words = (uint32_t)posed->result_words;
    uint64_t random = 2;
    for (uint32_t i = 0; i < PROBE_COUNT; i++) {
        /* Both ends, then places at random; all of a result that is small enough. */
        const uint32_t sampled = i < 2 ? i * (words - 1) : random_below(&random, words);
        probes[i] = (probe){.index = words <= PROBE_COUNT ? i % words : sampled};
        posed->expect(given, &probes[i]);
    }
}

void problem_check(const problem *posed, const inputs *given, const probe probes[PROBE_COUNT],
                   const uint32_t *result, uint32_t dispatch_count)
{
    for (const probe *word = probes; word < probes + PROBE_COUNT; word++) {
        double found = result[word->index], expected = word->value;
        if (posed->kind == RESULT_FLOATS) {
            float value;
            memcpy(&value, &result[word->index], sizeof value);
            found = value;
        } else if (posed->kind == RESULT_COUNTERS) {
            expected = given->bits[word->index] + dispatch_count * (uint32_t)word->value;
        }
        if (!(fabs(found - expected) <= TOLERANCE * sqrt(word->sum_of_squares)))
            FAIL("wrong result: word %zu is %.10g, not %.10g", word->index, found, expected);
    }
}
