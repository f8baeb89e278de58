#ifndef HAL_CORE_BUDGET_H
#define HAL_CORE_BUDGET_H

#include <hal/base.h>

struct hal_budget {
    hal_device *device;
    hal_budget *next;
    char *name;
    uint64_t limit;
    uint64_t used;
    uint64_t peak;
    uint64_t holds; /* by buffers that are charged to it */
    bool released;
};

/* The budget, of the device's own and `named` (which may be NULL), that lacks room; or NULL. */
const hal_budget *budget_exceeded(const hal_device *device, const hal_budget *named, uint64_t size);

/* Drafts the refusal of a request, with the largest holders. */
void budget_explain_refusal(const hal_budget *budget, uint64_t size);

void budget_charge(hal_device *device, hal_budget *named, uint64_t size);
void budget_refund(hal_device *device, hal_budget *named, uint64_t size);

#endif
