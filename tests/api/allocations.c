/* A program of its own, whose allocator can fail and counts what is outstanding. */
#include "job.h"

#include <errno.h>
#include <stdatomic.h>

TestSuite(allocations, .init = test_isolate);

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static thread_local uint64_t calls_to_failure;
static thread_local int64_t outstanding;

static bool fails_now(void)
{
    bool now = calls_to_failure && --calls_to_failure == 0;
    if (now)
        errno = ENOMEM;
    return now;
}

static void *counted(void *memory)
{
    outstanding += memory != nullptr;
    return memory;
}

#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return fails_now() ? nullptr : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return fails_now() ? nullptr : counted(__libc_calloc(count, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails_now() ? nullptr : counted(__libc_memalign(alignment, size));
}

void *realloc(void *old, size_t size)
{
    return !old ? malloc(size) : fails_now() ? nullptr : __libc_realloc(old, size);
}

void free(void *memory)
{
    outstanding -= memory != nullptr;
    __libc_free(memory);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#pragma GCC visibility pop

/* Every job starts from the same state, so what is outstanding then must not grow. */
static void arm(uint64_t step)
{
    static int64_t usual;
    if (step == 1)
        usual = outstanding;
    if (step != UINT64_MAX && outstanding > usual)
        cr_assert_fail("step %" PRIu64 " left %" PRId64 " behind", step - 1, outstanding - usual);
    calls_to_failure = step;
}

static bool disarm(void)
{
    bool came = calls_to_failure == 0;
    calls_to_failure = 0;
    return came;
}

Test(allocations, each_fails_in_turn)
{
    cr_assert(fail_each_step(&(struct fault){arm, disarm, HAL_ERROR_OUT_OF_MEMORY}) > 100);
}
