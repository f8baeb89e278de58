#include "glsl/includes.h"

#include "input_limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARKER "hal_include_"

/* The main source, or one #include directive. Its index is its GLSL source string number. */
struct unit {
    const char *name; /* as the directive spells it */
    const char *path;
    const char *text; /* NULL until it is expanded */
    struct unit *parent;
    struct unit *first_child;
    struct unit *next_sibling;
    uint32_t index;
    uint32_t depth;
    uint32_t line; /* of the directive, in its parent */
    bool quoted;
    /* Why it could not be expanded. That only counts if the last round still reaches it. */
    const char *problem;
    hal_status problem_status;
};

struct includes {
    struct job *job;
    const struct compiler_glsl *glsl;
    struct unit *units[MAX_INCLUDES + 1];
    uint32_t unit_count;
    size_t source_size;
};

static struct unit *add_unit(struct includes *includes, struct unit unit)
{
    if (includes->unit_count > MAX_INCLUDES)
        job_fail(includes->job, HAL_ERROR_LIMIT,
                 "%s is past the limit of %u #include directives; does a file include itself?",
                 includes->glsl->name, MAX_INCLUDES);
    struct unit *added = NEW(includes->job, struct unit, 1);
    *added = unit;
    added->index = includes->unit_count++;
    includes->units[added->index] = added;
    return added;
}

static void set_text(struct includes *includes, struct unit *unit, const char *text)
{
    unit->text = text;
    includes->source_size += strlen(text);
    if (includes->source_size > MAX_SOURCE_SIZE)
        job_fail(includes->job, HAL_ERROR_LIMIT,
                 "%s, with its includes, is past the limit of %u MiB of source",
                 includes->glsl->name, MAX_SOURCE_SIZE >> 20);
}

struct includes *includes_create(struct job *job, const struct compiler_glsl *glsl)
{
    struct includes *includes = NEW(job, struct includes, 1);
    includes->job = job;
    includes->glsl = glsl;
    set_text(includes, add_unit(includes, (struct unit){.path = glsl->name}), glsl->source);
    return includes;
}

/* Scanning. A cursor never rests on a backslash that joins two lines. */

static size_t newline_size(const char *at)
{
    return at[0] == '\r' && at[1] == '\n' ? 2 : at[0] == '\r' || at[0] == '\n';
}

static const char *skip_joints(const char *at)
{
    while (*at == '\\' && newline_size(at + 1))
        at += 1 + newline_size(at + 1);
    return at;
}

static const char *advance(const char *at)
{
    return skip_joints(at + 1);
}

/* The end of `word` if it starts here, else NULL. */
static const char *match(const char *at, const char *word)
{
    for (; *word; word++, at = advance(at))
        if (*at != *word)
            return nullptr;
    return at;
}

static const char *skip_blanks_and_comments(const char *at)
{
    for (;;) {
        const char *after = match(at, "/*");
        if (*at && strchr(" \t\v\f", *at)) {
            at = advance(at);
        } else if (match(at, "//")) {
            while (*at && !newline_size(at))
                at = advance(at);
        } else if (after) {
            for (at = after; *at && !(after = match(at, "*/"));)
                at = advance(at);
            at = *at ? after : at;
        } else {
            return at;
        }
    }
}

/* The closing character of the quoted or bracketed text that opens here, else NULL. */
static const char *find_closing(const char *opening)
{
    const char *end = opening + 1 + strcspn(opening + 1, *opening == '<' ? ">\r\n" : "\"\r\n");
    return *end && !newline_size(end) ? end : nullptr;
}

struct cursor {
    const char *copied; /* what comes before is in the output */
    uint32_t line;      /* of `copied` */
};

static void skip_to(struct cursor *cursor, const char *end)
{
    for (; cursor->copied < end; cursor->copied++)
        cursor->line += newline_size(cursor->copied) == 1;
}

static void copy_to(struct text *out, struct cursor *cursor, const char *end)
{
    text_append(out, cursor->copied, (size_t)(end - cursor->copied));
    skip_to(cursor, end);
}

static void flatten_unit(struct includes *includes, struct unit *unit, struct text *out)
{
    struct cursor cursor = {unit->text, 1};
    struct unit **child = &unit->first_child;
    bool renumber = false;
    const char *at = skip_joints(unit->text);
    while (*(at = skip_blanks_and_comments(at))) {
        if (renumber && newline_size(at)) {
            copy_to(out, &cursor, at + newline_size(at));
            text_print(out, "#line %u %u\n", cursor.line, unit->index);
            renumber = false;
            at = skip_joints(cursor.copied);
            continue;
        }
        const char *closing = *at == '"' ? find_closing(at) : nullptr;
        if (*at != '#') {
            at = advance(closing ? closing : at);
            continue;
        }

        const char *directive = at;
        at = skip_blanks_and_comments(advance(at));
        /* The #line that follows an include is lost with it when a condition skips them. */
        if (child != &unit->first_child && (match(at, "el") || match(at, "endif")))
            renumber = true;
        const char *after = match(at, "include");
        const char *opening = after ? skip_blanks_and_comments(after) : nullptr;
        if (!opening || (*opening != '"' && *opening != '<'))
            continue;

        copy_to(out, &cursor, directive);
        closing = find_closing(opening);
        if (!closing) {
            text_print(out, "#error the name of the included file is not closed: ");
            skip_to(&cursor, opening + 1);
            at = advance(opening);
            continue;
        }
        if (!*child)
            *child =
                add_unit(includes, (struct unit){.name = job_format(includes->job, "%.*s",
                                                                    (int)(closing - opening - 1),
                                                                    opening + 1),
                                                 .parent = unit,
                                                 .depth = unit->depth + 1,
                                                 .line = cursor.line,
                                                 .quoted = *opening == '"'});
        skip_to(&cursor, closing + 1);
        if ((*child)->text) {
            text_print(out, "#line 1 %u\n", (*child)->index);
            flatten_unit(includes, *child, out);
            text_print(out, "\n\n#line %u %u\n", cursor.line, unit->index);
        } else {
            text_print(out, "#error " MARKER "%u ", (*child)->index);
        }
        child = &(*child)->next_sibling;
        at = advance(closing);
    }
    copy_to(out, &cursor, at);
}

const char *includes_flatten(struct includes *includes)
{
    struct text out = {.job = includes->job};
    flatten_unit(includes, includes->units[0], &out);
    text_append(&out, "\n", 1);
    return out.data;
}

static bool try_file(struct includes *includes, struct unit *unit, const char *folder,
                     struct text *tried)
{
    const char *path = folder ? job_format(includes->job, "%s/%s", folder, unit->name) : unit->name;
    char *text = includes->glsl->read_file(includes->glsl->context, path);
    if (!text) {
        text_print(tried, "%s%s", tried->size ? ", " : "tried ", path);
        return false;
    }
    unit->path = path;
    set_text(includes, unit, job_own(includes->job, text, free));
    return true;
}

static const char *folder_of(const struct includes *includes, const struct unit *unit)
{
    if (!unit->parent)
        return includes->glsl->folder;
    int size = (int)(strrchr(unit->path, '/') - unit->path);
    return job_format(includes->job, "%.*s", size, unit->path);
}

static bool find_file(struct includes *includes, struct unit *unit, struct text *tried)
{
    if (unit->name[0] == '/')
        return try_file(includes, unit, nullptr, tried);
    const char *folder = unit->quoted ? folder_of(includes, unit->parent) : nullptr;
    if (folder && try_file(includes, unit, folder, tried))
        return true;
    for (uint32_t i = 0; i < includes->glsl->include_dir_count; i++)
        if (try_file(includes, unit, includes->glsl->include_dirs[i], tried))
            return true;
    return false;
}

static void expand_unit(struct includes *includes, struct unit *unit)
{
    struct text tried = {.job = includes->job};
    if (unit->depth > MAX_INCLUDE_DEPTH) {
        unit->problem_status = HAL_ERROR_LIMIT;
        unit->problem = job_format(includes->job, "it is past the include depth limit of %u",
                                   MAX_INCLUDE_DEPTH);
    } else if (!find_file(includes, unit, &tried)) {
        unit->problem_status = HAL_ERROR_COMPILE;
        unit->problem = tried.size ? tried.data : "there is no folder to search";
    }
}

/* The next directive that the log names, or NULL. */
static struct unit *next_reached(const struct includes *includes, const char **log)
{
    for (const char *found; (found = strstr(*log, MARKER));) {
        *log = found + strlen(MARKER);
        unsigned long index = strtoul(*log, nullptr, 10);
        if (index < includes->unit_count && !includes->units[index]->text)
            return includes->units[index];
    }
    return nullptr;
}

bool includes_expand(struct includes *includes, const char *log)
{
    bool expanded = false;
    for (struct unit *unit; (unit = next_reached(includes, &log));) {
        if (!unit->problem)
            expand_unit(includes, unit);
        /* Until something before it changes, this is the source's first error. */
        if (unit->problem && !expanded)
            job_fail(includes->job, unit->problem_status, "%s:%u: cannot include \"%s\": %s",
                     unit->parent->path, unit->line, unit->name, unit->problem);
        expanded = true;
    }
    return expanded;
}

void includes_fail(const struct includes *includes, const char *log)
{
    struct text out = {.job = includes->job};
    while (*log) {
        const char *end = log + strcspn(log, "\n");
        /* A line about the source reads "ERROR: number:line: text". */
        const char *place = log + strspn(log, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        char *rest = nullptr;
        unsigned long index = 0;
        if (strncmp(place, ": ", 2) == 0 && isdigit((unsigned char)place[2]))
            index = strtoul(place + 2, &rest, 10);
        if (rest && *rest == ':' && index < includes->unit_count && includes->units[index]->path)
            text_print(&out, "\n%.*s: %s%.*s", (int)(place - log), log,
                       includes->units[index]->path, (int)(end - rest), rest);
        else if (end > log)
            text_print(&out, "\n%.*s", (int)(end - log), log);
        log = end + (*end == '\n');
    }
    job_fail(includes->job, HAL_ERROR_COMPILE, "%s is not valid GLSL:%s", includes->glsl->name,
             text_string(&out));
}
