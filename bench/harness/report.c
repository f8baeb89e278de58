#include "report.h"

#include <jansson.h>
#include <stdio.h>

static const char *const state_names[] = {"not run", "absent", "FAILED", "measured"};

row *table_add(table *to, const char *backend_name, const char *workload, unit shown)
{
    to->rows = reallocarray(to->rows, to->row_count + 1, sizeof *to->rows);
    if (!to->rows)
        err(EXIT_FAILURE, "reallocarray");
    row *added = &to->rows[to->row_count++];
    *added = (row){.backend = backend_name, .workload = workload, .unit = shown};
    return added;
}

/* These two give NULL where there is no target. */
static const char *goal_verdict(const goal *judged)
{
    if (judged->least == 0)
        return nullptr;
    return judged->ratio == 0 ? "unknown" : judged->ratio >= judged->least ? "met" : "MISSED";
}

static const char *fact_verdict(const fact *judged)
{
    if (judged->most == 0)
        return nullptr;
    return judged->value <= judged->most ? "met" : "MISSED";
}

static void print_figure(const figure *shown, unit in)
{
    if (shown->state != FIGURE_MEASURED) {
        printf(" %9s     ", shown->state == FIGURE_NOT_RUN ? "-" : state_names[shown->state]);
        return;
    }
    const double value = in.is_rate ? in.scale / shown->median : in.scale * shown->median;
    const double spread = (shown->upper_quartile - shown->lower_quartile) / 2 / shown->median;
    printf(" %9.*f", value < 1 ? 3 : value < 100 ? 2 : 0, value);
    if (shown->sample_count > 1)
        printf(" %3.0f%%", 100 * spread);
    else
        printf("     ");
}

static void print_goals(const goal *goals)
{
    for (size_t i = 0; i < MAX_GOALS && goals[i].against; i++) {
        if (goals[i].ratio == 0)
            continue;
        printf("  %.*fx %s", goals[i].least > 0 && goals[i].ratio < 1.1 ? 3 : 2, goals[i].ratio,
               goals[i].against);
        if (goals[i].least > 0)
            printf(" (%g %s)", goals[i].least, goal_verdict(&goals[i]));
    }
}

static void print_facts(const char *column, const fact *facts)
{
    if (!facts->name)
        return;
    printf("%10s%s:", "", column);
    for (size_t i = 0; i < MAX_FACTS && facts[i].name; i++) {
        printf(" %s=%.0f", facts[i].name, facts[i].value);
        if (facts[i].most > 0)
            printf(" (%.0f %s)", facts[i].most, fact_verdict(&facts[i]));
    }
    putchar('\n');
}

static void print_table(const table *shown)
{
    if (shown->row_count == 0)
        return;
    printf("\n%-40s", shown->name);
    for (size_t c = 0; c < MAX_COLUMNS && shown->columns[c]; c++)
        printf(" %9s  +/-", shown->columns[c]);
    printf("  speed (target)\n");
    for (const row *line = shown->rows; line < shown->rows + shown->row_count; line++) {
        printf("%-7s%-25s%8s", line->backend, line->workload, line->unit.name);
        for (size_t c = 0; c < MAX_COLUMNS && shown->columns[c]; c++)
            print_figure(&line->figures[c], line->unit);
        print_goals(line->goals);
        putchar('\n');
        for (size_t c = 0; c < MAX_COLUMNS; c++)
            print_facts(shown->columns[c], line->facts[c]);
    }
}

static void print_text(const entrant *entrants, size_t entrant_count, const table *tables,
                       size_t table_count)
{
    for (const entrant *runner = entrants; runner < entrants + entrant_count; runner++)
        if (runner->name && !runner->unlisted)
            printf("%-7s%-7s %s\n", runner->request.backend, entrant_role(runner),
                   runner->opened ? runner->device.name : "(unavailable)");
    for (size_t i = 0; i < table_count; i++)
        print_table(&tables[i]);
    printf("\nMedians; +/- is half the interquartile range.\n");
}

static json_t *positive_json(double value)
{
    return value > 0 ? json_real(value) : nullptr;
}

static json_t *figure_json(const figure *shown, const fact *facts)
{
    json_t *object = json_pack("{ss}", "state", state_names[shown->state]);
    if (shown->state == FIGURE_MEASURED)
        json_object_update_new(object, json_pack("{sf sf sf si}", "median", shown->median,
                                                 "lower_quartile", shown->lower_quartile,
                                                 "upper_quartile", shown->upper_quartile, "samples",
                                                 (int)shown->sample_count));
    for (const fact *noted = facts; noted < facts + MAX_FACTS && noted->name; noted++)
        json_object_set_new(object, noted->name,
                            json_pack("{sf so* ss*}", "value", noted->value, "target",
                                      positive_json(noted->most), "verdict", fact_verdict(noted)));
    return object;
}

static json_t *row_json(const table *within, const row *line)
{
    json_t *object =
        json_pack("{ss ss ss sf sb}", "backend", line->backend, "workload", line->workload, "unit",
                  line->unit.name, "scale", line->unit.scale, "is_rate", line->unit.is_rate);
    for (size_t c = 0; c < MAX_COLUMNS && within->columns[c]; c++)
        json_object_set_new(object, within->columns[c],
                            figure_json(&line->figures[c], line->facts[c]));
    json_t *speeds = json_array();
    for (const goal *aim = line->goals; aim < line->goals + MAX_GOALS && aim->against; aim++)
        json_array_append_new(speeds,
                              json_pack("{ss so* so* ss*}", "against", aim->against, "ratio",
                                        positive_json(aim->ratio), "target",
                                        positive_json(aim->least), "verdict", goal_verdict(aim)));
    json_object_set_new(object, "speed", speeds);
    return object;
}

static void print_json(const entrant *entrants, size_t entrant_count, const table *tables,
                       size_t table_count)
{
    json_t *devices = json_array(), *root = json_pack("{so}", "devices", devices);
    for (const entrant *runner = entrants; runner < entrants + entrant_count; runner++)
        if (runner->opened && !runner->unlisted)
            json_array_append_new(
                devices, json_pack("{ss ss so?}", "backend", runner->request.backend, "contender",
                                   entrant_role(runner), "name", json_string(runner->device.name)));
    for (const table *shown = tables; shown < tables + table_count; shown++) {
        json_t *rows = json_array();
        for (size_t i = 0; i < shown->row_count; i++)
            json_array_append_new(rows, row_json(shown, &shown->rows[i]));
        json_object_set_new(root, shown->name, rows);
    }
    if (json_dumpf(root, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) != 0)
        FAIL("could not write the JSON");
    putchar('\n');
    json_decref(root);
}

int report(const entrant *entrants, size_t entrant_count, table *tables, size_t table_count,
           bool json, bool devices_required)
{
    (json ? print_json : print_text)(entrants, entrant_count, tables, table_count);
    bool any_opened = false, any_failed = false;
    for (size_t i = 0; i < entrant_count; i++) {
        any_opened |= entrants[i].opened;
        any_failed |= entrant_failed(&entrants[i], devices_required);
    }
    for (table *shown = tables; shown < tables + table_count; shown++)
        free(shown->rows);
    return any_opened && !any_failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
