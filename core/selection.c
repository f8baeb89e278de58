/* Choosing a device among the backends. */
#include "device.h"
#include "error.h"
#include "files.h"
#include "log.h"
#include "names.h"
#include "variables.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define MAX_CANDIDATES 256

/* A lower rank is better. */
#define RANK_PER_BACKEND (HAL_DEVICE_CPU + 1)
#define RANK_NOT_PORTABLE 0x10000

struct candidate {
    const struct backend *backend;
    const hal_device_info *info;
    uint32_t rank;
};

struct search {
    const hal_device_desc *desc;
    const char *backends; /* as named, or NULL */
    const char *device;
    uint32_t local_rank; /* which of the best devices to take */
    struct candidate candidates[MAX_CANDIDATES];
    uint32_t candidate_count;
    uint32_t backend_count;
    hal_status failure;
    char reasons[ERROR_CAPACITY]; /* a line for each thing that was passed over */
};

static bool matches_uuid(const char *wanted, const uint8_t uuid[16])
{
    if (strncasecmp(wanted, "GPU-", 4) == 0)
        wanted += 4;
    for (int digit = 0; digit < 32; digit++, wanted++) {
        wanted += *wanted == '-';
        int nibble = uuid[digit / 2] >> (digit % 2 ? 0 : 4) & 15;
        if (tolower((unsigned char)*wanted) != "0123456789abcdef"[nibble])
            return false;
    }
    return !*wanted && !all_zero(uuid, 16);
}

/* The domain may be left out if it is 0, or have more digits, as nvidia-smi prints it. */
static bool matches_pci_address(const char *wanted, const char *address)
{
    const char *bus = strchr(address, ':');
    if (!bus)
        return false;
    if (strcasecmp(wanted, bus + 1) == 0)
        return strtoul(address, nullptr, 16) == 0;
    char *rest;
    return strtoul(wanted, &rest, 16) == strtoul(address, nullptr, 16) && !strcasecmp(rest, bus);
}

static bool matches_device(const char *wanted, const hal_device_info *info)
{
    /* Longer numbers are model names, like 4090. */
    size_t digits = strspn(wanted, "0123456789");
    if (digits <= 2 && !wanted[digits])
        return strtoul(wanted, nullptr, 10) == info->index;
    return matches_uuid(wanted, info->uuid) || matches_pci_address(wanted, info->pci_address) ||
           strcasestr(info->name, wanted);
}

static hal_status check_suitable(const struct search *search, const hal_device_info *info)
{
    if (search->device && !matches_device(search->device, info))
        return FAIL(HAL_ERROR_UNAVAILABLE, "does not match \"%s\"", search->device);
    if (!search->device && info->hidden)
        return FAIL(HAL_ERROR_UNAVAILABLE, "a scheduler hides it (CUDA_VISIBLE_DEVICES)");
    hal_features required = search->desc->required_features;
    if (!search->backends && !search->device)
        required |= HAL_FEATURE_PORTABLE_KERNELS;
    if (required & ~info->features) {
        error_set("lacks ");
        error_append_features(required & ~info->features);
        error_append(" (%s)", info->driver);
        return HAL_ERROR_UNAVAILABLE;
    }
    return HAL_OK;
}

/* Notes the drafted error as the reason that a backend, or one device of it, was not taken. */
static void pass_over(struct search *search, hal_status status, const char *backend,
                      const hal_device_info *info)
{
    if (info)
        error_prepend("device %u (%s): ", info->index, info->name);
    size_t length = strlen(search->reasons);
    snprintf(search->reasons + length, sizeof search->reasons - length, "\n  %s: %s", backend,
             error_draft());
    if (status == HAL_ERROR_CONFIG || status == HAL_ERROR_OUT_OF_MEMORY)
        search->failure = status;
}

static void add_candidates(struct search *search, const struct config_section *section,
                           uint32_t first_rank)
{
    const struct backend *backend;
    hal_status status = backend_load(section, &backend);
    if (status == HAL_OK && backend->device_count == 0)
        status = FAIL(HAL_ERROR_UNAVAILABLE, "the driver has no device");
    if (status != HAL_OK) {
        pass_over(search, status, section->name, nullptr);
        return;
    }
    for (uint32_t i = 0; i < backend->device_count; i++) {
        const hal_device_info *info = &backend->devices[i];
        status = check_suitable(search, info);
        uint32_t rank = first_rank + info->type;
        if (!(info->features & HAL_FEATURE_PORTABLE_KERNELS))
            rank += RANK_NOT_PORTABLE;
        if (status != HAL_OK)
            pass_over(search, status, section->name, info);
        else if (search->candidate_count < MAX_CANDIDATES)
            search->candidates[search->candidate_count++] = (struct candidate){backend, info, rank};
    }
}

/* The processes of one machine take turns among a backend's equally good devices. */
static struct candidate *share_out(struct search *search, struct candidate *best)
{
    struct candidate *equals[MAX_CANDIDATES] = {best};
    uint32_t count = 1;
    for (struct candidate *other = best + 1; other < search->candidates + search->candidate_count;
         other++)
        if (other->info && other->backend == best->backend && other->rank == best->rank)
            equals[count++] = other;
    return equals[search->local_rank % count];
}

/* Tries the candidates up to `worst_rank`, best first, until one opens. */
static bool open_best(struct search *search, uint32_t worst_rank, hal_device **device)
{
    for (;;) {
        struct candidate *best = nullptr;
        for (uint32_t i = 0; i < search->candidate_count; i++) {
            struct candidate *candidate = &search->candidates[i];
            if (candidate->info && candidate->rank <= worst_rank &&
                (!best || candidate->rank < best->rank))
                best = candidate;
        }
        if (!best)
            return false;
        best = share_out(search, best);
        hal_status status = device_create(best->backend, best->info, search->desc, device);
        if (status == HAL_OK)
            return true;
        pass_over(search, status, best->backend->name, best->info);
        best->info = nullptr;
    }
}

/* Starts one more driver. Returns true if that gave a device which no later one could beat. */
static bool try_backend(struct search *search, const struct config_section *section,
                        hal_device **device)
{
    /* A list that was named is an order of preference. Otherwise the kind of device decides. */
    uint32_t first_rank = search->backends ? search->backend_count * RANK_PER_BACKEND : 0;
    search->backend_count++;
    add_candidates(search, section, first_rank);
    return open_best(search, first_rank + (search->backends ? HAL_DEVICE_CPU : 0), device);
}

/* Takes the next name from a comma-separated list. `section` is NULL at its end. */
static hal_status next_named(const struct config *config, const char **list,
                             const struct config_section **section)
{
    *list += strspn(*list, ", \t");
    int length = (int)strcspn(*list, ", \t");
    char name[128];
    snprintf(name, sizeof name, "%.*s", length, *list);
    *list += length;
    *section = config_section(config, name);
    if (*section || length == 0)
        return HAL_OK;
    error_set("unknown backend \"%s\": %s has", name, config->path);
    for (const struct config_section *known = config->sections; known; known = known->next)
        error_append("%s %s", known == config->sections ? "" : ",", known->name);
    if (!config->sections)
        error_append(" none");
    return HAL_ERROR_UNAVAILABLE;
}

static hal_status search_backends(struct search *search, const struct config *config,
                                  hal_device **device)
{
    const struct config_section *section = config->sections;
    if (!search->backends) {
        while (section && !try_backend(search, section, device))
            section = section->next;
    } else {
        /* A misspelled name is an error even if an earlier one would have served. */
        for (const char *list = search->backends; *list;)
            TRY(next_named(config, &list, &section));
        const char *list = search->backends;
        do
            TRY(next_named(config, &list, &section));
        while (section && !try_backend(search, section, device));
    }
    if (*device || open_best(search, UINT32_MAX, device))
        return HAL_OK;
    return FAIL(search->failure, "no usable device among the backends of %s:%s", config->path,
                search->backend_count ? search->reasons : " none is named");
}

static hal_status open_device(const hal_device_desc *asked, hal_device **device)
{
    CLEAR_OUT(device);
    hal_device_desc desc = asked ? *asked : (hal_device_desc){};
    REQUIRE_ZERO_TAIL(&desc);
    REQUIRE(!(desc.flags & ~(uint64_t)HAL_DEVICE_NO_POOLING), "unknown flags 0x%" PRIx64,
            desc.flags);
    if (forked)
        return FAIL_FORKED();
    TRY(log_check_variable());
    TRY(trace_start());
    if (!desc.memory_budget)
        TRY(variable_size("HAL_MEMORY_BUDGET", &desc.memory_budget));

    struct search search = {
        .desc = &desc,
        .backends = desc.backend && *desc.backend ? desc.backend : variable("HAL_BACKEND"),
        .device = desc.device && *desc.device ? desc.device : variable("HAL_DEVICE"),
        .failure = HAL_ERROR_UNAVAILABLE,
    };
    if (search.device && strcasecmp(search.device, "local-rank") == 0) {
        search.device = nullptr;
        TRY(variable_local_rank(&search.local_rank));
    }
    struct config config;
    hal_status status = config_read(desc.plugins_conf, &config);
    if (status == HAL_OK)
        status = search_backends(&search, &config, device);
    config_free(&config);
    TRY(status);

    bool fell_back = search.backends && search.backend_count > 1;
    log_message(fell_back || search.failure == HAL_ERROR_CONFIG ? HAL_LOG_WARNING : HAL_LOG_INFO,
                "using %s on %s%s%s", (*device)->info.name, (*device)->info.backend,
                *search.reasons ? ", having passed over" : "", search.reasons);
    return HAL_OK;
}

hal_status hal_device_open(const hal_device_desc *desc, hal_device **device)
{
    return REPORT(open_device(desc, device));
}
