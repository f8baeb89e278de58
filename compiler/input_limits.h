/* Past any of these, a kernel is refused with HAL_ERROR_LIMIT. docs/kernels.md lists them. */
#ifndef HAL_COMPILER_INPUT_LIMITS_H
#define HAL_COMPILER_INPUT_LIMITS_H

#define MAX_SOURCE_SIZE (16u << 20) /* of GLSL with its includes */
#define MAX_INCLUDE_DEPTH 32u
#define MAX_INCLUDES 4096u
#define MAX_STATEMENT_OPERATORS (1u << 18)
#define MAX_MODULE_SIZE (16u << 20)
#define MAX_ID_BOUND (1u << 20)
#define MAX_TYPE_NESTING 64u
#define MAX_TYPE_MEMBERS (1u << 16)    /* with those of nested structs */
#define MAX_FUNCTION_BLOCKS (1u << 16) /* the validator's time grows with their square */
#define MAX_INLINED_SIZE (1u << 22)    /* in instructions; every GPU compiler inlines all calls */
#define MAX_CALL_NESTING 256u
#define MAX_CONTROL_NESTING 256u
#define MAX_PRIVATE_SIZE (256u << 10) /* of one variable or value */
#define MAX_SHARED_SIZE (16u << 20)
#define MAX_WORKING_MEMORY (512u << 20)

#endif
