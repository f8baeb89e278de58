#include "claims.h"

#include "mapping.h"

bool claims_conflict(const hal_device *device, const struct touch *touches, uint32_t count)
{
    for (const struct claim *claim = device->claims; claim; claim = claim->next)
        for (const struct touch *touch = touches; touch < touches + count; touch++)
            if (!touch->claimed && touch->root == claim->touch.root &&
                (touch->writes || claim->touch.writes) &&
                extents_overlap(touch->extent, claim->touch.extent))
                return true;
    return false;
}

void claims_settle(hal_device *device, const struct touch *touch)
{
    while (claims_conflict(device, touch, 1))
        device_await_change(device);
}

hal_status claim_begin(hal_device *device, struct claim *claim, struct touch *touch)
{
    claims_settle(device, touch);
    TRY(mappings_allow(touch));
    touch->claimed = true;
    *claim = (struct claim){device->claims, *touch};
    device->claims = claim;
    return HAL_OK;
}

hal_status claim_end(hal_device *device, const struct claim *claim, hal_status status)
{
    struct claim **link = &device->claims;
    while (*link != claim)
        link = &(*link)->next;
    *link = claim->next;
    device_announce_change(device);
    return status;
}
