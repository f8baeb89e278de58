/* Schedulers hand out NVIDIA GPUs with CUDA_VISIBLE_DEVICES, which other APIs need not heed. */
#ifndef HAL_BACKENDS_VISIBILITY_H
#define HAL_BACKENDS_VISIBILITY_H

#include <stdint.h>

bool is_hidden_from_cuda(uint32_t vendor, const uint8_t uuid[16]);

#endif
