/* Runs the built programs as a user would. */
#ifndef HAL_TESTS_CLI_PROCESS_H
#define HAL_TESTS_CLI_PROCESS_H

#include "support/support.h"

struct bytes {
    char *data; /* followed by a NUL; lasts as long as the test */
    size_t size;
};

struct outcome {
    int status;
    struct bytes out;
    struct bytes err;
};

/* Makes the test's scratch folder the working directory. */
void enter_scratch(void);

/* `arguments` ends with NULL. Standard input is a pipe that holds `input`. A program that is killed
 * by a signal fails the test. */
struct outcome run_program(const char *name, const char *input, const char *const *arguments);

#define RUN(name, ...) run_program(name, "", (const char *[]){__VA_ARGS__, nullptr})
#define HAL(...) RUN("hal", __VA_ARGS__)

/* With nothing logged, so that a validation layer's findings fail the test too. */
struct outcome assert_success(struct outcome outcome);

/* Standard error must hold `text`. */
void assert_failure(struct outcome outcome, int status, const char *text);

#define ASSERT_HOLDS(bytes, text) ASSERT_HAS((bytes).data, text)

/* Has later programs use this device's backend. */
void choose_backend_of(hal_device *device);

/* For a test that needs just some device: skips it if there is none. */
void require_device(void);

/* Has later programs find no device. */
void remove_devices(void);

struct bytes read_file(const char *path);
void assert_file_is(const char *path, const void *data, size_t size);

/* In the working directory, hidden ones too. */
size_t count_files(void);

#endif
