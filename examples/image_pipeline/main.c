/* Blurs a picture and finds its edges, with the same two kernels on every backend. */
#include "../stopwatch.h"
#include "filter.h"
#include "picture.h"

#include <hal/hal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "Usage: image_pipeline [PICTURE] [-o OUTPUT]\n"
    "Finds the edges in a PNG or JPEG, or in a picture that it draws, on every backend present\n"
    "(or those in HAL_BACKEND), and writes them to OUTPUT (default: edges.png).\n";

struct comparison {
    struct picture source;
    struct picture first; /* from the first backend that ran */
    struct picture other;
    unsigned backends_run;
    bool failed;
};

static hal_status time_filter(hal_device *device, const struct picture *source,
                              struct picture *result)
{
    /* Some drivers finish compiling at the first dispatch, so that run counts as set-up. */
    struct filter filter;
    double start = now_ms();
    hal_status status = filter_create(device, &filter);
    if (!status)
        status = filter_apply(&filter, source, result);
    double ready = now_ms();
    if (!status)
        status = filter_apply(&filter, source, result);
    if (!status)
        printf("%8.2f ms (set-up %4.0f ms) on %s\n", now_ms() - ready, ready - start,
               hal_device_get_info(device)->name);
    filter_release(&filter);
    return status;
}

static void run_backend(struct comparison *comparison, const char *backend, bool required)
{
    printf("  %-8s", backend);
    fflush(stdout);
    hal_device *device;
    hal_device_desc desc = {.backend = backend, .required_features = HAL_FEATURE_PORTABLE_KERNELS};
    hal_status status = hal_device_open(&desc, &device);
    if (status == HAL_ERROR_UNAVAILABLE && !required) {
        printf("skipped: %s\n", hal_last_error());
        return;
    }

    struct picture *result = comparison->backends_run ? &comparison->other : &comparison->first;
    size_t size = result->height * result->stride;
    memset(result->bytes, 0, size);
    if (!status)
        status = time_filter(device, &comparison->source, result);
    if (status) {
        puts("failed");
        fprintf(stderr, "%s\n", hal_last_error());
        comparison->failed = true;
    } else if (comparison->backends_run++ &&
               memcmp(result->bytes, comparison->first.bytes, size) != 0) {
        fprintf(stderr, "%s disagrees with the first backend\n", backend);
        comparison->failed = true;
    }
    hal_device_close(device);
}

static bool run_backends(struct comparison *comparison)
{
    const char *named = getenv("HAL_BACKEND");
    if (named && *named) {
        char *names = strdup(named), *rest;
        if (!names)
            return false;
        for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(nullptr, ", ", &rest))
            run_backend(comparison, name, true);
        free(names);
    } else {
        hal_backend_list *list;
        if (hal_backend_list_create(nullptr, &list)) {
            fprintf(stderr, "%s\n", hal_last_error());
            return false;
        }
        for (uint32_t i = 0; i < list->backend_count; i++)
            run_backend(comparison, list->backends[i].name, false);
        hal_backend_list_release(list);
    }

    if (comparison->failed)
        return false;
    if (comparison->backends_run == 0)
        fputs("No backend has a device.\n", stderr);
    else if (comparison->backends_run == 1)
        puts("One backend ran, so there is nothing to compare.");
    else
        printf("All %u backends agree on every pixel.\n", comparison->backends_run);
    return comparison->backends_run > 0;
}

static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

int main(int argc, char **argv)
{
    const char *input = nullptr, *output = "edges.png";
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-o") == 0 && i + 1 < argc) {
            output = argv[++i];
        } else if (argv[i][0] != '-' && !input) {
            input = argv[i];
        } else {
            bool asked = strcmp(argv[i], "--help") == 0;
            fputs(usage, asked ? stdout : stderr);
            return asked ? EXIT_SUCCESS : 2;
        }
    }
    if (input && same_file(input, output)) {
        fprintf(stderr, "%s would replace the picture: name another output with -o\n", output);
        return 2;
    }

    struct comparison comparison = {};
    struct picture *source = &comparison.source;
    bool ok = (input ? picture_load(input, source) : picture_draw(source)) &&
              picture_create(source->width, source->height, 1, &comparison.first) &&
              picture_create(source->width, source->height, 1, &comparison.other);
    if (ok) {
        printf("Blur and edges of %s, %u x %u, with upload and download:\n",
               input ? input : "a drawn picture", source->width, source->height);
        ok = run_backends(&comparison) && picture_save_grey(&comparison.first, output);
    }
    if (ok)
        printf("Wrote %s\n", output);

    free(source->bytes);
    free(comparison.first.bytes);
    free(comparison.other.bytes);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
