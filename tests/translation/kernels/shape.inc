// The shape of a table, for C, GLSL and SPIR-V assembly alike.
#define GROUPS 4
#define GROUP_SIZE 76 // whole quads, but a partly filled last subgroup at every size from 8 up
#define SAMPLES 304   // GROUPS * GROUP_SIZE
#define MAX_ROWS 256
#define SCRATCH_WORDS 65536 // binding 2, zeroed
#define PATTERN_WORDS 1024  // binding 3
#define PUSH_WORDS 32
