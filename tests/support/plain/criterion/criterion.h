/* Criterion cannot start under ThreadSanitizer, which forbids the addresses that it maps. This is
 * as much of it as the tests with threads use. Each runs isolated, in its own process. */
#ifndef HAL_TESTS_PLAIN_CRITERION_H
#define HAL_TESTS_PLAIN_CRITERION_H

#include <stdio.h>
#include <stdlib.h>

#define PLAIN_SKIPPED 77

void plain_add_test(const char *name, void (*run)(void));

#define TestSuite(...) struct plain_suite
#define Test(suite, name)                                                                          \
    static void test_##suite##_##name(void);                                                       \
    [[gnu::constructor]] static void add_test_##suite##_##name(void)                               \
    {                                                                                              \
        plain_add_test(#suite "/" #name, test_##suite##_##name);                                   \
    }                                                                                              \
    static void test_##suite##_##name(void)

#define cr_assert_fail(...)                                                                        \
    (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, "failed: " __VA_ARGS__),      \
     exit(EXIT_FAILURE))
#define cr_assert(condition, ...) ((condition) ? (void)0 : cr_assert_fail(__VA_ARGS__))
#define cr_expect cr_assert
#define cr_assert_null(pointer) cr_assert(!(pointer))
#define cr_assert_str_empty(text) cr_assert(!*(text))
#define cr_skip_test(...) exit(PLAIN_SKIPPED)
#define cr_log_info(...) printf(__VA_ARGS__)

#endif
