/* Rows of figures and the targets that they are held to, printed as a table or as JSON. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "entrant.h"

#define MAX_COLUMNS 3
#define MAX_GOALS 2
#define MAX_FACTS 8

typedef struct unit {
    const char *name;
    double scale;
    bool is_rate; /* the table shows scale / seconds, and not scale * seconds */
} unit;

typedef struct goal {
    const char *against; /* NULL ends the list */
    double least;        /* ratio of speed; 0 where there is no target */
    double ratio;        /* 0 where a side is missing */
} goal;

/* Something that a workload found besides its time. */
typedef struct fact {
    const char *name; /* NULL ends the list */
    double value;
    double most; /* the target, or 0 */
} fact;

typedef struct row {
    const char *backend, *workload;
    unit unit;
    figure figures[MAX_COLUMNS];
    goal goals[MAX_GOALS];
    fact facts[MAX_COLUMNS][MAX_FACTS];
} row;

typedef struct table {
    const char *name;
    const char *columns[MAX_COLUMNS]; /* NULL for one that is not used */
    row *rows;
    size_t row_count;
} table;

/* Appends a zeroed row, which stays where it is until the next. */
row *table_add(table *to, const char *backend_name, const char *workload, unit shown);

/* Prints the devices that the entrants opened, then the tables, and frees their rows. Returns the
 * program's exit status. */
int report(const entrant *entrants, size_t entrant_count, table *tables, size_t table_count,
           bool json, bool devices_required);

#endif
