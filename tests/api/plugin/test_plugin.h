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
 *   fail         "probe" or "open" makes that entry fail
 *
 * Device i has the PCI address 0000:b<i>:00.0, and a UUID of sixteen bytes 0xa0 + i. */
#ifndef HAL_TESTS_TEST_PLUGIN_H
#define HAL_TESTS_TEST_PLUGIN_H

#include <stdatomic.h>
#include <stdint.h>

/* Its kernels are built in: the code is passed over, and the entry names a conformance kernel. */
#define TEST_PLUGIN_FORMAT "test"

/* For all of its devices together. The plugin exports them as `test_plugin_counters`. */
struct test_plugin_counters {
    _Atomic uint64_t probes;
    /* What exists now. */
    _Atomic uint64_t devices;
    _Atomic uint64_t queues;
    _Atomic uint64_t blocks; /* without staging */
    _Atomic uint64_t block_bytes;
    _Atomic uint64_t staging_blocks;
    _Atomic uint64_t kernels;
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
};

#endif
