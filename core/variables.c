#include "variables.h"

#include "error.h"
#include "files.h"

#include <ctype.h>
#include <strings.h>

const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : nullptr;
}

/* "K", "Ki" and "KiB" are 1024, and "kB" is 1000. Gives 0 for an unknown unit. */
static double parse_unit(const char *unit)
{
    static const char prefixes[] = "kmgt";
    if (!*unit || strcasecmp(unit, "b") == 0)
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)*unit++));
    bool decimal = strcasecmp(unit, "b") == 0;
    if (!prefix || !(decimal || !*unit || !strcasecmp(unit, "i") || !strcasecmp(unit, "ib")))
        return 0;
    double scale = 1;
    for (const char *step = prefixes; step <= prefix; step++)
        scale *= decimal ? 1000 : 1024;
    return scale;
}

hal_status variable_size(const char *name, uint64_t *size)
{
    const char *text = variable(name);
    if (!text)
        return HAL_OK;

    /* Not strtod(), whose decimal point follows the program's locale. */
    const char *cursor = text + strspn(text, " ");
    double number = 0, divisor = 1;
    for (; isdigit((unsigned char)*cursor); cursor++)
        number = number * 10 + (*cursor - '0');
    if (*cursor == '.')
        for (cursor++; isdigit((unsigned char)*cursor); cursor++) {
            number = number * 10 + (*cursor - '0');
            divisor *= 10;
        }
    double bytes = number * parse_unit(cursor + strspn(cursor, " ")) / divisor;
    if (!(bytes >= 1 && bytes < 0x1p63))
        return FAIL(HAL_ERROR_CONFIG, "%s is \"%s\": expected a size above 0, such as 2GiB", name,
                    text);
    *size = (uint64_t)bytes;
    return HAL_OK;
}

hal_status variable_local_rank(uint32_t *rank)
{
    /* A launcher's own come first, since one may run within a single task of a scheduler. */
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                        "MV2_COMM_WORLD_LOCAL_RANK",
                                        "MPI_LOCALRANKID",
                                        "PALS_LOCAL_RANKID",
                                        "LOCAL_RANK",
                                        "SLURM_LOCALID"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = variable(names[i]);
        if (!text)
            continue;
        size_t digits = strspn(text, "0123456789");
        if (text[digits] || digits > 9)
            return FAIL(HAL_ERROR_CONFIG, "%s is \"%s\", which is no rank", names[i], text);
        *rank = (uint32_t)strtoul(text, nullptr, 10);
        return HAL_OK;
    }
    error_set("the device is \"local-rank\", but no launcher has set any of");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        error_append(" %s", names[i]);
    return HAL_ERROR_CONFIG;
}

hal_status variable_xdg_folder(const char *name, const char *below_home, char **folder)
{
    const char *base = variable(name);
    const char *home = variable("HOME");
    *folder = nullptr;
    if (base && *base == '/') /* the XDG specification says to pass over a relative path */
        return format_text(folder, "%s/hal", base);
    return home && *home == '/' ? format_text(folder, "%s/%s/hal", home, below_home) : HAL_OK;
}
