/* The command line that the benchmarks share. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

typedef struct name_list {
    const char *const *names;
    size_t count;
} name_list;

typedef struct program {
    const char *summary;
    name_list workloads, contenders;
    const char *variant, *variant_help; /* the program's one switch of its own */
    double seconds;
} program;

typedef struct options {
    uint32_t backends, workloads, contenders; /* a bit for each chosen name */
    bool backends_named;                      /* so one that is missing is a failure */
    bool variant;
    bool json;
    double seconds;
    unsigned timeout;
    unsigned rounds;
} options;

/* Exits after --help, and with status 2 after wrong usage. */
options options_parse(const program *about, int argc, char **argv);

static inline bool chosen(uint32_t set, size_t index)
{
    return set >> index & 1;
}

#endif
