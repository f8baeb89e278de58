/* Writes a seed's kernel to a file. The build uses it, since SPIR-V's optimizer has no C API. */
#include "random_kernel.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: print_random_kernel SEED plain|subgroups FILE\n", stderr);
        return 2;
    }
    struct random_kernel *kernel =
        random_kernel_create(strtoull(argv[1], nullptr, 0), strcmp(argv[2], "subgroups") == 0);
    FILE *out = kernel ? fopen(argv[3], "w") : nullptr;
    if (out)
        random_kernel_print(kernel, out);
    free(kernel);
    if (!out || fclose(out) != 0) {
        perror(argv[3]);
        return 1;
    }
    return 0;
}
