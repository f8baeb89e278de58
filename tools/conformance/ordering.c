/* Results must be as if commands ran in the order of the calls. */
#include "groups.h"
#include "kernels.h"
#include "mirror.h"

#include <inttypes.h>
#include <string.h>

/* Every way in which a command can touch a range. */
enum use { UPLOAD, FILL, COPY_TO, KERNEL_WRITE, DOWNLOAD, COPY_FROM, KERNEL_READ, USE_COUNT };

static const char *const use_names[USE_COUNT] = {"an upload",        "a fill",     "a copy to it",
                                                 "a kernel's write", "a download", "a copy from it",
                                                 "a kernel's read"};

/* `other` is the second buffer of a copy or a kernel, and is used from its start. */
static void use_range(struct trial *trial, hal_pipeline *affine, enum use use, struct mirror buffer,
                      uint64_t offset, uint64_t size, struct mirror other)
{
    switch (use) {
    case UPLOAD:
        mirror_upload(trial, buffer, offset, size);
        break;
    case FILL:
        mirror_fill(trial, buffer, offset, size);
        break;
    case COPY_TO:
        mirror_copy(trial, buffer, offset, other, 0, size);
        break;
    case KERNEL_WRITE:
        mirror_affine(trial, affine, buffer, offset, other, 0, size);
        break;
    case DOWNLOAD:
        mirror_download(trial, buffer, offset, size);
        break;
    case COPY_FROM:
        mirror_copy(trial, other, 0, buffer, offset, size);
        break;
    default:
        mirror_affine(trial, affine, other, 0, buffer, offset, size);
    }
}

static void check_pairs(struct trial *trial, hal_queue *second_queue)
{
    hal_queue *first_queue = trial->queue;
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    /* A short command on the end of a long one's range overtakes it, if anything lets it. */
    uint64_t size = 512 * KIB, tail = 4 * KIB;
    struct mirror shared = mirror_create(trial, size);
    struct mirror first_other = mirror_create(trial, size);
    struct mirror second_other = mirror_create(trial, tail);
    for (int flushed = 0; flushed < 2; flushed++) {
        for (enum use first = 0; first < USE_COUNT; first++) {
            for (enum use second = 0; second < USE_COUNT; second++) {
                trial_step(trial, "%s, %sthen %s", use_names[first], flushed ? "a flush, " : "",
                           use_names[second]);
                use_range(trial, affine, first, shared, 0, size, first_other);
                if (flushed)
                    trial_ok(trial, hal_queue_flush(trial->queue));
                trial->queue = second_queue;
                use_range(trial, affine, second, shared, size - tail, tail, second_other);
                trial_ok(trial, hal_queue_wait(second_queue));
                trial->queue = first_queue;
                mirror_settle(trial);

                mirror_download(trial, shared, size - 2 * tail, 2 * tail);
                mirror_download(trial, first_other, size - 2 * tail, 2 * tail);
                mirror_verify(trial, second_other);
                /* No two of them may hold the same bytes when the next pair starts. */
                mirror_upload(trial, shared, size - tail, tail);
                mirror_upload(trial, second_other, 0, tail);
                mirror_settle(trial);
            }
        }
    }
}

void check_hazards(struct trial *trial)
{
    check_pairs(trial, trial->queue);
}

void check_hazards_between_queues(struct trial *trial)
{
    check_pairs(trial, trial_queue(trial));
}

void check_chains(struct trial *trial)
{
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    struct mirror pair[2] = {mirror_create(trial, KIB), mirror_create(trial, KIB)};

    trial_step(trial, "dispatches that each need the one before");
    for (int i = 0; i < 3000; i++)
        mirror_affine(trial, affine, pair[i % 2], 0, pair[1 - i % 2], 0, KIB);
    mirror_verify(trial, pair[1]);

    trial_step(trial, "dispatches and copies in turn, over many flushes");
    for (int i = 0; i < 200; i++) {
        mirror_affine(trial, affine, pair[0], 0, pair[1], 0, KIB);
        mirror_copy(trial, pair[1], 1, pair[0], 0, KIB - 1);
        trial_ok(trial, hal_queue_flush(trial->queue));
    }
    mirror_verify(trial, pair[1]);
}

void check_release_in_flight(struct trial *trial)
{
    enum { ROUNDS = 64 };
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    uint64_t size = 64 * KIB;
    struct mirror results = mirror_create(trial, ROUNDS * size);

    trial_step(trial, "temporaries that are released before their commands run");
    for (uint64_t round = 0; round < ROUNDS; round++) {
        struct mirror input = mirror_create(trial, size), middle = mirror_create(trial, size);
        mirror_affine(trial, affine, middle, 0, input, 0, size);
        trial_release(trial, input.buffer);
        mirror_copy(trial, results, round * size, middle, 0, size);
        mirror_download(trial, middle, 0, KIB);
        trial_release(trial, middle.buffer);
        if (round % 16 == 5)
            trial_ok(trial, hal_queue_flush(trial->queue));
    }
    mirror_verify(trial, results);

    trial_step(trial, "a pipeline and a dedicated buffer that are released likewise");
    hal_buffer_desc desc = {.size = size, .kind = trial->kind, .flags = HAL_BUFFER_DEDICATED};
    struct mirror dedicated = mirror_create_from(trial, desc);
    mirror_affine(trial, affine, results, 0, dedicated, 0, size);
    trial_release(trial, affine);
    trial_release(trial, dedicated.buffer);
    mirror_verify(trial, results);
}

void check_host_hazards(struct trial *trial)
{
    static const uint64_t sizes[] = {8, 4 * KIB, 512 * KIB, 3 * MIB};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        uint64_t size = sizes[s];
        struct mirror first = mirror_create(trial, size), second = mirror_create(trial, size);
        uint8_t *host = trial_allocate(trial, size);

        trial_step(trial, "an upload from a pending download of %" PRIu64 " bytes", size);
        mirror_fill(trial, first, 0, size);
        trial_ok(trial, hal_queue_download(trial->queue, first.buffer, 0, host, size));
        trial_ok(trial, hal_queue_upload(trial->queue, second.buffer, 0, host + 3, size - 3));
        memcpy(second.bytes, first.bytes + 3, size - 3);
        mirror_verify(trial, second);

        trial_step(trial, "two downloads of %" PRIu64 " bytes to one place", size);
        mirror_fill(trial, first, 0, size);
        trial_ok(trial, hal_queue_download(trial->queue, first.buffer, 0, host, size));
        trial_ok(trial, hal_queue_download(trial->queue, second.buffer, 0, host, size));
        mirror_settle(trial);
        trial_compare(trial, host, second.bytes, size);
    }
}
