#include "trace.h"

#include "error.h"
#include "files.h"
#include "log.h"
#include "variables.h"

#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

/* The trace shows the host as process 0, and each device as a process of its own. */
#define HOST 0U
#define ENDING "\n]\n"

atomic_bool tracing;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *file;

/* The length of the UTF-8 character at `text`, or 0 if it is malformed. */
static size_t character_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    size_t length = (size_t)__builtin_clz(~((uint32_t)*text << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t code = *text & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (text[i] >> 6 != 2)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

static void write_string(const char *text)
{
    fputc('"', file);
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        size_t length = character_length(next);
        if (length == 0 || *next < ' ' || *next == '"' || *next == '\\')
            fprintf(file, "\\u%04x", length ? *next : 0xfffd);
        else
            fwrite(next, 1, length, file);
        next += max_u64(length, 1);
    }
    fputc('"', file);
}

/* In microseconds. Not with %f, whose decimal point follows the program's locale. */
static void write_time(const char *key, uint64_t nanoseconds)
{
    fprintf(file, ",\"%s\":%" PRIu64 ".%03u", key, nanoseconds / 1000,
            (unsigned)(nanoseconds % 1000));
}

static void begin_entry(char phase, unsigned process, unsigned thread, const char *name)
{
    pthread_mutex_lock(&lock);
    fprintf(file, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":", phase, process, thread);
    write_string(name);
}

static void end_entry(const char *rest)
{
    fputs(rest, file);
    pthread_mutex_unlock(&lock);
}

static void write_span(unsigned process, unsigned thread, const char *category, const char *name,
                       uint64_t begin, uint64_t duration)
{
    begin_entry('X', process, thread, name);
    fprintf(file, ",\"cat\":\"%s\"", category);
    write_time("ts", begin);
    write_time("dur", duration);
    end_entry("}");
}

static void write_name(const char *what, unsigned process, unsigned thread, const char *name)
{
    begin_entry('M', process, thread, what);
    fputs(",\"args\":{\"name\":", file);
    write_string(name);
    end_entry("}}");
}

void trace_host_span(const char *category, const char *name, uint64_t begin)
{
    write_span(HOST, (unsigned)gettid(), category, name, begin, now_ns() - begin);
}

void trace_device(unsigned device, const hal_device_info *info)
{
    char name[sizeof info->name + sizeof info->backend + 8];
    snprintf(name, sizeof name, "%s on %s", info->name, info->backend);
    write_name("process_name", device, 0, name);
}

static unsigned thread_of(unsigned device, unsigned queue)
{
    return device * 100 + queue;
}

void trace_queue(unsigned device, unsigned queue)
{
    char name[32];
    snprintf(name, sizeof name, "queue %u", queue);
    write_name("thread_name", device, thread_of(device, queue), name);
}

void trace_device_span(unsigned device, unsigned queue, const char *name, uint64_t begin,
                       uint64_t duration)
{
    write_span(device, thread_of(device, queue), "device", name, begin, duration);
}

void trace_memory(unsigned device, uint64_t used)
{
    begin_entry('C', device, 0, "memory");
    write_time("ts", now_ns());
    fprintf(file, ",\"args\":{\"used\":%" PRIu64, used);
    end_entry("}}");
}

static hal_status open_file(const char *pattern)
{
    const char *mark = strstr(pattern, "%p");
    char *path;
    TRY(mark ? format_text(&path, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2)
             : format_text(&path, "%s", pattern));
    file = fopen(path, "we");
    hal_status status =
        file ? HAL_OK : FAIL(HAL_ERROR_CONFIG, "HAL_TRACE: cannot write %s: %m", path);
    free(path);
    TRY(status);
    fputs("[\n{\"ph\":\"M\",\"pid\":0,\"name\":\"process_name\",\"args\":{\"name\":\"host\"}}",
          file);
    tracing = true;
    return HAL_OK;
}

hal_status trace_start(void)
{
    const char *pattern = variable("HAL_TRACE");
    if (!pattern)
        return HAL_OK;
    pthread_mutex_lock(&lock);
    hal_status status = file ? HAL_OK : open_file(pattern);
    pthread_mutex_unlock(&lock);
    return status;
}

/* Also at exit, for a program that closes no device. It touches no driver. */
[[gnu::destructor]] void trace_save(void)
{
    if (!tracing)
        return;
    pthread_mutex_lock(&lock);
    fputs(ENDING, file);
    if (fseek(file, -(long)strlen(ENDING), SEEK_CUR) != 0 || ferror(file))
        log_message(HAL_LOG_WARNING, "the trace is incomplete: %m");
    pthread_mutex_unlock(&lock);
}

void trace_disown(void)
{
    tracing = false;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (file)
        __fpurge(file);
}
