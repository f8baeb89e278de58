/* A SPIR-V module, indexed by id. Modules that are newer than the validator come here unchecked,
 * so every word and id is reached through a function that checks it. */
#ifndef HAL_COMPILER_MODULE_H
#define HAL_COMPILER_MODULE_H

#include "job.h"

#include <spirv/unified1/spirv.h>
#include <sys/param.h>

#define HEADER_WORDS 5

/* Newer than the oldest SPIRV-Headers that libhal builds with. */
#define OP_EXT_INST_WITH_FORWARD_REFS 4433
#define MODE_MAXIMALLY_RECONVERGES 6023

struct instruction {
    struct job *job;
    uint32_t *words; /* the first is stale once `opcode` or `length` is changed */
    uint32_t opcode;
    uint32_t length;
    uint32_t result;      /* or 0 */
    uint32_t result_type; /* or 0 */
    bool dropped;         /* it counts as absent, and is not written */
};

enum decoration_flag {
    DECORATED_SET = 1 << 0,
    DECORATED_BINDING = 1 << 1,
    DECORATED_BUILTIN = 1 << 2,
    DECORATED_SPEC_ID = 1 << 3,
    DECORATED_BLOCK = 1 << 4,
    DECORATED_BUFFER_BLOCK = 1 << 5,
    DECORATED_ROW_MAJOR = 1 << 6,
    DECORATED_COHERENT = 1 << 7,
    DECORATED_VOLATILE = 1 << 8,
    DECORATED_NON_WRITABLE = 1 << 9,
    DECORATED_NO_CONTRACTION = 1 << 10,
};

/* Those that matter here. What is absent is 0. */
struct decorations {
    uint32_t flags;
    uint32_t set;
    uint32_t binding;
    uint32_t builtin;
    uint32_t spec_id;
    uint32_t offset;
    uint32_t array_stride;
    uint32_t matrix_stride;
    uint32_t rounding;
};

struct member_decorations {
    struct member_decorations *next;
    uint32_t member;
    struct decorations decorations;
};

enum type_kind {
    TYPE_OPAQUE, /* void, functions, images, and whatever is too new to be known */
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
};

struct member {
    const struct type *type;
    struct decorations decorations;
    uint64_t natural_offset;
};

/* The natural layout is libhal's own, for memory whose layout the module leaves open. */
struct type {
    enum type_kind kind;
    uint32_t id;
    uint32_t width; /* in bits, of a scalar or of a vector's or matrix's components */
    uint32_t count; /* of elements or members; 0 for a runtime array */
    uint32_t depth;
    uint32_t nested_members; /* of all structs within, each counted as often as it is named */
    uint32_t natural_alignment;
    uint64_t natural_size;
    uint64_t explicit_size;     /* of a struct */
    const struct type *element; /* or what a pointer points to */
    const struct member *members;
    SpvStorageClass storage; /* of a pointer */
    bool is_signed;
    bool read_only; /* a struct whose members are all NonWritable */
    struct decorations decorations;
};

struct constant {
    uint64_t bits;                          /* of a scalar, zero-extended */
    const struct constant *const *elements; /* NULL in a composite that is all zero */
    uint32_t count;
};

struct variable {
    struct variable *next; /* among the module's global variables */
    uint32_t id;
    SpvStorageClass storage;
    const struct type *type; /* of its contents */
    uint32_t initializer;    /* or 0 */

    /* From find_uses(). */
    bool used;
    hal_access access;
    uint32_t stored_constant; /* the one constant that it is ever given, or 0 */
    bool varies;              /* it is written in some other way */

    /* From reflect(). */
    uint32_t parameter;    /* a buffer's first */
    uint32_t buffer_count; /* 0 unless it is a buffer or an array of them */
    uint32_t shared_offset;
};

struct function {
    struct function *next_used; /* callees come before their callers */
    const struct instruction *first;
    const struct instruction *end; /* its OpFunctionEnd */
    uint64_t inlined_size;         /* its instructions, and for each call its callee's */
    uint32_t call_nesting;         /* 0 if it calls nothing */
    bool visiting;
    bool used;
};

struct definition {
    const struct instruction *instruction;
    struct decorations *decorations;
    struct member_decorations *member_decorations;
    const struct type *type; /* the one that it declares, or that it has */
    const struct constant *constant;
    struct variable *variable; /* the one that it is, or that it points into */
    struct function *function;
};

struct module {
    struct job *job;
    uint32_t *words;
    uint32_t version;
    uint32_t bound;
    struct instruction *instructions;
    struct instruction *end;
    struct definition *definitions;
    struct variable *variables;
    const struct instruction *entry_point;
    struct function *used_functions; /* ends with the entry point's */
};

#define FOR_EACH_INSTRUCTION(in, module)                                                           \
    for (struct instruction * (in) = (module)->instructions; (in) < (module)->end; (in)++)

#define MALFORMED(job, ...) job_fail(job, HAL_ERROR_COMPILE, "invalid SPIR-V: " __VA_ARGS__)

/* module.c */

/* Splits a copy of the words into instructions, and indexes results and decorations. */
struct module *module_read(struct job *job, const uint32_t *words, size_t word_count);
struct bytes module_write(const struct module *module);
void write_instruction(struct text *out, const struct instruction *in);

uint32_t word(const struct instruction *in, uint32_t index);
const char *string_at(const struct instruction *in, uint32_t index);
struct definition *definition_of(const struct module *module, uint32_t id);
const struct decorations *decorations_of(const struct module *module, uint32_t id);
void merge_decorations(struct decorations *into, const struct decorations *from);

/* specialize.c */

/* Freezes the request's constants, and drops what has no meaning for its target. */
void specialize(struct module *module, const struct compiler_request *request);

/* capabilities.c */

struct capabilities {
    hal_features features;
    bool too_new;        /* for the validator */
    const char *refused; /* the name of one that the target can never have, or NULL */
};

struct capabilities read_capabilities(const struct module *module, enum compiler_format format);

/* validate.c */

[[noreturn]] void fail_for_control_nesting(struct job *job);
/* Returns the features that the module's layouts need. */
hal_features validate(const struct module *module);
/* NULL if SPIRV-Tools is older than the capability. */
const char *capability_name(struct job *job, uint32_t capability);
const char *opcode_name(uint32_t opcode);

/* operands.c */

/* Adds to what the validator checks. */
void check_operands(const struct module *module);

/* declarations.c */

/* Works out the types, constants, variables and functions. */
void read_declarations(struct module *module);
const struct type *type_of(const struct module *module, uint32_t id);
const struct type *element_type(const struct module *module, const struct type *type,
                                uint32_t index);
/* The size of a type in a block; `member` holds the layout of its matrices. */
uint64_t explicit_size(const struct type *type, const struct decorations *member);

/* constants.c */

/* NULL if the instruction is no constant, or one that is too new to be known. */
const struct constant *evaluate_constant(const struct module *module, const struct instruction *in);
const struct constant *constant_element(const struct constant *constant, uint32_t index);
/* Fails unless the id is a constant. */
uint64_t constant_value(const struct module *module, uint32_t id);
int64_t sign_extend(uint64_t bits, uint32_t width);
double float_value(uint64_t bits, uint32_t width);

/* calls.c */

/* Refuses recursion, and what is past a limit. */
void check_calls(const struct module *module);

/* uses.c */

/* Marks the functions and variables that the entry point reaches, and what it does to them. */
void find_uses(struct module *module);
/* Whether the result, if it is a pointer, leads into what the first operand points to. */
bool derives_pointer(const struct instruction *in);

/* reflect.c */

void choose_entry_point(struct module *module, const char *name);
/* Adds to reflection->features, and fills in the rest. */
void reflect(struct module *module, struct compiler_reflection *reflection);
/* The entry point's next execution mode after `previous`, which may be NULL. */
struct instruction *next_execution_mode(const struct module *module, struct instruction *previous);

/* rebind.c */

/* The module as <hal/plugin.h> describes it. */
struct bytes rebind(struct module *module, const struct compiler_reflection *reflection);

#endif
