#include "process.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <sys/param.h>

TestSuite(image_pipeline, .init = enter_scratch);

struct image {
    int width;
    int height;
    uint8_t *rgba;
};

static struct image load(const char *path)
{
    struct image image;
    int channels;
    image.rgba = stbi_load(path, &image.width, &image.height, &channels, 4);
    cr_assert(image.rgba, "%s: %s", path, stbi_failure_reason());
    return image;
}

static uint8_t *pixel(struct image image, int x, int y)
{
    x = MAX(0, MIN(x, image.width - 1));
    y = MAX(0, MIN(y, image.height - 1));
    return image.rgba + 4 * (y * image.width + x);
}

static uint8_t blurred_at(struct image image, int x, int y, int channel)
{
    static const int weights[] = {1, 4, 6, 4, 1};
    int sum = 0;
    for (int i = 0; i < 25; i++) {
        const uint8_t *rgba = pixel(image, x + i % 5 - 2, y + i / 5 - 2);
        int value = channel == 3 ? rgba[3] : (rgba[channel] * rgba[3] + 127) / 255;
        sum += weights[i % 5] * weights[i / 5] * value;
    }
    return (uint8_t)((sum + 128) / 256);
}

static int edge_at(struct image blurred, int x, int y)
{
    int strongest = 0;
    for (int channel = 0; channel < 4; channel++) {
        int across = 0, down = 0;
        for (int i = 0; i < 9; i++) {
            int dx = i % 3 - 1, dy = i / 3 - 1, value = pixel(blurred, x + dx, y + dy)[channel];
            across += dx * (2 - abs(dy)) * value;
            down += dy * (2 - abs(dx)) * value;
        }
        int slope = MAX(abs(across), abs(down)) + MIN(abs(across), abs(down)) * 3 / 8;
        strongest = MAX(strongest, slope);
    }
    return MIN(strongest, 255);
}

static void assert_edges_match_the_cpu(const char *path)
{
    assert_success(RUN("image_pipeline", path, "-o", "out.png"));
    struct image source = load(path), blurred = load(path), result = load("out.png");
    int width = source.width, count = width * source.height;
    cr_assert(result.width == width && result.height == source.height);

    for (int i = 0; i < 4 * count; i++)
        blurred.rgba[i] = blurred_at(source, i / 4 % width, i / 4 / width, i % 4);
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += result.rgba[4 * i] != edge_at(blurred, i % width, i / width);
    cr_expect(wrong == 0, "%d pixels of %d x %d are wrong", wrong, width, source.height);
    free(source.rgba);
    free(blurred.rgba);
    free(result.rgba);
}

static uint8_t *noise(void)
{
    static uint8_t bytes[1 << 18];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(state >> 24);
    }
    return bytes;
}

BACKEND_TEST(image_pipeline, matches_the_cpu)
{
    /* Width, height and channels. The tall one takes three bands. */
    static const int shapes[][3] = {{1, 1, 3}, {67, 41, 1}, {130, 9, 4}, {5, 8200, 2}};
    choose_backend_of(device);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        cr_assert(stbi_write_png("in.png", shapes[i][0], shapes[i][1], shapes[i][2], noise(), 0));
        assert_edges_match_the_cpu("in.png");
    }
    cr_assert(stbi_write_jpg("in.jpg", 100, 75, 3, noise(), 90));
    assert_edges_match_the_cpu("in.jpg");
}

Test(image_pipeline, draws_its_own_picture_and_runs_on_every_backend)
{
    const char *named = getenv("HAL_BACKEND");
    bool all = !named || !*named;
    require_device();
    if (all)
        cr_assert(unsetenv("HAL_BACKEND") == 0);
    struct bytes out = assert_success(RUN("image_pipeline", nullptr)).out;

    int runs = 0;
    for (const char *at = out.data; (at = strstr(at, " ms) on ")); at++)
        runs++;
    ASSERT_HOLDS(out, runs == 1 ? "nothing to compare" : "backends agree");

    struct image edges = load("edges.png");
    int bright = 0, count = edges.width * edges.height;
    for (int i = 0; i < count; i++)
        bright += edges.rgba[4 * i] > 64;
    cr_assert(bright > count / 200 && bright < count / 10, "%d of %d", bright, count);
    free(edges.rgba);
}

Test(image_pipeline, bad_input_is_refused)
{
    write_text("edges.png", "no picture");
    assert_failure(RUN("image_pipeline", "edges.png"), 2, "would replace the picture");
    assert_failure(RUN("image_pipeline", "edges.png", "-o", "out.png"), 1, "as a PNG or JPEG");
    assert_failure(RUN("image_pipeline", "absent.png"), 1, "cannot read absent.png");
    assert_failure(RUN("image_pipeline", "one", "two"), 2, "Usage");

    cr_assert(setenv("HAL_BACKEND", "metal", 1) == 0);
    assert_failure(RUN("image_pipeline", nullptr), 1, "metal");
    remove_devices();
    assert_failure(RUN("image_pipeline", nullptr), 1, "No backend has a device");
    assert_file_is("edges.png", "no picture", 10);
}
