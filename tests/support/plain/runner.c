#include "support/support.h"

#include <sys/wait.h>
#include <unistd.h>

static struct {
    const char *name;
    void (*run)(void);
} tests[256];
static size_t test_count;

void plain_add_test(const char *name, void (*run)(void))
{
    tests[test_count].name = name;
    tests[test_count++].run = run;
}

int main(void)
{
    unsigned passed = 0, failed = 0;
    for (size_t i = 0; i < test_count; i++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) {
            test_isolate();
            tests[i].run();
            exit(EXIT_SUCCESS);
        }
        int status = -1;
        waitpid(child, &status, 0);
        bool skipped = WIFEXITED(status) && WEXITSTATUS(status) == PLAIN_SKIPPED;
        passed += status == 0;
        failed += status != 0 && !skipped;
        printf("%-8s%s\n", status == 0 ? "ok" : skipped ? "skipped" : "FAILED", tests[i].name);
    }
    return passed == 0 || failed > 0;
}
