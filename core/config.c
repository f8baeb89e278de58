#include "config.h"

#include "error.h"
#include "files.h"
#include "variables.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <ini.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#define MAX_FILE_SIZE MIB
#define MAX_LINE_LENGTH 16384
#define MAX_NAME_LENGTH 48 /* inih cuts longer ones */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-.+"

struct parser {
    struct config *config;
    struct config_section *section;
    const char *file;
    const char *rest;
    unsigned line;
    bool after_header; /* the last line that was read opens a section */
    bool announcing;   /* inih is parsing the key that was slipped in after that line */
    hal_status status;
};

static void configure_inih(void)
{
    ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    ini_use_stack = false;
    ini_max_line = ini_initial_alloc = MAX_LINE_LENGTH + 3;
    ini_inline_comment_prefixes = ";#";
}

/* inih reports keys alone, which would hide an empty or repeated section. So every header is
 * followed by a key that is not in the file. */
static char *next_line(char *line, int capacity, void *stream)
{
    struct parser *parser = stream;
    parser->announcing = parser->after_header;
    parser->after_header = false;
    if (parser->announcing) {
        snprintf(line, (size_t)capacity, "section=");
        return line;
    }
    if (!*parser->rest)
        return nullptr;

    size_t length = strcspn(parser->rest, "\r\n");
    parser->line++;
    if (length > MAX_LINE_LENGTH) {
        parser->status =
            FAIL(HAL_ERROR_CONFIG, "the line is longer than %d bytes", MAX_LINE_LENGTH);
        return nullptr;
    }
    snprintf(line, (size_t)capacity, "%.*s", (int)length, parser->rest);
    parser->after_header = line[strspn(line, " \t")] == '[';
    parser->rest += length;
    parser->rest += *parser->rest == '\r';
    parser->rest += *parser->rest == '\n';
    return line;
}

static hal_status copy_lower_case(const char *text, char **copy)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && isblank((unsigned char)text[length - 1]))
        length--;
    TRY(format_text(copy, "%.*s", (int)length, text));
    for (char *letter = *copy; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    return HAL_OK;
}

static hal_status add_section(struct parser *parser, const char *name)
{
    struct config_section *section = calloc(1, sizeof *section);
    if (!section)
        return FAIL_NO_MEMORY();
    struct config_section **end = &parser->config->sections;
    while (*end)
        end = &(*end)->next;
    *end = parser->section = section;
    parser->config->section_count++;
    section->line = parser->line;
    TRY(format_text(&section->file, "%s", parser->file));
    TRY(copy_lower_case(name, &section->name));

    size_t length = strlen(section->name);
    if (length == 0 || strlen(name) > MAX_NAME_LENGTH ||
        strspn(section->name, NAME_CHARACTERS) != length)
        return FAIL(HAL_ERROR_CONFIG, "[%s]: a name has 1 to %d letters, digits or any of _-.+",
                    name, MAX_NAME_LENGTH);
    const struct config_section *first = config_section(parser->config, section->name);
    if (first != section)
        return FAIL(HAL_ERROR_CONFIG, "section [%s] is repeated: it first stands at %s:%u",
                    section->name, first->file, first->line);
    return HAL_OK;
}

static hal_status add_option(struct parser *parser, const char *key, const char *value)
{
    struct config_section *section = parser->section;
    if (!section)
        return FAIL(HAL_ERROR_CONFIG, "key \"%s\" stands before the first [section]", key);
    if (config_value(section, key))
        return FAIL(HAL_ERROR_CONFIG, "key \"%s\" is repeated in [%s]", key, section->name);

    struct config_option *option = malloc(sizeof *option);
    if (!option)
        return FAIL_NO_MEMORY();
    *option = (struct config_option){.next = section->options, .line = parser->line};
    section->options = option;
    TRY(copy_lower_case(key, &option->key));
    int length = (int)strlen(value);
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    return format_text(&option->value, "%.*s", length - 2 * quoted, value + quoted);
}

static int handle_key(void *user, const char *section, const char *key, const char *value)
{
    struct parser *parser = user;
    parser->status =
        parser->announcing ? add_section(parser, section) : add_option(parser, key, value);
    return parser->status == HAL_OK;
}

static hal_status parse_text(struct config *config, const char *file, struct bytes *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_inih);
    if (bytes_to_text(text, file) != HAL_OK)
        return HAL_ERROR_CONFIG;

    struct parser parser = {.config = config, .file = file, .rest = text->data};
    int result = ini_parse_stream(next_line, &parser, handle_key, &parser);
    if (result < 0)
        return FAIL_NO_MEMORY();
    if (result > 0 && parser.status == HAL_OK)
        parser.status = FAIL(HAL_ERROR_CONFIG, "expected [section] or key = value");
    if (parser.status != HAL_OK)
        error_prepend("%s:%u: ", file, parser.line);
    return parser.status;
}

static hal_status parse_file(struct config *config, const char *file)
{
    struct bytes text;
    hal_status status = file_read(file, MAX_FILE_SIZE, &text);
    if (status == HAL_OK)
        status = parse_text(config, file, &text);
    free(text.data);
    return status;
}

static int is_conf_file(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix && strcmp(suffix, ".conf") == 0;
}

static hal_status parse_folder(struct config *config, const char *folder)
{
    struct dirent **entries = nullptr;
    int count = scandir(folder, &entries, is_conf_file, versionsort);
    if (count < 0)
        return errno == ENOENT ? HAL_OK : FAIL(HAL_ERROR_CONFIG, "cannot read %s: %m", folder);
    hal_status status = HAL_OK;
    for (int i = 0; i < count; i++) {
        char *file = nullptr;
        if (status == HAL_OK)
            status = format_text(&file, "%s/%s", folder, entries[i]->d_name);
        if (status == HAL_OK)
            status = parse_file(config, file);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static hal_status parse_drop_ins(struct config *config)
{
    const char *slash = strrchr(config->path, '/');
    char *folder;
    TRY(format_text(&folder, "%.*splugins.conf.d", slash ? (int)(slash + 1 - config->path) : 0,
                    config->path));
    hal_status status = parse_folder(config, folder);
    free(folder);
    return status;
}

static hal_status choose_file(const char *named, char **path)
{
    if (!named || !*named)
        named = variable("HAL_PLUGINS_CONF");
    if (named)
        return format_text(path, "%s", named);

    char *folder;
    TRY(variable_xdg_folder("XDG_CONFIG_HOME", ".config", &folder));
    if (folder) {
        hal_status status = format_text(path, "%s/plugins.conf", folder);
        free(folder);
        if (status != HAL_OK || access(*path, F_OK) == 0)
            return status;
        free(*path);
    }
    return format_text(path, "%s/plugins.conf", module_folder());
}

hal_status config_read(const char *path, struct config *config)
{
    *config = (struct config){};
    TRY(choose_file(path, &config->path));
    TRY(parse_file(config, config->path));
    TRY(parse_drop_ins(config));
    for (const struct config_section *section = config->sections; section;
         section = section->next) {
        const char *library = config_value(section, "library");
        if (!library || !*library)
            return FAIL(HAL_ERROR_CONFIG, "%s:%u: section [%s] has no \"library\"", section->file,
                        section->line, section->name);
    }
    return HAL_OK;
}

void config_free(struct config *config)
{
    for (struct config_section *section; (section = config->sections);) {
        for (struct config_option *option; (option = section->options);) {
            section->options = option->next;
            free(option->key);
            free(option->value);
            free(option);
        }
        config->sections = section->next;
        free(section->name);
        free(section->file);
        free(section);
    }
    free(config->path);
}

const struct config_section *config_section(const struct config *config, const char *name)
{
    const struct config_section *section = config->sections;
    while (section && strcasecmp(section->name, name) != 0)
        section = section->next;
    return section;
}

const char *config_value(const struct config_section *section, const char *key)
{
    for (const struct config_option *option = section->options; option; option = option->next)
        if (strcasecmp(option->key, key) == 0)
            return option->value;
    return nullptr;
}
