/* Built-in input variables, from the kernel's `local` and `local_index`. */
#include "translate/translator.h"

static const char *axis_value(struct translator *t, uint32_t builtin, uint32_t axis)
{
    uint32_t size = t->reflection->group_size[axis];
    switch (builtin) {
    case SpvBuiltInNumWorkgroups:
        return FORMAT(t, "hal_group_count(%u)", axis);
    case SpvBuiltInWorkgroupSize:
        return FORMAT(t, "%uu", size);
    case SpvBuiltInWorkgroupId:
        return FORMAT(t, "hal_group_id(%u)", axis);
    case SpvBuiltInLocalInvocationId:
        return FORMAT(t, "local%u", axis);
    case SpvBuiltInGlobalInvocationId:
        return FORMAT(t, "hal_group_id(%u) * %uu + local%u", axis, size, axis);
    default:
        return nullptr;
    }
}

/* The first word of a mask is all of it. */
static const char *first_value(struct translator *t, uint32_t builtin)
{
    uint32_t subgroup_size = t->request->subgroup_size;
    switch (builtin) {
    case SpvBuiltInLocalInvocationIndex:
        return "local_index";
    case SpvBuiltInDeviceIndex:
        return "0";
    case SpvBuiltInSubgroupSize:
        return "HAL_SUBGROUP_SIZE";
    case SpvBuiltInNumSubgroups:
        return FORMAT(t, "%uu", (group_invocations(t) + subgroup_size - 1) / subgroup_size);
    case SpvBuiltInSubgroupId:
        return "hal_subgroup_id(local_index)";
    case SpvBuiltInSubgroupLocalInvocationId:
        return "hal_lane_of(local_index)";
    case SpvBuiltInSubgroupEqMask:
        return "1u << hal_lane()";
    case SpvBuiltInSubgroupGeMask:
        return "HAL_WHOLE_SUBGROUP & ~hal_lanes_below(hal_lane())";
    case SpvBuiltInSubgroupGtMask:
        return "HAL_WHOLE_SUBGROUP & ~hal_lanes_up_to(hal_lane())";
    case SpvBuiltInSubgroupLeMask:
        return "hal_lanes_up_to(hal_lane())";
    case SpvBuiltInSubgroupLtMask:
        return "hal_lanes_below(hal_lane())";
    default:
        refuse(t, FORMAT(t, "input variable with BuiltIn %u", builtin));
    }
}

static void set_builtin(struct translator *t, const struct decorations *decorations,
                        const struct type *type, const char *name)
{
    if (!(decorations->flags & DECORATED_BUILTIN))
        refuse(t, "an input variable that is not a built-in");
    for (uint32_t i = 0; i < component_count(type); i++) {
        const char *text = i < 3 ? axis_value(t, decorations->builtin, i) : nullptr;
        if (!text)
            text = i ? "0" : first_value(t, decorations->builtin);
        line(t, "%s = %s;", part(t, type, name, i), text);
    }
}

void emit_builtin(struct translator *t, const struct variable *variable, const char *name)
{
    const struct type *type = variable->type;
    if (type->kind != TYPE_STRUCT)
        set_builtin(t, decorations_of(t->module, variable->id), type, name);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        set_builtin(t, &type->members[i].decorations, type->members[i].type,
                    part(t, type, name, i));
}
