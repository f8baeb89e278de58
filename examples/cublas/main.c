/* cuBLAS multiplies two of libhal's buffers between two GLSL kernels, with no wait in between. */
#include "scale_comp.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <hal/cuda.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512, COUNT = SIDE * SIDE };

static void require(bool condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check(hal_status status)
{
    require(status == HAL_OK, hal_last_error());
}

static void scale(hal_queue *queue, hal_pipeline *pipeline, hal_buffer *buffer, float factor,
                  float addend)
{
    float push[] = {factor, addend};
    hal_dispatch_desc desc = {.pipeline = pipeline,
                              .buffers = &buffer,
                              .buffer_count = 1,
                              .push = push,
                              .push_size = sizeof push};
    check(hal_queue_dispatch(queue, &desc, COUNT / 256, 1, 1));
}

static float *pointer_to(hal_buffer *buffer)
{
    CUdeviceptr address;
    check(hal_cuda_get_buffer(buffer, &address));
    return (float *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void square(hal_queue *queue, cublasHandle_t blas, hal_buffer *product, hal_buffer *matrix)
{
    const float one = 1, zero = 0, *factor = pointer_to(matrix);
    hal_buffer_use uses[] = {{matrix, HAL_ACCESS_READ}, {product, HAL_ACCESS_WRITE}};
    check(hal_queue_begin_native(queue, uses, 2));
    cublasStatus_t status =
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, factor, SIDE, factor,
                    SIDE, &zero, pointer_to(product), SIDE);
    check(hal_queue_end_native(queue));
    require(status == CUBLAS_STATUS_SUCCESS, "cublasSgemm failed");
}

int main(void)
{
    static float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)(i % 7);

    hal_device *device;
    hal_pipeline *pipeline;
    hal_buffer *matrix, *product;
    check(hal_device_open(&(hal_device_desc){.backend = "cuda"}, &device));
    check(hal_pipeline_create(device, &(hal_pipeline_desc){.code = scale_comp}, &pipeline));
    check(hal_upload(device, values, sizeof values, &matrix));
    check(hal_device_buffer(device, sizeof values, &product));

    hal_queue *queue = hal_device_queue(device);
    hal_cuda_queue cuda;
    cublasHandle_t blas = nullptr;
    check(hal_cuda_get_queue(queue, &cuda));
    require(!cudaSetDevice(cuda.device) && !cublasCreate(&blas) &&
                !cublasSetStream(blas, cuda.stream),
            "cuBLAS did not start");

    scale(queue, pipeline, matrix, 2, 1);
    square(queue, blas, product, matrix);
    scale(queue, pipeline, product, 0.5f, 0);

    float corner, expected = 0;
    check(hal_download(product, &corner, sizeof corner));
    for (int k = 0; k < SIDE; k++)
        expected += (2 * values[k * SIDE] + 1) * (2 * values[k] + 1) / 2;
    printf("The first element is %g, and should be %g\n", corner, expected);

    cublasDestroy(blas);
    hal_buffer_release(matrix);
    hal_buffer_release(product);
    hal_pipeline_release(pipeline);
    hal_device_close(device);
    return corner == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
