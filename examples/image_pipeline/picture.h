/* Pictures on the host. A call that fails prints why, and returns false. */
#ifndef HAL_EXAMPLES_PICTURE_H
#define HAL_EXAMPLES_PICTURE_H

#include <stddef.h>
#include <stdint.h>

struct picture {
    uint32_t width;
    uint32_t height;
    size_t stride;  /* bytes from one row to the next: a multiple of 4 */
    uint8_t *bytes; /* to be freed with free() */
};

/* These two give RGBA. */
bool picture_load(const char *path, struct picture *picture);
bool picture_draw(struct picture *picture);

bool picture_create(uint32_t width, uint32_t height, uint32_t channels, struct picture *picture);
bool picture_save_grey(const struct picture *picture, const char *path);

#endif
