/* plugins.conf. */
#ifndef HAL_CORE_CONFIG_H
#define HAL_CORE_CONFIG_H

#include <hal/base.h>

struct config_option {
    struct config_option *next;
    char *key; /* in lower case */
    char *value;
    unsigned line;
};

struct config_section {
    struct config_section *next;
    char *name; /* in lower case */
    char *file;
    unsigned line;
    struct config_option *options; /* "library" is always among them */
};

struct config {
    char *path;
    struct config_section *sections;
    uint32_t section_count;
};

/* Reads `path` (NULL: the default file) and the *.conf files in plugins.conf.d beside it.
 * The caller frees `config` whether or not this succeeds. */
hal_status config_read(const char *path, struct config *config);
void config_free(struct config *config);

const struct config_section *config_section(const struct config *config, const char *name);
const char *config_value(const struct config_section *section, const char *key);

#endif
