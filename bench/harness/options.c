#include "options.h"

#include "entrant.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

#define EXIT_USAGE 2
#define DEFAULT_TIMEOUT 20
#define DEFAULT_ROUNDS 3
#define MAX_SECONDS 3600

static const name_list backends = {backend_names, BACKEND_COUNT};

static void print_names(FILE *to, const char *lead, name_list list)
{
    for (size_t i = 0; i < list.count; i++)
        fprintf(to, "%s%s", i ? "," : lead, list.names[i]);
    fputc('\n', to);
}

static void print_help(const program *about)
{
    printf("%s\n\n", about->summary);
    print_names(stdout, "  -b, --backends LIST    of ", backends);
    print_names(stdout, "  -w, --workloads LIST   of ", about->workloads);
    print_names(stdout, "  -c, --contenders LIST  of ", about->contenders);
    printf("  -s, --seconds S        of samples for each figure (default %g)\n"
           "  -r, --rounds N         times that all is done, in new processes (default %d)\n"
           "  -t, --timeout S        after which a figure has failed (default %d)\n"
           "      --%-16s %s\n"
           "      --json             print JSON, with times in seconds\n\n"
           "libhal chooses each backend's device (see HAL_DEVICE), and the others follow it.\n"
           "A missed target is no failure. A wrong result is, and the exit status is then 1.\n",
           about->seconds, DEFAULT_ROUNDS, DEFAULT_TIMEOUT, about->variant, about->variant_help);
}

static uint32_t parse_names(char *text, name_list list)
{
    uint32_t set = 0;
    for (const char *name; (name = strsep(&text, ","));) {
        size_t i = 0;
        while (i < list.count && strcmp(name, list.names[i]) != 0)
            i++;
        if (i == list.count) {
            warnx("unknown name \"%s\"", name);
            print_names(stderr, "choose from ", list);
            exit(EXIT_USAGE);
        }
        set |= UINT32_C(1) << i;
    }
    return set;
}

static double parse_seconds(const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
        errx(EXIT_USAGE, "\"%s\" is not a number of seconds above 0 and up to %d", text,
             MAX_SECONDS);
    return seconds;
}

static unsigned parse_rounds(const char *text)
{
    char *end;
    const unsigned long rounds = strtoul(text, &end, 10);
    if (*end || rounds < 1 || rounds > MAX_ROUNDS)
        errx(EXIT_USAGE, "\"%s\" is not a number of rounds from 1 to %d", text, MAX_ROUNDS);
    return (unsigned)rounds;
}

options options_parse(const program *about, int argc, char **argv)
{
    const struct option known[] = {
        {"backends", required_argument, nullptr, 'b'},
        {"workloads", required_argument, nullptr, 'w'},
        {"contenders", required_argument, nullptr, 'c'},
        {"seconds", required_argument, nullptr, 's'},
        {"rounds", required_argument, nullptr, 'r'},
        {"timeout", required_argument, nullptr, 't'},
        {about->variant, no_argument, nullptr, 'v'},
        {"json", no_argument, nullptr, 'j'},
        {"help", no_argument, nullptr, 'h'},
        {},
    };
    options parsed = {
        .backends = UINT32_MAX,
        .workloads = UINT32_MAX,
        .contenders = UINT32_MAX,
        .seconds = about->seconds,
        .timeout = DEFAULT_TIMEOUT,
        .rounds = DEFAULT_ROUNDS,
    };
    for (int key; (key = getopt_long(argc, argv, "b:w:c:s:r:t:h", known, nullptr)) != -1;) {
        switch (key) {
        case 'b':
            parsed.backends = parse_names(optarg, backends);
            parsed.backends_named = true;
            break;
        case 'w':
            parsed.workloads = parse_names(optarg, about->workloads);
            break;
        case 'c':
            parsed.contenders = parse_names(optarg, about->contenders);
            break;
        case 's':
            parsed.seconds = parse_seconds(optarg);
            break;
        case 'r':
            parsed.rounds = parse_rounds(optarg);
            break;
        case 't':
            parsed.timeout = (unsigned)ceil(parse_seconds(optarg));
            break;
        case 'v':
            parsed.variant = true;
            break;
        case 'j':
            parsed.json = true;
            break;
        case 'h':
            print_help(about);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_USAGE, "see --help");
        }
    }
    if (optind < argc)
        errx(EXIT_USAGE, "unexpected argument \"%s\"", argv[optind]);
    parsed.timeout += (unsigned)(4 * parsed.seconds); /* sampling is not what the limit is for */
    return parsed;
}
