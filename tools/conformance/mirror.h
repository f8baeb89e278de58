/* A buffer together with the bytes that it should hold. Each operation queues a command and does
 * the same on the CPU. None waits, unless it says so. */
#ifndef HAL_CONFORMANCE_MIRROR_H
#define HAL_CONFORMANCE_MIRROR_H

#include "kernels.h"
#include "trial.h"

struct mirror {
    hal_buffer *buffer;
    union {
        uint8_t *bytes;
        uint32_t *words;
    };
    uint64_t size;
};

void mirror_own(struct trial *trial, struct mirror mirror);

/* The trial owns what these make. The first gives random bytes of the trial's kind of memory. */
struct mirror mirror_create(struct trial *trial, uint64_t size);
struct mirror mirror_create_from(struct trial *trial, hal_buffer_desc desc);
struct mirror mirror_view(struct trial *trial, struct mirror parent, uint64_t offset,
                          uint64_t size);

/* Uploads random bytes. */
void mirror_upload(struct trial *trial, struct mirror to, uint64_t offset, uint64_t size);
/* What arrives is compared by the next mirror_settle(). */
void mirror_download(struct trial *trial, struct mirror from, uint64_t offset, uint64_t size);
void mirror_copy(struct trial *trial, struct mirror to, uint64_t to_offset, struct mirror from,
                 uint64_t from_offset, uint64_t size);
/* Fills with a random pattern. */
void mirror_fill(struct trial *trial, struct mirror to, uint64_t offset, uint64_t size);
/* Dispatches KERNEL_AFFINE with random push values. The two ranges are the same, or apart. */
void mirror_affine(struct trial *trial, hal_pipeline *affine, struct mirror to, uint64_t to_offset,
                   struct mirror from, uint64_t from_offset, uint64_t size);

/* The CPU's side of those two. */
void host_fill(uint8_t *to, uint64_t size, uint32_t pattern);
struct affine_push random_affine(struct trial *trial, uint64_t size);
void host_affine(uint32_t *to, const uint32_t *from, struct affine_push push);

/* Waits, and compares every download since the last time. */
void mirror_settle(struct trial *trial);
/* Downloads all of a buffer, and settles. */
void mirror_verify(struct trial *trial, struct mirror mirror);

#endif
