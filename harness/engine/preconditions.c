#include "harness/engine/preconditions.h"

#include "harness/base/json.h"
#include "harness/engine/advice.h"
#include "harness/engine/script.h"
#include "harness/faults/path.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

#define NO_DESTINATIONS "a write calls no store over a socket"
#define DISCOVERY(name) (1U << DISCOVER_##name)

static bool lacks(struct remark *obstacle, const char *setting)
{
    return remark_set(obstacle, CODE_NEEDS_SETTING, advice_for(setting), "needs `%s` in the target",
                      setting);
}

static bool has_setting(const json_t *settings, const char *setting, struct remark *obstacle)
{
    return !setting || json_object_get(settings, setting) || lacks(obstacle, setting);
}

/* False, with the remark that the facts hold under that name, if they hold one. */
static bool is_clear_of(const json_t *facts, const char *name, struct remark *obstacle)
{
    if (json_object_get(facts, name))
        *obstacle = remark_from_json(json_object_get(facts, name));
    return !json_object_get(facts, name);
}

bool explain_no_step(const json_t *facts, const char *reason, struct remark *obstacle)
{
    return is_clear_of(facts, "hidden_steps", obstacle) &&
           is_clear_of(facts, "claim_unseen", obstacle) &&
           remark_set(obstacle, CODE_NO_WINDOW, NULL, "%s", reason);
}

static bool request_fits(const json_t *settings, const json_t *step, struct remark *obstacle)
{
    const json_t *write = json_object_get(settings, "write");
    bool is_json = json_object_get(write, "json");
    bool has_marker = template_uses(write, "marker");
    if (member_text(step, "request") && !has_marker && !template_uses(write, "op.uuid") &&
        !json_object_get(step, "key"))
        return remark_set(obstacle, CODE_NEEDS_SETTING, NULL,
                          "needs {{marker}} in `write`, to make another request");
    if (json_at(step, "/key/after_nul") &&
        text_starts(json_string_value(json_at(settings, "/server/url")), "https:") &&
        json_at(settings, "/key/header"))
        return remark_set(obstacle, CODE_RULED_OUT, NULL,
                          "a NUL cannot be sent in a header over https");
    if ((json_object_get(step, "padding") || json_object_get(step, "prefix")) &&
        (!has_marker || !member_is(json_object_get(settings, "marker"), "type", "text")))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "needs a write that takes free text");
    if ((member_is(step, "style", "spaced") && !is_json) ||
        (member_is(step, "style", "reordered") && !is_json && !json_object_get(write, "form")))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "needs a write with a JSON body");
    return true;
}

static bool point_exists(const json_t *facts, const json_t *where, struct remark *obstacle)
{
    const json_t *takeover = json_object_get(facts, "takeover");
    bool surveyed = member_flag(facts, "surveyed");
    if (json_has_text(where, "anchor") && surveyed && facts_anchor(facts) == NO_INDEX)
        return explain_no_step(facts, NO_CLAIMED_STEP, obstacle);
    return !json_has_text(where, "taken-over") || is_clear_of(takeover, "no_point", obstacle);
}

static bool step_applies(const json_t *settings, const json_t *facts, const json_t *step,
                         struct remark *obstacle)
{
    const char *route = member_is(step, "route", "each") ? NULL : member_text(step, "route");
    if (member_flag(facts, "forgets") &&
        (json_object_get(step, "restart") || json_object_get(step, "kill")))
        return remark_set(obstacle, CODE_IN_MEMORY, NULL,
                          "the server loses its data with its keys when it is "
                          "restarted, so a kill can show nothing");
    bool edits = json_object_get(step, "editor") || json_object_get(step, "time_out");
    bool is_promised = member_is(json_object_get(step, "key"), "length", "promised");
    return has_setting(settings, route, obstacle) &&
           has_setting(settings, is_promised ? "longest_key" : NULL, obstacle) &&
           has_setting(settings, edits ? "editors" : NULL, obstacle) &&
           has_setting(settings, json_object_get(step, "provider") ? "provider" : NULL, obstacle) &&
           has_setting(settings, member_text(step, "reads"), obstacle) &&
           has_setting(settings, member_text(step, "call"), obstacle) &&
           has_setting(settings, member_text(step, "carrier") ? "other_key" : NULL, obstacle) &&
           has_setting(settings, member_is(step, "tenant", "rotated") ? "rotated" : NULL,
                       obstacle) &&
           request_fits(settings, step, obstacle);
}

static bool step_can_be_tried(const json_t *settings, const json_t *facts, const json_t *step,
                              struct remark *obstacle)
{
    const json_t *where;
    bool attached = member_text(json_object_get(settings, "server"), "url");
    bool supervises = step_fault(step, &where) != FAULT_NONE || json_object_get(step, "outage") ||
                      json_object_get(step, "short_writes") ||
                      (json_object_get(step, "restart") && attached);
    return (!supervises || is_clear_of(facts, "unsupervised", obstacle)) &&
           point_exists(facts, where, obstacle);
}

static bool conditions_allow(const json_t *settings, const json_t *block, struct remark *obstacle)
{
    if (conditions_hold(settings, block))
        return true;
    json_t *when = json_object_get(block, "when");
    void *first = json_object_iter(when ? when : json_object_get(block, "unless"));
    char *value = json_to_text(json_object_iter_value(first));
    remark_set(obstacle, when ? CODE_NEEDS_SETTING : CODE_RULED_OUT,
               when ? advice_for(json_object_iter_key(first)) : NULL, "%s `%s: %s`",
               when ? "needs" : "does not apply under", json_object_iter_key(first), value);
    free(value);
    return false;
}

static void add_destinations(json_t *range, const json_t *facts)
{
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(facts, "path"), i, step)
        if (step_kind_of(step) == STEP_SEND && !json_has_text(range, member_text(step, "object")))
            json_array_append(range, json_object_get(step, "object"));
}

static bool has_destinations(const json_t *facts, struct remark *obstacle)
{
    json_t *range = json_array();
    add_destinations(range, facts);
    bool any = json_array_size(range);
    json_decref(range);
    return is_clear_of(facts, "unsupervised", obstacle) &&
           (any || remark_set(obstacle, CODE_NO_WINDOW, NULL, NO_DESTINATIONS));
}

static bool syncs(const json_t *facts, struct remark *obstacle)
{
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(facts, "path"), i, step)
        if (step_kind_of(step) == STEP_SYNC)
            return true;
    return is_clear_of(facts, "unsupervised", obstacle) &&
           remark_set(obstacle, CODE_NO_WINDOW, NULL,
                      "a write syncs no file, and so promises nothing about the disk");
}

static bool need_is_met(const json_t *settings, const json_t *facts, const char *need,
                        struct remark *obstacle)
{
    if (text_is(need, "other-effects"))
        return route_effects(settings, "other") ||
               remark_set(obstacle, CODE_NEEDS_SETTING, advice_for("other"),
                          "needs `other` in the target, with its own `effects`");
    if (text_is(need, "destinations"))
        return has_destinations(facts, obstacle);
    if (text_is(need, "sync"))
        return syncs(facts, obstacle);
    if (member_is(settings, "lease", "none"))
        return remark_set(obstacle, CODE_RULED_OUT, NULL,
                          "with `lease: none` no claim is ever taken over");
    return is_clear_of(json_object_get(facts, "takeover"), "none", obstacle);
}

static bool range_exists(const json_t *settings, const json_t *facts, const json_t *block,
                         struct remark *obstacle)
{
    if (member_is(block, "for_each", "destinations"))
        return has_destinations(facts, obstacle);
    json_t *range = case_range(settings, facts, block);
    bool empty = !json_array_size(range);
    json_decref(range);
    return !empty || lacks(obstacle, member_text(block, "for_each"));
}

bool case_applies(const json_t *settings, const json_t *facts, const json_t *block,
                  struct remark *obstacle)
{
    const json_t *steps = json_object_get(block, "steps");
    size_t i;
    json_t *item;
    if (!conditions_allow(settings, block, obstacle))
        return false;
    /* Settings come first: a case that does not apply need not be one that can be tried. */
    json_array_foreach (steps, i, item)
        if (conditions_hold(settings, item) && !step_applies(settings, facts, item, obstacle))
            return false;
    json_array_foreach (json_object_get(block, "needs"), i, item)
        if (!need_is_met(settings, facts, json_string_value(item), obstacle))
            return false;
    if (!range_exists(settings, facts, block, obstacle))
        return false;
    json_array_foreach (steps, i, item)
        if (conditions_hold(settings, item) && !step_can_be_tried(settings, facts, item, obstacle))
            return false;
    return true;
}

bool case_stops_requests(const json_t *settings, const json_t *block)
{
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(block, "steps"), i, step)
        if ((json_object_get(step, "hold") || json_object_get(step, "kill")) &&
            conditions_hold(settings, step))
            return true;
    return false;
}

static unsigned step_discoveries(const json_t *step)
{
    const json_t *where;
    const char *clock = member_text(step, "clock");
    unsigned discoveries = step_fault(step, &where) == FAULT_NONE ? 0 : DISCOVERY(PHASES);
    if (clock)
        discoveries |= DISCOVERY(RETENTION) | (strstr(clock, "lease") ? DISCOVERY(LEASE) : 0);
    if (member_is(step, "after", "lease") || member_is(step, "throughout", "lease"))
        discoveries |= DISCOVERY(LEASE);
    return discoveries | (json_has_text(where, "taken-over") ? DISCOVERY(TAKEOVER) : 0);
}

unsigned case_discoveries(const json_t *settings, const json_t *block)
{
    unsigned discoveries =
        json_has_text(json_object_get(block, "needs"), "takeover") ? DISCOVERY(TAKEOVER) : 0;
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(block, "steps"), i, step)
        if (conditions_hold(settings, step))
            discoveries |= step_discoveries(step);
    return discoveries;
}

bool case_moves_clock(const json_t *settings, const json_t *block)
{
    return case_discoveries(settings, block) & DISCOVERY(RETENTION);
}

json_t *case_range(const json_t *settings, const json_t *facts, const json_t *block)
{
    json_t *range = json_array();
    size_t tenants = json_array_size(json_object_get(settings, "tenants"));
    const char *name;
    json_t *shape;
    if (member_is(block, "for_each", "destinations")) {
        add_destinations(range, facts);
    } else if (member_is(block, "for_each", "shapes")) {
        json_object_foreach (json_object_get(settings, "shapes"), name, shape)
            json_array_append_new(range, json_sprintf(SHAPE_ROUTE "%s", name));
    } else if (!member_is(block, "for_each", "tenants")) {
        json_array_append_new(range, json_null());
    } else if (template_uses(json_object_get(settings, "write"), "tenant")) {
        for (size_t tenant = 2; tenant <= tenants; tenant++)
            json_array_append_new(range, json_integer((json_int_t)tenant));
    }
    return range;
}

const json_t *case_sweeping_step(const json_t *settings, const json_t *block)
{
    size_t i;
    json_t *step;
    json_array_foreach (json_object_get(block, "steps"), i, step) {
        const json_t *where;
        if (step_fault(step, &where) != FAULT_NONE && is_sweep(where) &&
            conditions_hold(settings, step))
            return step;
    }
    return NULL;
}
