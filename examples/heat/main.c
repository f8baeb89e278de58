/* A hot square cools on a plate whose edges stay cold. Each MPI rank has a band of rows on a device
 * of its own, and swaps halo rows with its neighbours in every step.
 *
 * Usage: mpirun -n RANKS heat */
#include "heat_comp.h"

#include <hal/hal.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, STEPS = 200, ROW_SIZE = SIDE * sizeof(float) };

struct band {
    int rank, rank_count;
    uint32_t rows;
    hal_queue *queue;
    hal_buffer *now, *next;
};

static void check(hal_status status)
{
    if (status != HAL_OK) {
        fprintf(stderr, "%s\n", hal_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static int first_row(int rank, int rank_count)
{
    return SIDE * rank / rank_count;
}

static void exchange_halos(const struct band *band)
{
    int above = band->rank > 0 ? band->rank - 1 : MPI_PROC_NULL;
    int below = band->rank + 1 < band->rank_count ? band->rank + 1 : MPI_PROC_NULL;
    float top[SIDE], bottom[SIDE], over[SIDE] = {}, under[SIDE] = {};
    check(hal_queue_download(band->queue, band->now, ROW_SIZE, top, ROW_SIZE));
    check(hal_queue_download(band->queue, band->now, band->rows * ROW_SIZE, bottom, ROW_SIZE));
    check(hal_queue_wait(band->queue));
    MPI_Sendrecv(top, SIDE, MPI_FLOAT, above, 0, under, SIDE, MPI_FLOAT, below, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(bottom, SIDE, MPI_FLOAT, below, 1, over, SIDE, MPI_FLOAT, above, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check(hal_queue_upload(band->queue, band->now, 0, over, ROW_SIZE));
    check(hal_queue_upload(band->queue, band->now, (band->rows + 1) * ROW_SIZE, under, ROW_SIZE));
}

static void advance(struct band *band, hal_pipeline *heat)
{
    uint32_t width = SIDE;
    hal_buffer *buffers[] = {band->next, band->now};
    hal_dispatch_desc desc = {.pipeline = heat,
                              .buffers = buffers,
                              .buffer_count = 2,
                              .push = &width,
                              .push_size = sizeof width};
    check(hal_queue_dispatch(band->queue, &desc, SIDE / 64, band->rows, 1));
    band->now = buffers[0];
    band->next = buffers[1];
}

/* Rank 0 gets the whole plate, since each rank has zeros outside its own band. */
static void report(const struct band *band, float (*plate)[SIDE], const char *device_name)
{
    static float whole[SIDE][SIDE];
    MPI_Reduce(plate, whole, SIDE * SIDE, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    double heat = 0;
    uint32_t checksum = 0, bits;
    for (int i = 0; i < SIDE * SIDE; i++) {
        heat += whole[i / SIDE][i % SIDE];
        memcpy(&bits, &whole[i / SIDE][i % SIDE], sizeof bits);
        checksum = checksum * 31 + bits;
    }
    if (band->rank == 0)
        printf("%d ranks on %s\nheat %.0f, at the square's corner %.2f, checksum %08x\n",
               band->rank_count, device_name, heat, whole[SIDE / 4][SIDE / 4], checksum);
}

int main(int argc, char **argv)
{
    struct band band;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &band.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &band.rank_count);
    if (band.rank_count > SIDE) {
        fprintf(stderr, "There are rows for only %d ranks.\n", SIDE);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    int first = first_row(band.rank, band.rank_count);
    int end = first_row(band.rank + 1, band.rank_count);
    band.rows = (uint32_t)(end - first);

    hal_device *device;
    hal_pipeline *heat;
    bool by_rank = band.rank_count > 1 && !getenv("HAL_DEVICE");
    check(hal_device_open(&(hal_device_desc){.device = by_rank ? "local-rank" : nullptr}, &device));
    check(hal_pipeline_create(device, &(hal_pipeline_desc){.code = heat_comp}, &heat));
    check(hal_device_buffer(device, (band.rows + 2) * ROW_SIZE, &band.now));
    check(hal_device_buffer(device, (band.rows + 2) * ROW_SIZE, &band.next));
    band.queue = hal_device_queue(device);

    static float plate[SIDE][SIDE];
    for (int y = first; y < end; y++)
        for (int x = SIDE / 4; x < SIDE * 3 / 4; x++)
            plate[y][x] = y >= SIDE / 4 && y < SIDE * 3 / 4 ? 100 : 0;
    check(hal_queue_upload(band.queue, band.now, ROW_SIZE, plate[first], band.rows * ROW_SIZE));
    for (int step = 0; step < STEPS; step++) {
        exchange_halos(&band);
        advance(&band, heat);
    }
    check(hal_queue_download(band.queue, band.now, ROW_SIZE, plate[first], band.rows * ROW_SIZE));
    check(hal_queue_wait(band.queue));
    report(&band, plate, hal_device_get_info(device)->name);

    hal_buffer_release(band.now);
    hal_buffer_release(band.next);
    hal_pipeline_release(heat);
    hal_device_close(device);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
