#include "picture.h"

#include <errno.h>
#include <math.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool picture_create(uint32_t width, uint32_t height, uint32_t channels, struct picture *picture)
{
    size_t stride = ((size_t)width * channels + 3) / 4 * 4;
    *picture = (struct picture){width, height, stride, calloc(height, stride)};
    if (!picture->bytes)
        fprintf(stderr, "no memory for a picture of %u x %u\n", width, height);
    return picture->bytes;
}

bool picture_load(const char *path, struct picture *picture)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        fprintf(stderr, "cannot read %s: %s\n", path, strerror(errno));
        return false;
    }
    int width, height, channels;
    uint8_t *bytes = stbi_load_from_file(file, &width, &height, &channels, STBI_rgb_alpha);
    fclose(file);
    if (!bytes) {
        fprintf(stderr, "cannot read %s as a PNG or JPEG: %s\n", path, stbi_failure_reason());
        return false;
    }
    *picture = (struct picture){(uint32_t)width, (uint32_t)height, (size_t)width * 4, bytes};
    return true;
}

/* Hills under a sun, as 0xRRGGBB. Both coordinates are in heights of the picture. */
static uint32_t landscape(double x, double y)
{
    static const uint32_t hills[] = {0x14301e, 0x2f6b3a, 0x6fa05a, 0x5a6f9e};
    for (int i = 0; i < 4; i++) {
        double ridge = 0.88 - 0.11 * i + 0.05 * sin((3 + i) * x + 2 * i) + 0.006 * i * sin(23 * x);
        if (y > ridge)
            return hills[i];
    }
    double from_sun = hypot(x - 1.15, y - 0.25);
    bool on_ray = from_sun > 0.13 && from_sun < 0.2 && sin(12 * atan2(y - 0.25, x - 1.15)) > 0.5;
    if (from_sun < 0.1 || on_ray)
        return 0xffd23c;
    for (int i = 0; i < 4; i++) {
        if (hypot(x - 0.3 - 0.08 * i, y - 0.24) < (i % 3 ? 0.085 : 0.055) && y < 0.28)
            return 0xffffff;
    }
    return 0x3c82dc + (uint32_t)(y * 100) * 0x010100;
}

bool picture_draw(struct picture *picture)
{
    if (!picture_create(1600, 1000, 4, picture))
        return false;
    uint8_t *pixel = picture->bytes;
    for (uint32_t y = 0; y < picture->height; y++) {
        for (uint32_t x = 0; x < picture->width; x++, pixel += 4) {
            uint32_t rgb = landscape((double)x / picture->height, (double)y / picture->height);
            memcpy(pixel, (uint8_t[]){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255},
                   4);
        }
    }
    return true;
}

static void write_bytes(void *file, void *data, int size)
{
    fwrite(data, 1, (size_t)size, file);
}

/* stbi_write_png() would not notice a full disk. */
bool picture_save_grey(const struct picture *picture, const char *path)
{
    FILE *file = fopen(path, "wb");
    bool ok = file &&
              stbi_write_png_to_func(write_bytes, file, (int)picture->width, (int)picture->height,
                                     1, picture->bytes, (int)picture->stride) &&
              !ferror(file);
    if (file && fclose(file) != 0)
        ok = false;
    if (!ok)
        fprintf(stderr, "cannot write %s: %s\n", path, strerror(errno));
    return ok;
}
