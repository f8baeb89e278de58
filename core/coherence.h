/* Keeping the host's and the device's views of memory that is not coherent in step. These need the
 * device's lock and a root buffer with `host` set. On coherent memory they do nothing. */
#ifndef HAL_CORE_COHERENCE_H
#define HAL_CORE_COHERENCE_H

#include "buffer.h"

/* Never reaches another buffer, because allocations are whole atoms. */
struct extent atoms_around(const hal_buffer *root, struct extent extent);

hal_status atoms_invalidate(hal_buffer *root, struct extent atoms, hal_access access);
hal_status atoms_flush(hal_buffer *root, struct extent atoms, hal_access access);

/* Prepares for bytes_synchronize(), before the program can write through a persistent mapping. */
hal_status coherence_watch(hal_buffer *root);

/* Flushes or invalidates these bytes, and harms no others in their atoms. May wait. */
hal_status bytes_synchronize(hal_buffer *root, struct extent bytes, bool flush);

#endif
