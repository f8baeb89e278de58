/* The Chrome trace that HAL_TRACE asks for. Callers check `tracing` first. */
#ifndef HAL_CORE_TRACE_H
#define HAL_CORE_TRACE_H

#include <hal/device.h>
#include <stdatomic.h>

[[gnu::visibility("hidden")]] extern atomic_bool tracing;

/* Starts the process's trace, if one is asked for and has not been started. */
hal_status trace_start(void);

/* Leaves the file whole. More may be added afterwards. */
void trace_save(void);

/* In a forked child, which must not write its parent's file. */
void trace_disown(void);

/* Something that this thread did, from `begin` until now. */
void trace_host_span(const char *category, const char *name, uint64_t begin);

/* Devices are numbered from 1. */
void trace_device(unsigned device, const hal_device_info *info);
void trace_queue(unsigned device, unsigned queue);
void trace_device_span(unsigned device, unsigned queue, const char *name, uint64_t begin,
                       uint64_t duration);
void trace_memory(unsigned device, uint64_t used);

#endif
