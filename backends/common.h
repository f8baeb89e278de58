/* Small helpers for the plugins that ship with libhal. */
#ifndef HAL_BACKENDS_COMMON_H
#define HAL_BACKENDS_COMMON_H

#include "basics.h"

#include <hal/plugin.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 64

/* Each plugin defines this, and sets it in its probe. */
extern const hal_host *host;

#define FAIL(status, ...) (host->fail(status, __VA_ARGS__), (hal_status)(status))
#define FAIL_NO_MEMORY() FAIL(HAL_ERROR_OUT_OF_MEMORY, "out of host memory")

/* The traits of memory that the host and the device share with no further ado. */
#define SHARED_MEMORY_TRAITS (HAL_MEMORY_AVAILABLE | HAL_MEMORY_PERSISTENT | HAL_MEMORY_COHERENT)

static inline uint32_t min_u32(uint64_t a, uint64_t b)
{
    return (uint32_t)min_u64(min_u64(a, b), UINT32_MAX);
}

static inline void *span_data(const hal_span *span)
{
    return (char *)span->block->host + span->offset;
}

/* In a list that spaces or commas divide, and that may be NULL. */
static inline bool has_word(const char *list, const char *word)
{
    for (size_t length; list && *list; list += length + strspn(list + length, ", \t")) {
        length = strcspn(list, ", \t");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

/* 12040 for "12.4", and 0 for what is no version. */
static inline unsigned parse_version(const char *text)
{
    char *rest;
    unsigned long major = strtoul(text, &rest, 10);
    return *rest == '.' ? (unsigned)(major * 1000 + strtoul(rest + 1, nullptr, 10) * 10) : 0;
}

static inline void set_pci_address(hal_device_info *info, uint32_t domain, uint32_t bus,
                                   uint32_t device, uint32_t function)
{
    snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x", domain & 0xffff,
             bus & 0xff, device & 0x1f, function & 7);
}

static inline void set_subgroup_size(hal_device_info *info, uint32_t size)
{
    info->limits.subgroup_size = size;
    info->limits.min_subgroup_size = size;
    info->limits.max_subgroup_size = size;
}

#endif
