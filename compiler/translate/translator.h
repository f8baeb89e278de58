/* What the translator's files share.
 *
 * Every result becomes a C variable named by its id, and every composite a struct, so nothing of
 * the module's own text reaches the source. Operations on vectors are written out by component, and
 * the target's compiler keeps what it can in registers. Expressions are strings in the arena. */
#ifndef HAL_COMPILER_TRANSLATOR_H
#define HAL_COMPILER_TRANSLATOR_H

#include "spirv/module.h"

/* What differs between the dialects and is not in their preludes. */
struct dialect {
    const char *prelude;
    bool takes_offsets;         /* a buffer parameter is a whole block */
    bool shared_float_atomics;  /* hal_atomic_add_f32() takes shared memory too */
    bool has_zeros;             /* the prelude has hal_zeros(), for stray loads to read */
    uint32_t max_static_shared; /* more is dynamic */
    uint32_t max_tables_size;   /* of constant arrays outside functions */
};

enum space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_SHARED, SPACE_PUSH };

/* A pointer exists only here, and no code computes it until it is used. In private memory it is a C
 * lvalue. Elsewhere it is `place + wide_offset + index * stride + offset`, in bytes. */
struct pointer {
    const struct type *type; /* of what it points to */
    enum space space;
    const char *place;
    const char *size;        /* of the range from `place` on; NULL if the indices are clamped */
    const char *wide_offset; /* a u64, or NULL */
    const char *index;       /* a u32, or NULL */
    const char *stepped;     /* in a shared variable, the address without `offset`; else NULL */
    uint32_t stride;
    uint32_t alignment; /* of all but `offset` */
    uint64_t offset;
    bool explicit_layout;
    bool is_volatile;
    bool is_table; /* it already holds the only value that is ever stored */
    bool row_major;
    uint32_t matrix_stride;
    uint32_t component_stride;      /* in a row-major matrix's column, else 0 */
    const struct variable *buffers; /* an array of them, which is yet to be indexed */
};

/* Whether the invocations of a subgroup may disagree on a value, or part ways in a construct. */
struct divergence {
    bool divergent;
    struct influence *influences;
    struct divergence *next_pending;
};

struct symbol {
    struct divergence divergence;
    uint32_t root;               /* the variable or parameter that a derived pointer starts from */
    struct construct *structure; /* a function's */
    const struct pointer *pointer;
    struct block *block;
    const struct function *declared_in;
    uint64_t unrolled_size; /* a function's, in instructions */
    bool defined;           /* a type or a table, outside functions */
    bool no_table;          /* a constant that cannot be one */
};

struct translator {
    struct job *job;
    const struct module *module;
    const struct compiler_request *request;
    const struct compiler_reflection *reflection;
    const struct dialect *dialect;
    struct symbol *symbols;
    struct text definitions; /* types, tables and helpers */
    uint64_t tables_size;
    uint64_t collectives; /* the helpers that subgroups.c has defined */
    bool has_ptx;
    bool checked;
    bool has_volatile_buffers;
    bool has_shared_blocks;
    bool has_subgroup_operations;

    /* The function that is being written. */
    const struct function *function;
    struct text declarations;
    struct text body;
    uint32_t indent;
    uint32_t temporaries;
};

/* One operation on each component. In a formula:
 *   $0 to $3   an operand, widened to u32, u64, f32 or f64     $s0 to $s3   sign-extended
 *   $r0 to $r3 an operand as it is held                        $W           the result's width
 *   $T, $S     the result's widened type, and its signed twin  $A           the first operand's
 *   $N         the type that the result is held in */
struct formula {
    uint32_t opcode;
    const char *plain;
    const char *half;    /* for f16 results, of raw operands; default: `plain` in f32 */
    const char *precise; /* under NoContraction; default: `plain` */
    const char *second;  /* for the second member of a struct result */
};

/* Each family's emit_ function returns false for an instruction that is not its own. */

/* values.c */

#define FORMAT(t, ...) job_format((t)->job, __VA_ARGS__)
PRINTF_LIKE(2) void line(struct translator *t, const char *format, ...);
[[noreturn]] void refuse(const struct translator *t, const char *what);
struct symbol *symbol_of(const struct translator *t, uint32_t id);

const char *type_name(struct translator *t, const struct type *type);
const struct type *scalar_of(const struct type *type);
const struct type *result_type(const struct translator *t, const struct instruction *in);
const struct type *operand_type(const struct translator *t, const struct instruction *in,
                                uint32_t at);
uint32_t component_count(const struct type *type);
/* What arithmetic on the type's components is done in. */
const char *wide_name(const struct type *type);
const char *signed_name(const struct type *type);

/* Declares a new variable of a C type. */
const char *temporary(struct translator *t, const char *type);
const char *result(struct translator *t, const struct instruction *in);
const char *value(struct translator *t, uint32_t id);
/* The name of a constant array that lives outside functions, or NULL if it cannot. */
const char *table(struct translator *t, uint32_t id);
/* A scalar is its own every component. */
const char *component(struct translator *t, uint32_t id, uint32_t index);
const struct constant *constant_component(const struct translator *t, uint32_t id, uint32_t index);
const char *wide_component(struct translator *t, uint32_t id, uint32_t index);
const char *signed_component(struct translator *t, uint32_t id, uint32_t index);
/* The part of an expression of a composite type; a scalar again stands for itself. */
const char *part(struct translator *t, const struct type *type, const char *whole, uint32_t index);
const char *widen(struct translator *t, const struct type *type, const char *held);
const char *narrow(struct translator *t, const struct type *type, const char *wide);
const char *to_bits(struct translator *t, const struct type *type, const char *held);
const char *from_bits(struct translator *t, const struct type *type, const char *bits);
/* Sets one component of the result to a wide expression. */
void set_component(struct translator *t, const struct instruction *in, uint32_t index,
                   const char *wide);
/* Opens a loop over an array's elements, and returns its counter. */
const char *open_loop(struct translator *t, uint32_t count);
void close_brace(struct translator *t);
/* What makes a statement depend on a condition, which may be NULL. */
const char *guard(struct translator *t, const char *condition);

/* formulas.c */

const struct formula *find_formula(const struct formula *formulas, size_t count, uint32_t opcode);
/* Sets each component of `target`; the operands start at word `first`. */
void apply_formula(struct translator *t, const struct instruction *in, uint32_t first,
                   const char *formula, const struct type *type, const char *target);
void emit_formula(struct translator *t, const struct instruction *in, uint32_t first,
                  const struct formula *formula);
bool is_precise(const struct translator *t, const struct instruction *in);

/* pointers.c */

struct pointer pointer_of(struct translator *t, uint32_t id);
struct pointer pointer_to_element(struct translator *t, struct pointer pointer, uint32_t index);
/* `index` is a u32 that needs no clamping. */
struct pointer pointer_to_indexed(struct translator *t, struct pointer pointer, const char *index);
/* Whether a pointer has no C variable of its own, and what to write in place of one. */
bool is_translated_away(const struct translator *t, uint32_t id);
const char *pointer_value(struct translator *t, uint32_t id);
bool is_table(struct translator *t, const struct variable *variable);
const char *space_name(enum space space);
const char *address(struct translator *t, const struct pointer *pointer);
/* The condition for `size` bytes to be within bounds, or NULL if they need no check. */
const char *bounds_check(struct translator *t, const struct pointer *pointer, uint32_t size);
bool emit_pointer(struct translator *t, const struct instruction *in);

/* memory.c */

void store(struct translator *t, struct pointer pointer, const char *source);
void declare_variable(struct translator *t, const struct variable *variable, const char *name);
bool emit_memory(struct translator *t, const struct instruction *in);

/* matrices.c */

/* The wide expression of the dot product of two vectors. */
const char *dot_product(struct translator *t, const struct instruction *in, uint32_t a, uint32_t b);
void emit_determinant(struct translator *t, const struct instruction *in, uint32_t matrix);
void emit_inverse(struct translator *t, const struct instruction *in, uint32_t matrix);
bool emit_matrix(struct translator *t, const struct instruction *in);

/* subgroups.c */

bool is_subgroup_operation(const struct translator *t, const struct instruction *in);
bool emit_subgroup(struct translator *t, const struct instruction *in);

/* conversion.c */

void emit_bitcast(struct translator *t, const struct instruction *in, uint32_t source);
bool emit_conversion(struct translator *t, const struct instruction *in);

/* synchronization.c */

bool is_beyond_group(const struct translator *t, uint32_t scope_id);
bool emit_synchronization(struct translator *t, const struct instruction *in);

/* The other families, each in the file of its name. */

bool emit_arithmetic(struct translator *t, const struct instruction *in);
bool emit_composite(struct translator *t, const struct instruction *in);
bool emit_extended(struct translator *t, const struct instruction *in);
bool emit_integer_dot(struct translator *t, const struct instruction *in);

/* control.c */

/* Studies the control flow of every function, before any is written. */
void plan_functions(struct translator *t);
/* Writes the function's blocks to t->body. */
void emit_blocks(struct translator *t);

/* builtins.c: sets an input variable in the kernel. */
void emit_builtin(struct translator *t, const struct variable *variable, const char *name);

/* kernel.c */
void emit_instruction(struct translator *t, const struct instruction *in);
uint32_t group_invocations(const struct translator *t);

#endif
