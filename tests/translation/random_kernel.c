#include "random_kernel.h"

#include "numbers.h"

#include <stdlib.h>
#include <sys/param.h>

/* Each is a GLSL expression, and the same in C, of the uints x and y. */
#define OPERATIONS(X)                                                                              \
    X(ADD, "x + y", x + y)                                                                         \
    X(SUBTRACT, "x - y", x - y)                                                                    \
    X(MULTIPLY, "x * (y | 1u)", x *(y | 1))                                                        \
    X(DIVIDE, "x / (y >> 20 | 1u)", x / (y >> 20 | 1))                                             \
    X(XOR, "x ^ y", x ^ y)                                                                         \
    X(SHIFT, "uint(int(x) >> (y & 7u))", (uint32_t)((int32_t)x >> (y & 7)))                        \
    X(LEAST, "uint(min(int(x), int(y)))", (uint32_t)MIN((int32_t)x, (int32_t)y))                   \
    X(CHOOSE, "(x < y ? y : ~x)", x < y ? y : ~x)                                                  \
    X(COUNT, "x + uint(bitCount(y))", x + (uint32_t)__builtin_popcount(y))                         \
    X(REAL, "x + uint(float(y >> 22) * 0.75)", x + (y >> 22) * 3 / 4)                              \
    X(VECTOR, "(uvec2(x, 5u) + uvec2(3u, y))[x & 1u]", x & 1 ? y + 5 : x + 3)

#define AS_ENUMERATOR(name, glsl, c) name,
enum operation { OPERATIONS(AS_ENUMERATOR) OPERATION_COUNT };

enum kind { ASSIGN, TICK, SWAP, STORE, LOAD, SUM, IF, LOOP, SWITCH, CALL, BREAK, CONTINUE, RETURN };

enum { MAX_DEPTH = 4, MAX_NODES = 96, BODIES = 3, ARRAY_LENGTH = 4 };

struct statement {
    enum kind kind;
    enum operation operation; /* of x and y: gives the value, index, condition or trip count */
    unsigned target, x, y;    /* variables */
    bool of_ticks;      /* x and y are counters, which all lanes share until a TICK parts them */
    bool falls[BODIES]; /* a case of a switch has no break */
    const struct statement *bodies[BODIES];
    const struct statement *next;
};

struct random_kernel {
    uint64_t random;
    unsigned count;
    unsigned tick_share; /* in quarters, of the conditions */
    const struct statement *body;
    struct statement nodes[MAX_NODES];
};

struct scope {
    unsigned depth;
    bool can_break, can_continue, subgroups;
};

static unsigned draw(struct random_kernel *kernel, unsigned choices)
{
    return (unsigned)(scramble(kernel->random++) % choices);
}

static enum kind draw_kind(struct random_kernel *kernel, struct scope scope)
{
    static const enum kind weighted[] = {ASSIGN, ASSIGN, TICK,     SWAP,  STORE, LOAD,
                                         SUM,    SUM,    IF,       LOOP,  LOOP,  SWITCH,
                                         CALL,   BREAK,  CONTINUE, RETURN};
    for (;;) {
        enum kind kind = weighted[draw(kernel, sizeof weighted / sizeof *weighted)];
        bool nests = kind >= IF && kind <= CALL;
        if (!(nests && scope.depth == MAX_DEPTH) && (kind != SUM || scope.subgroups) &&
            (kind != BREAK || scope.can_break) && (kind != CONTINUE || scope.can_continue) &&
            (kind != RETURN || scope.depth > 1))
            return kind;
    }
}

static const struct statement *draw_block(struct random_kernel *kernel, struct scope scope)
{
    const struct statement *first = nullptr, **link = &first;
    unsigned length = scope.depth ? 1 + draw(kernel, 4) : MAX_NODES;
    for (; length && kernel->count < MAX_NODES; length--) {
        struct statement *node = &kernel->nodes[kernel->count++];
        node->kind = draw_kind(kernel, scope);
        node->operation = (enum operation)draw(kernel, OPERATION_COUNT);
        node->target = draw(kernel, RANDOM_VARIABLES);
        /* Updating in place keeps an early mistake from being overwritten. */
        node->x = node->kind == ASSIGN ? node->target : draw(kernel, RANDOM_VARIABLES);
        node->y = (node->x + 1 + draw(kernel, RANDOM_VARIABLES - 1)) % RANDOM_VARIABLES;
        node->of_ticks = node->kind >= IF && draw(kernel, 4) < kernel->tick_share;

        struct scope inner = scope;
        inner.depth++;
        if (node->kind == LOOP || node->kind == CALL)
            inner.can_break = inner.can_continue = node->kind == LOOP;
        if (node->kind == SWITCH) {
            inner.can_break = true;
            inner.subgroups = false; /* SPIR-V does not say who runs together after a fallthrough */
        }
        static const unsigned bodies[RETURN + 1] = {[IF] = 2, [LOOP] = 1, [SWITCH] = 3, [CALL] = 1};
        for (unsigned i = 0; i < bodies[node->kind]; i++) {
            node->falls[i] = draw(kernel, 2);
            node->bodies[i] = draw_block(kernel, inner);
        }
        *link = node;
        link = &node->next;
    }
    return first;
}

struct random_kernel *random_kernel_create(uint64_t seed, bool subgroups)
{
    struct random_kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel) {
        kernel->random = scramble(seed);
        kernel->tick_share = seed % 4;
        kernel->body = draw_block(kernel, (struct scope){.subgroups = subgroups});
    }
    return kernel;
}

static void print_block(const struct random_kernel *kernel, const struct statement *node, FILE *out)
{
    static const char *const jumps[] = {
        [BREAK] = "break", [CONTINUE] = "continue", [RETURN] = "return"};
    fputs("{\n", out);
    for (; node; node = node->next) {
        unsigned id = (unsigned)(node - kernel->nodes), to = node->target;
        char value[64];
        if (node->of_ticks)
            snprintf(value, sizeof value, "op%u(t%u + %uu, t%u)", node->operation, node->x, id,
                     node->y);
        else
            snprintf(value, sizeof value, "op%u(v%u, v%u)", node->operation, node->x, node->y);
        switch (node->kind) {
        case ASSIGN:
            fprintf(out, "v%u = %s + %uu;\n", to, value, id);
            break;
        case TICK:
            fprintf(out, "t%u++;\n", to);
            break;
        case SWAP:
            fprintf(out, "{ uint held = v%u; v%u = v%u; v%u = held; }\n", node->x, node->x, node->y,
                    node->y);
            break;
        case STORE:
            fprintf(out, "array[%s %% %du] ^= v%u;\n", value, ARRAY_LENGTH, to);
            break;
        case LOAD:
            fprintf(out, "v%u += array[%s %% %du];\n", to, value, ARRAY_LENGTH);
            break;
        case SUM:
            fprintf(out, "v%u += subgroupAdd(%s);\n", to, value);
            break;
        case IF:
            fprintf(out, "if (%s %% 3u != 0u) ", value);
            print_block(kernel, node->bodies[0], out);
            fputs("else ", out);
            print_block(kernel, node->bodies[1], out);
            break;
        case LOOP:
            fprintf(out, "for (uint i%u = %s %% 5u; i%u > 0u; i%u--) ", id, value, id, id);
            print_block(kernel, node->bodies[0], out);
            break;
        case SWITCH:
            fprintf(out, "switch (%s %% 5u) {\n", value);
            for (int i = 0; i < BODIES; i++) {
                fputs(i == 0 ? "case 0u: " : i == 1 ? "case 1u: case 2u: " : "default: ", out);
                print_block(kernel, node->bodies[i], out);
                fputs(node->falls[i] && i + 1 < BODIES ? "" : "break;\n", out);
            }
            fputs("}\n", out);
            break;
        case CALL:
            fprintf(out, "f%u(ARGUMENTS);\n", id);
            break;
        default:
            fprintf(out, "if (%s %% 5u == 0u) { v%u++; %s; }\n", value, to, jumps[node->kind]);
        }
    }
    fputs("}\n", out);
}

void random_kernel_print(const struct random_kernel *kernel, FILE *out)
{
    static_assert(RANDOM_VARIABLES == 6, "the frame below names each variable");
    fprintf(out,
            "#version 460\n#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
            "layout(local_size_x = %d) in;\n"
            "layout(binding = 0) buffer State { uint state[][6]; };\n"
            "uint array[%d], t0 = 0u, t1 = 0u, t2 = 0u, t3 = 0u, t4 = 0u, t5 = 0u;\n"
            "#define EACH(X) X(v0, 0), X(v1, 1), X(v2, 2), X(v3, 3), X(v4, 4), X(v5, 5)\n"
            "#define PARAMETER(v, i) inout uint v\n#define ARGUMENT(v, i) v\n"
            "#define STORED(v, i) state[gl_LocalInvocationIndex][i]\n"
            "#define ARGUMENTS EACH(ARGUMENT)\n",
            RANDOM_LANES, ARRAY_LENGTH);
#define AS_FUNCTION(name, glsl, c)                                                                 \
    fprintf(out, "uint op%d(uint x, uint y) { return %s; }\n", name, glsl);
    OPERATIONS(AS_FUNCTION)
    /* A callee comes later among the nodes than its caller. */
    for (unsigned id = kernel->count; id-- > 0;) {
        if (kernel->nodes[id].kind == CALL) {
            fprintf(out, "void f%u(EACH(PARAMETER)) ", id);
            print_block(kernel, kernel->nodes[id].bodies[0], out);
        }
    }
    fputs("void body(EACH(PARAMETER)) ", out);
    print_block(kernel, kernel->body, out);
    fputs("void main() {\nfor (int i = 0; i < array.length(); i++) array[i] = 0u;\n"
          "body(EACH(STORED));\n}\n",
          out);
}

/* All lanes are evaluated in step, under masks, as SPIR-V's structured control flow defines. */
typedef uint64_t lanes;

struct machine {
    uint32_t (*variables)[RANDOM_VARIABLES];
    uint32_t array[RANDOM_LANES][ARRAY_LENGTH];
    uint32_t ticks[RANDOM_LANES][RANDOM_VARIABLES];
    uint32_t subgroup_size;
};

/* The lanes that left a block by each kind of jump. */
struct jumps {
    lanes by[RETURN + 1];
};

static unsigned next_lane(lanes mask, unsigned from)
{
    return from + (unsigned)__builtin_ctzll((mask | (lanes)1 << RANDOM_LANES) >> from);
}

static uint32_t operate(enum operation operation, uint32_t x, uint32_t y)
{
#define AS_RESULT(name, glsl, c) (c),
    return (uint32_t[]){OPERATIONS(AS_RESULT)}[operation];
}

static lanes remainder_in(lanes active, const uint32_t *values, uint32_t divisor, uint32_t least,
                          uint32_t most)
{
    lanes chosen = 0;
    for (unsigned i = next_lane(active, 0); i < RANDOM_LANES; i = next_lane(active, i + 1))
        chosen |= (lanes)(values[i] % divisor >= least && values[i] % divisor <= most) << i;
    return chosen;
}

static void run_simple(struct machine *machine, const struct statement *node, unsigned id,
                       lanes active, const uint32_t *values, unsigned lane)
{
    uint32_t *v = machine->variables[lane], held = v[node->x];
    uint32_t *element = &machine->array[lane][values[lane] % ARRAY_LENGTH];
    if (node->kind == ASSIGN) {
        v[node->target] = values[lane] + id;
    } else if (node->kind == TICK) {
        machine->ticks[lane][node->target]++;
    } else if (node->kind == SWAP) {
        v[node->x] = v[node->y];
        v[node->y] = held;
    } else if (node->kind == STORE) {
        *element ^= v[node->target];
    } else if (node->kind == LOAD) {
        v[node->target] += *element;
    } else {
        for (unsigned other = next_lane(active, 0); other < RANDOM_LANES;
             other = next_lane(active, other + 1))
            if (other / machine->subgroup_size == lane / machine->subgroup_size)
                v[node->target] += values[other];
    }
}

/* Returns the lanes that reach the block's end. */
static lanes run_block(const struct random_kernel *kernel, struct machine *machine,
                       const struct statement *node, lanes active, struct jumps *jumps)
{
    for (; node && active; node = node->next) {
        uint32_t values[RANDOM_LANES] = {};
        unsigned id = (unsigned)(node - kernel->nodes);
        for (unsigned i = next_lane(active, 0); i < RANDOM_LANES; i = next_lane(active, i + 1)) {
            const uint32_t *from = node->of_ticks ? machine->ticks[i] : machine->variables[i];
            values[i] =
                operate(node->operation, from[node->x] + (node->of_ticks ? id : 0), from[node->y]);
        }
        struct jumps inner = {};
        lanes chosen = 0;
        switch (node->kind) {
        case IF:
            chosen = remainder_in(active, values, 3, 1, 2);
            active = run_block(kernel, machine, node->bodies[1], active & ~chosen, jumps);
            active |= run_block(kernel, machine, node->bodies[0], chosen, jumps);
            break;
        case LOOP:
            for (uint32_t trip = 1; trip < 5; trip++) {
                chosen = remainder_in(active, values, 5, trip, 4);
                chosen &= ~(inner.by[BREAK] | inner.by[RETURN]);
                run_block(kernel, machine, node->bodies[0], chosen, &inner);
            }
            jumps->by[RETURN] |= inner.by[RETURN];
            active &= ~inner.by[RETURN];
            break;
        case SWITCH:
            for (uint32_t i = 0; i < BODIES; i++) {
                chosen |= remainder_in(active, values, 5, i ? 2 * i - 1 : 0, 2 * i);
                chosen = run_block(kernel, machine, node->bodies[i], chosen, &inner);
                chosen = node->falls[i] ? chosen : 0;
            }
            jumps->by[CONTINUE] |= inner.by[CONTINUE];
            jumps->by[RETURN] |= inner.by[RETURN];
            active &= ~(inner.by[CONTINUE] | inner.by[RETURN]);
            break;
        case CALL:
            run_block(kernel, machine, node->bodies[0], active, &inner);
            break;
        case BREAK:
        case CONTINUE:
        case RETURN:
            chosen = remainder_in(active, values, 5, 0, 0);
            for (unsigned i = next_lane(chosen, 0); i < RANDOM_LANES; i = next_lane(chosen, i + 1))
                machine->variables[i][node->target]++;
            jumps->by[node->kind] |= chosen;
            active &= ~chosen;
            break;
        default:
            for (unsigned i = next_lane(active, 0); i < RANDOM_LANES; i = next_lane(active, i + 1))
                run_simple(machine, node, id, active, values, i);
        }
    }
    return active;
}

void random_kernel_evaluate(const struct random_kernel *kernel, uint32_t subgroup_size,
                            uint32_t state[RANDOM_LANES][RANDOM_VARIABLES])
{
    struct machine machine = {.variables = state, .subgroup_size = subgroup_size};
    run_block(kernel, &machine, kernel->body, low_bits(UINT64_MAX, RANDOM_LANES),
              &(struct jumps){});
}
