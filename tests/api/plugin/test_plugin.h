/* A plugin that is as awkward as <hal/plugin.h> allows. Commands run only when a flushed value is
 * slept on, and then latest first wherever no barrier forbids it. A call that breaks one of the
 * core's guarantees is logged as an error.
 *
 * Its options, with numbers in C notation:
 *   devices      TYPE:NAME, ... where TYPE is discrete, integrated or cpu (default: one cpu,
 *                since the core polls a GPU for a while before it sleeps)
 *   features     hal_features bits (default: portable kernels and exact bounds); with the first
 *                it takes SPIR-V, which it cannot run
 *   driver       the driver's version
 *   memory       bytes of device memory, which managed memory shares (default: 1 GiB)
 *   atom         makes host and managed memory non-coherent, with a copy on each side
 *   traits       hal_memory_trait bits of host and managed memory (default: all that apply)
 *   block_flags  the hal_block_flag bits that it adds to coherent blocks
 *   compilers    kernel_create() waits until this many threads have been in it at once
 *   patience     work also runs once it was polled this many times in vain
 *   fail         "probe" or "open" makes that entry fail
 *   flaw         short_copy, wrong_offset, early_wait, no_queue_wait, stale_graph, stopped_clock or
 *                wrong_wrap
 *
 * A device with "hidden" in its name is that.
 * Device i has the PCI address 0000:b<i>:00.0, and a UUID of sixteen bytes 0xa0 + i. */
#ifndef HAL_TESTS_TEST_PLUGIN_H
#define HAL_TESTS_TEST_PLUGIN_H

#include <stdatomic.h>
#include <stdint.h>

/* Its kernels are built in: the code is passed over, and the entry names a conformance kernel. */
#define TEST_PLUGIN_FORMAT "test"

/* Its native API has that name too. A handle is the address of an allocation of up to this size. */
#define TEST_PLUGIN_WRAPPED_SIZE (1 << 30)

/* For all of its devices together. The plugin exports them as `test_plugin_counters`. */
struct test_plugin_counters {
    /* Set by a test: the entry that counts this down to 0 fails with that hal_status. */
    _Atomic uint64_t calls_to_failure;
    _Atomic unsigned failure;

    _Atomic uint64_t probes;
    /* What exists now. */
    _Atomic uint64_t devices;
    _Atomic uint64_t queues;
    _Atomic uint64_t blocks; /* without staging */
    _Atomic uint64_t block_bytes;
    _Atomic uint64_t staging_blocks;
    _Atomic uint64_t kernels;
    _Atomic uint64_t graphs;
    _Atomic uint64_t open_maps;
    /* Calls so far. */
    _Atomic uint64_t allocations; /* without staging */
    _Atomic uint64_t host_attachments;
    _Atomic uint64_t compiles;
    _Atomic uint64_t binary_loads;
    _Atomic uint64_t most_compilers; /* at one time */
    _Atomic uint64_t commands;
    _Atomic uint64_t staged_transfers;
    _Atomic uint64_t executed;
    _Atomic uint64_t barriers;
    _Atomic uint64_t flushes;
    _Atomic uint64_t sleeps;
    _Atomic uint64_t advices;
    _Atomic uint64_t prefetches;
    _Atomic uint64_t queue_waits;
    _Atomic uint64_t timestamps;
    _Atomic uint64_t graph_builds;
    _Atomic uint64_t graph_edges;
    _Atomic uint64_t graph_launches;
};

#endif
