#include "harness/interpreter/script.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/discovery/discovery.h"

#include <stdlib.h>

static bool settings_match(const json_t *settings, const json_t *wanted)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)wanted, name, value)
        if (!json_equal(text_is(name, "instances") ? json_at(settings, "/server/instances")
                                                   : json_object_get(settings, name),
                        value))
            return false;
    return true;
}

static bool conditions_hold(const json_t *settings, const json_t *block)
{
    const json_t *unless = json_object_get(block, "unless");
    return settings_match(settings, json_object_get(block, "when")) &&
           !(unless && settings_match(settings, unless));
}

static void read_needs(const json_t *value, void *field)
{
    static const char *const names[NEEDS + 1] = {[NEEDS_TAKEOVER] = "takeover",
                                                 [NEEDS_OTHER_EFFECTS] = "other-effects",
                                                 [NEEDS_DESTINATIONS] = "destinations",
                                                 [NEEDS_SYNC] = "sync",
                                                 [NEEDS_UNSEEN_CLAIM] = "unseen-claim"};
    *(unsigned *)field = set_of(value, names);
}

static void read_range(const json_t *value, void *field)
{
    static const char *const names[] = {
        [RANGE_TENANTS] = "tenants",           [RANGE_SHAPES] = "shapes",
        [RANGE_DESTINATIONS] = "destinations", [RANGE_WORKERS] = "workers",
        [RANGE_SERVICES] = "services",         [RANGE_FIELDS] = "fields"};
    for (enum range range = RANGE_ONCE; range < COUNT_OF(names); range++)
        if (text_is(json_string_value(value), names[range]))
            *(enum range *)field = range;
}

struct script_case *case_compile(const json_t *settings, const json_t *block)
{
    static const struct field_type needs = {.read = read_needs}, range = {.read = read_range};
    static const struct field fields[] = {
        FIELD(struct script_case, name),
        FIELD(struct script_case, optional),
        FIELD(struct script_case, may_feign_kills),
        FIELD(struct script_case, rounds),
        FIELD_OF(needs, struct script_case, needs),
        FIELD_OF_AS(range, "for_each", struct script_case, range),
        FIELD(struct script_case, when),
        FIELD(struct script_case, unless),
        {0},
    };
    struct script_case *script_case = allocate(sizeof *script_case);
    *script_case =
        (struct script_case){.rounds = 1, .is_ruled_out = !conditions_hold(settings, block)};
    record_read(fields, block, script_case);
    size_t i;
    json_t *line;
    json_array_foreach (json_object_get(block, "steps"), i, line) {
        if (!conditions_hold(settings, line))
            continue;
        struct action *action = allocate(sizeof *action);
        *action = action_compile(line);
        struct action *before = list_last(&script_case->actions);
        if (before)
            before->turn.is_brief = action_upset(action, before) != UPSET_HOLD;
        list_append(&script_case->actions, action);
    }
    return script_case;
}

void case_free(struct script_case *script_case)
{
    list_release(&script_case->actions, free);
    free(script_case);
}

struct script script_compile(const json_t *settings, const json_t *scenario)
{
    struct script script = {.scenario = scenario};
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(scenario, "cases"), i, block)
        list_append(&script.cases, case_compile(settings, block));
    return script;
}

void script_release(struct script *script)
{
    list_foreach (struct script_case, script_case, &script->cases)
        case_free(script_case);
    list_release(&script->cases, NULL);
}

const struct action *case_sweeping_action(const struct script_case *script_case)
{
    list_foreach (struct action, action, &script_case->actions)
        if (action_sweeps(action))
            return action;
    return NULL;
}

bool case_stops_requests(const struct script_case *script_case)
{
    list_foreach (struct action, action, &script_case->actions)
        if (fault_stops(action->strike.fault) || action->turn.until.name)
            return true;
    return false;
}

bool case_restarts_service(const struct script_case *script_case)
{
    list_foreach (struct action, action, &script_case->actions)
        if (action->restart == RESTART_SERVICE)
            return true;
    return false;
}

const struct action *script_exploring_action(const struct script *script)
{
    const struct script_case *last = list_last(&script->cases);
    const struct action *action = last ? list_last(&last->actions) : NULL;
    return action && action->verb == VERB_EXPLORE ? action : NULL;
}

static unsigned action_discoveries(const struct action *action)
{
    /* Turns need no phases. But their leases must be those of the search that saved them. */
    if (action->takes_turn || action->verb == VERB_EXPLORE)
        return (1U << DISCOVERIES) - 1;
    bool uses_lease = action->clock == CLOCK_INSIDE_LEASE || action->clock == CLOCK_PAST_LEASE ||
                      action->after_lease || action->throughout_lease;
    bool is_in_job = set_has(action->strike.places, PLACE_JOB);
    return (unsigned)(action->verb == VERB_CLOCK || action->verb == VERB_CROWD || is_in_job)
               << DISCOVER_RETENTION |
           (unsigned)(action->strike.fault != FAULT_NONE && !is_in_job) << DISCOVER_PHASES |
           (unsigned)uses_lease << DISCOVER_LEASE |
           (unsigned)set_has(action->strike.places, PLACE_TAKEN_OVER) << DISCOVER_TAKEOVER;
}

unsigned case_discoveries(const struct script_case *script_case)
{
    unsigned discoveries =
        (unsigned)set_has(script_case->needs, NEEDS_TAKEOVER) << DISCOVER_TAKEOVER |
        (unsigned)set_has(script_case->needs, NEEDS_UNSEEN_CLAIM) << DISCOVER_PHASES;
    list_foreach (struct action, action, &script_case->actions)
        discoveries |= action_discoveries(action);
    return discoveries;
}

bool script_counts_nothing(const struct script *script)
{
    list_foreach (struct script_case, script_case, &script->cases)
        list_foreach (struct action, action, &script_case->actions)
            if (action->verb != VERB_DISTINCT && !action->field)
                return false;
    return script->cases.count;
}

bool script_sends_crowd(const struct script *script)
{
    list_foreach (struct script_case, script_case, &script->cases)
        list_foreach (struct action, action, &script_case->actions)
            if (action->verb == VERB_CROWD)
                return true;
    return false;
}

bool script_spends_world(const struct script *script)
{
    list_foreach (struct script_case, script_case, &script->cases)
        list_foreach (struct action, action, &script_case->actions)
            if (action->verb == VERB_CROWD || action->field || action_cuts_power(action) ||
                (action->verb == VERB_RESTART && action->restart != RESTART_SERVICE))
                return true;
    return false;
}

bool script_moves_clock(const struct script *script)
{
    list_foreach (struct script_case, script_case, &script->cases)
        list_foreach (struct action, action, &script_case->actions)
            if (action->verb == VERB_CLOCK || action->throughout_lease)
                return true;
    return false;
}
