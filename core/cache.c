#include "cache.h"

#include "error.h"
#include "log.h"
#include "variables.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define DEFAULT_SIZE_LIMIT (1024 * MIB)
#define MAX_ENTRY_SIZE (256 * MIB)
#define NAME_LENGTH 32

/* A hit renews an entry's age at most this often, so that most hits write nothing. */
#define RENEWAL_SECONDS 3600

/* The parts follow it in the file. */
struct header {
    XXH128_hash_t checksum; /* of the key and the parts */
    uint64_t sizes[CACHE_MAX_PARTS];
};

void cache_key_add(struct cache_key *key, const void *data, size_t size)
{
    XXH128_hash_t both[] = {key->hash, XXH3_128bits(data, size)};
    key->hash = XXH3_128bits(both, sizeof both);
}

void cache_key_add_text(struct cache_key *key, const char *text)
{
    cache_key_add(key, text ? text : "", text ? strlen(text) + 1 : 0);
}

/* A library's identity on disk stands for its build, so that it need not be loaded or read. */
void cache_key_add_build(struct cache_key *key, const char *library)
{
    struct stat status;
    if (stat(library, &status) != 0)
        status = (struct stat){};
    int64_t identity[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    cache_key_add(key, identity, sizeof identity);
    cache_key_add_text(key, library);
}

/* The driver runs what the folder holds, so nobody else may be able to write there. */
static int open_private_folder(char *path)
{
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int folder = open(path, flags);
    if (folder < 0) {
        for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
            *slash = '\0';
            mkdir(path, 0700);
            *slash = '/';
        }
        mkdir(path, 0700);
        folder = open(path, flags);
    }
    if (folder < 0) {
        log_message(HAL_LOG_INFO, "kernels are not cached: cannot open %s: %m", path);
        return -1;
    }
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 022))
        return folder;
    log_message(HAL_LOG_WARNING, "kernels are not cached: other users can write to %s", path);
    close(folder);
    return -1;
}

hal_status cache_open(struct cache *cache)
{
    *cache = (struct cache){.folder = -1, .size_limit = DEFAULT_SIZE_LIMIT};
    const char *base = variable("HAL_CACHE_DIR");
    if (base && strcasecmp(base, "off") == 0)
        return HAL_OK;
    TRY(variable_size("HAL_CACHE_SIZE", &cache->size_limit));

    char *users = nullptr, *path = nullptr;
    if (!base && variable_xdg_folder("XDG_CACHE_HOME", ".cache", &users) == HAL_OK)
        base = users;
    if (base && format_text(&path, "%s/kernels", base) == HAL_OK)
        cache->folder = open_private_folder(path);
    free(path);
    free(users);
    return HAL_OK;
}

void cache_close(struct cache *cache)
{
    if (cache->folder >= 0)
        close(cache->folder);
}

static void name_entry(const struct cache_key *key, char name[NAME_LENGTH + 1])
{
    snprintf(name, NAME_LENGTH + 1, "%016" PRIx64 "%016" PRIx64, key->hash.high64, key->hash.low64);
}

static XXH128_hash_t checksum(struct cache_key key, const struct bytes *parts, size_t part_count)
{
    for (size_t i = 0; i < part_count; i++)
        cache_key_add(&key, parts[i].data, parts[i].size);
    return key.hash;
}

static bool read_entry(int file, uint64_t file_size, const struct cache_key *key,
                       struct bytes *parts, size_t part_count)
{
    struct header header;
    if (file_size > MAX_ENTRY_SIZE || read(file, &header, sizeof header) != sizeof header)
        return false;
    uint64_t rest = file_size - sizeof header;
    for (size_t i = 0; i < part_count; rest -= parts[i++].size) {
        if (header.sizes[i] > rest)
            return false;
        parts[i] = (struct bytes){malloc(header.sizes[i] + 1), header.sizes[i]};
        if (!parts[i].data || read(file, parts[i].data, parts[i].size) != (ssize_t)parts[i].size)
            return false;
        parts[i].data[parts[i].size] = '\0';
    }
    return rest == 0 && XXH128_isEqual(header.checksum, checksum(*key, parts, part_count));
}

bool cache_load(const struct cache *cache, const struct cache_key *key, struct bytes *parts,
                size_t part_count)
{
    char name[NAME_LENGTH + 1];
    name_entry(key, name);
    memset(parts, 0, part_count * sizeof *parts);
    int file = cache->folder < 0 ? -1 : openat(cache->folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat status;
    bool hit = fstat(file, &status) == 0 &&
               read_entry(file, (uint64_t)status.st_size, key, parts, part_count);
    if (hit && time(nullptr) - status.st_mtime > RENEWAL_SECONDS)
        futimens(file, nullptr);
    close(file);
    for (size_t i = 0; i < part_count && !hit; i++) {
        free(parts[i].data);
        parts[i] = (struct bytes){};
    }
    return hit;
}

struct stored {
    struct timespec renewed;
    uint64_t size;
    const char *name;
};

/* Half-written entries count too, so those of a killed process go in their turn. */
static int is_entry(const struct dirent *entry)
{
    return strspn(entry->d_name, "0123456789abcdef") == NAME_LENGTH;
}

static int newer_first(const void *a, const void *b)
{
    struct timespec first = ((const struct stored *)a)->renewed;
    struct timespec second = ((const struct stored *)b)->renewed;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? 1 : -1;
    return (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

static void evict(int folder, uint64_t size_to_keep)
{
    struct dirent **entries;
    int count = scandirat(folder, ".", &entries, is_entry, nullptr);
    if (count < 0)
        return;
    struct stored *stored = calloc((size_t)count + 1, sizeof *stored);
    size_t found = 0;
    for (int i = 0; i < count && stored; i++) {
        struct stat status;
        if (fstatat(folder, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            stored[found++] =
                (struct stored){status.st_mtim, (uint64_t)status.st_size, entries[i]->d_name};
    }
    if (found > 0)
        qsort(stored, found, sizeof *stored, newer_first);
    for (uint64_t i = 0, total = 0; i < found; i++) {
        total += stored[i].size;
        if (total > size_to_keep)
            unlinkat(folder, stored[i].name, 0);
    }
    free(stored);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}

/* Listing the folder for every entry would be slow. Each listing makes room for an eighth of the
 * limit, and the next one comes when this process has used that up. */
static void make_room(const struct cache *cache, uint64_t size)
{
    static _Atomic int64_t room;
    if (atomic_fetch_sub(&room, (int64_t)size) >= (int64_t)size)
        return;
    uint64_t wanted = max_u64(size, cache->size_limit / 8);
    evict(cache->folder, cache->size_limit - wanted);
    room = (int64_t)(wanted - size);
}

void cache_store(const struct cache *cache, const struct cache_key *key, const struct bytes *parts,
                 size_t part_count)
{
    struct header header = {.checksum = checksum(*key, parts, part_count)};
    struct iovec pieces[CACHE_MAX_PARTS + 1] = {{&header, sizeof header}};
    uint64_t size = sizeof header;
    for (size_t i = 0; i < part_count; i++) {
        header.sizes[i] = parts[i].size;
        pieces[i + 1] = (struct iovec){parts[i].data, parts[i].size};
        size += parts[i].size;
    }
    if (cache->folder < 0 || size > min_u64(cache->size_limit, MAX_ENTRY_SIZE))
        return;
    make_room(cache, size);

    char name[NAME_LENGTH + 1], temporary[NAME_LENGTH + 40];
    name_entry(key, name);
    snprintf(temporary, sizeof temporary, "%s.%x.%" PRIx64, name, (unsigned)gettid(), now_ns());
    int file = openat(cache->folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    bool written = writev(file, pieces, (int)part_count + 1) == (ssize_t)size;
    if (close(file) != 0 || !written ||
        renameat(cache->folder, temporary, cache->folder, name) != 0)
        unlinkat(cache->folder, temporary, 0);
}
