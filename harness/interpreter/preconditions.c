#include "harness/interpreter/preconditions.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/key_places.h"
#include "harness/input/template.h"
#include "harness/trial/advice.h"
#include "harness/trial/near_misses.h"
#include "harness/trial/operation.h"

#include <stdlib.h>

#define SYNCS_NO_FILE "a write syncs no file, and so promises nothing about the disk"

static bool lacks(struct remark *obstacle, const char *setting)
{
    return remark_set(obstacle, CODE_NEEDS_SETTING, advice_for(setting), "needs `%s` in the target",
                      setting);
}

/* The usual examples are of requests. */
static bool command_lacks(struct remark *obstacle, const char *setting)
{
    if (text_has_word("other_query other_key", setting))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "a command has no query, and no headers");
    char *example = text_format("%s: {run: COMMAND}", setting);
    remark_set(obstacle, CODE_NEEDS_SETTING,
               text_has_word("refused other guarded delete purge export", setting)
                   ? example
                   : advice_for(setting),
               "needs `%s` in the target", setting);
    free(example);
    return false;
}

/* False, with the remark as the obstacle, if there is one. */
static bool is_clear_of(const struct remark *remark, struct remark *obstacle)
{
    if (remark->code)
        *obstacle = *remark;
    return !remark->code;
}

/* The names of the optional settings that an action uses. Any may be NULL. */
struct used {
    const char *names[8];
};

static struct used settings_used(const struct action *action)
{
    const struct send_options *sends = &action->sends;
    return (struct used){{
        sends->route,
        sends->key_shape.size == KEY_PROMISED ? "longest_key" : NULL,
        action->verb == VERB_EDITOR || action->verb == VERB_TIME_OUT ? "editors" : NULL,
        action->verb == VERB_PROVIDER ? "provider" : NULL,
        action->expects.reads,
        action->verb == VERB_CALL ? action->name : NULL,
        sends->other_carrier ? "other_key" : NULL,
        sends->is_rotated ? "rotated" : NULL,
    }};
}

static bool has_its_settings(const json_t *settings, const struct action *action,
                             struct remark *obstacle)
{
    struct used used = settings_used(action);
    if (action->restart == RESTART_PREVIOUS && !json_at(settings, "/server/previous"))
        return lacks(obstacle, "server.previous");
    for (size_t i = 0; i < COUNT_OF(used.names); i++)
        if (used.names[i] && !json_object_get(settings, used.names[i]))
            return json_at(settings, "/write/run") ? command_lacks(obstacle, used.names[i])
                                                   : lacks(obstacle, used.names[i]);
    return true;
}

void case_note_settings(const json_t *settings, const struct script_case *script_case,
                        json_t *names)
{
    if (script_case->range == RANGE_SHAPES)
        json_object_set(names, "shapes", json_true());
    if (script_case->range == RANGE_TENANTS &&
        template_uses(json_object_get(settings, "write"), "tenant"))
        json_object_set(names, "tenants", json_true());
    list_foreach (const struct action, action, &script_case->actions) {
        struct used used = settings_used(action);
        for (size_t i = 0; i < COUNT_OF(used.names); i++)
            if (used.names[i])
                json_object_set(names, used.names[i], json_true());
    }
}

/* Whether such a key can go wherever the request says {{key}}. */
static bool key_fits(const json_t *settings, const struct send_options *sends,
                     struct remark *obstacle)
{
    if (!json_is_true(json_at(settings, "/key/placed")))
        return true;
    json_auto_t *request = route_request(settings, sends->route ? sends->route : "write");
    json_auto_t *keyless = request ? request_without_key(request) : NULL;
    const char *unfit = NULL;
    if (request && !keyless && (text_is(sends->key_name, "none") || sends->other_carrier))
        unfit = "be left out";
    if (sends->key_shape.size == KEY_OF_LENGTH && !sends->key_shape.length &&
        request_has_key_in_path(request))
        unfit = "be empty";
    if (sends->key_shape.after_nul && !request_takes_nul_in_key(request))
        unfit = "hold a NUL";
    return !unfit ||
           remark_set(obstacle, CODE_RULED_OUT, NULL, "where {{key}} stands, it cannot %s", unfit);
}

static bool request_fits(const json_t *settings, const struct send_options *sends,
                         struct remark *obstacle)
{
    const json_t *write = json_object_get(settings, "write");
    bool is_json = json_object_get(write, "json");
    bool has_own_key = sends->key_name || sends->key_shape.size != KEY_UNSHAPED;
    if (sends->request && !has_own_key && !template_uses(write, "marker") &&
        !template_uses(write, "op.uuid"))
        return remark_set(obstacle, CODE_NEEDS_SETTING, NULL,
                          "needs {{marker}} in `write`, to make another request");
    if (sends->key_shape.after_nul &&
        text_starts(json_string_value(json_at(settings, "/server/url")), "https:") &&
        json_at(settings, "/key/header"))
        return remark_set(obstacle, CODE_RULED_OUT, NULL,
                          "a NUL cannot be sent in a header over https");
    if ((sends->padding || sends->prefix) &&
        (!template_uses(write, "marker") ||
         !member_is(json_object_get(settings, "marker"), "type", "text")))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "needs a write that takes free text");
    if (sends->style == STYLE_TRACED && json_object_get(write, "run"))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "a command has no headers");
    if ((sends->style == STYLE_SPACED && !is_json) ||
        (sends->style == STYLE_REORDERED && !is_json && !json_object_get(write, "form")))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "needs a write with a JSON body");
    return true;
}

/* Whether what is written stays in a store that somebody cares about. */
static bool leaves_data(const struct facts *facts)
{
    return facts->shares_store && !facts->is_disposable;
}

static bool action_applies(const json_t *settings, const struct facts *facts,
                           const struct action *action, struct remark *obstacle)
{
    bool ends_server =
        (action->restart && action->restart != RESTART_SERVICE) || action->verb == VERB_CRASH ||
        action->verb == VERB_TERMINATE || action->strike.fault == FAULT_POWER ||
        (action->strike.fault == FAULT_KILL && !set_has(action->strike.places, PLACE_JOB));
    /* Thousands of writes that outlast the run are the user's to ask for. */
    if (action->verb == VERB_CROWD && !action->number && leaves_data(facts) &&
        !json_object_get(settings, "crowd"))
        return remark_set(obstacle, CODE_NEEDS_SETTING, advice_for("disposable"),
                          "needs `crowd` in the target, since its store outlives the run");
    if (action_cuts_power(action) && facts->supervised && !facts->syncs && !facts->syncs_outside)
        return remark_set(obstacle, CODE_NO_WINDOW, NULL, SYNCS_NO_FILE);
    if (action->restart == RESTART_SERVICE && facts->supervised && !json_array_size(facts->keepers))
        return remark_set(obstacle, CODE_NO_WINDOW, NULL,
                          "no service that idemrig started writes a file in {{dir}} for a write, "
                          "so none is meant to keep its data");
    if (action->verb == VERB_LAG && facts->supervised && !facts->has_links)
        return remark_set(obstacle, CODE_NO_WINDOW, NULL, "no service has connected to another");
    if (facts->forgets && ends_server)
        return remark_set(obstacle, CODE_IN_MEMORY, NULL,
                          "the server loses its data with its keys when it is "
                          "restarted, so a kill can show nothing");
    return has_its_settings(settings, action, obstacle) &&
           request_fits(settings, &action->sends, obstacle);
}

static bool action_can_be_tried(const struct facts *facts, const struct action *action,
                                struct remark *obstacle)
{
    /* A restart needs no ptrace, only a server that is ours. */
    bool needs_supervisor =
        action->strike.fault != FAULT_NONE || action->takes_turn || action->verb == VERB_OUTAGE ||
        action->verb == VERB_EXPLORE || action->verb == VERB_LAG ||
        action->restart == RESTART_POWER ||
        (action->verb == VERB_RESTART && facts->unsupervised.code == CODE_ATTACHED);
    if (needs_supervisor && !is_clear_of(&facts->unsupervised, obstacle))
        return false;
    if (action_cuts_power(action) && !facts->syncs)
        return remark_set(
            obstacle, CODE_NOT_REACHED, NULL,
            "a write syncs only files outside {{dir}}, which a power cut may not damage");
    if (set_has(action->strike.places, PLACE_ANCHOR) && facts->surveyed &&
        facts_anchor(facts) == NO_INDEX)
        return facts_explain_no_anchor(facts, obstacle);
    return !set_has(action->strike.places, PLACE_TAKEN_OVER) ||
           (is_clear_of(&facts->takeover.none, obstacle) &&
            is_clear_of(&facts->takeover.no_point, obstacle));
}

static bool explain_ruled_out(const struct script_case *script_case, struct remark *obstacle)
{
    const json_t *when = script_case->when;
    void *first = json_object_iter((json_t *)(when ? when : script_case->unless));
    char *value = json_to_text(json_object_iter_value(first));
    remark_set(obstacle, when ? CODE_NEEDS_SETTING : CODE_RULED_OUT,
               when ? advice_for(json_object_iter_key(first)) : NULL, "%s `%s: %s`",
               when ? "needs" : "does not apply under", json_object_iter_key(first), value);
    free(value);
    return false;
}

/* `reason` is for a write that takes no step of that kind. */
static bool takes_step(const struct facts *facts, enum step_kind kind, const char *reason,
                       struct remark *obstacle)
{
    path_foreach (step, &facts->path)
        if (step->kind == kind)
            return true;
    return is_clear_of(&facts->unsupervised, obstacle) &&
           remark_set(obstacle, CODE_NO_WINDOW, NULL, "%s", reason);
}

/* A promised claim that was not seen may have lapsed too soon for that, as a pinned one cannot. */
static bool may_hide_claim(const json_t *settings, const struct facts *facts,
                           struct remark *obstacle)
{
    if (!json_object_get(settings, "lease") || member_is(settings, "lease", "none"))
        return remark_set(obstacle, CODE_RULED_OUT, NULL, "the target promises no lease");
    if (facts->surveyed && facts_anchor(facts) != NO_INDEX)
        return remark_set(obstacle, CODE_OTHER_DESIGN, NULL, "a write's claim has been seen");
    return is_clear_of(&facts->unsupervised, obstacle) &&
           (facts_clock_is_ours(facts) ||
            remark_set(obstacle, CODE_RULED_OUT, NULL, "a store keeps real time"));
}

static bool needs_are_met(const json_t *settings, const struct facts *facts, unsigned needs,
                          struct remark *obstacle)
{
    if (set_has(needs, NEEDS_OTHER_EFFECTS) && !route_effects(settings, "other"))
        return remark_set(obstacle, CODE_NEEDS_SETTING, advice_for("other"),
                          "needs `other` in the target, with its own `effects`");
    if (set_has(needs, NEEDS_TAKEOVER) && member_is(settings, "lease", "none"))
        return remark_set(obstacle, CODE_RULED_OUT, NULL,
                          "with `lease: none` no claim is ever taken over");
    return (!set_has(needs, NEEDS_TAKEOVER) || is_clear_of(&facts->takeover.none, obstacle)) &&
           (!set_has(needs, NEEDS_DESTINATIONS) ||
            takes_step(facts, STEP_SEND, "a write calls no store over a socket", obstacle)) &&
           (!set_has(needs, NEEDS_UNSEEN_CLAIM) || may_hide_claim(settings, facts, obstacle)) &&
           (!set_has(needs, NEEDS_SYNC) || takes_step(facts, STEP_SYNC, SYNCS_NO_FILE, obstacle));
}

static bool may_have_jobs(const json_t *settings)
{
    return json_object_size(json_object_get(settings, "workers")) ||
           json_object_get(settings, "settle");
}

static bool range_exists(const json_t *settings, const struct facts *facts,
                         const struct script_case *script_case, struct remark *obstacle)
{
    if (script_case->range == RANGE_DESTINATIONS)
        return needs_are_met(settings, facts, 1U << NEEDS_DESTINATIONS, obstacle);
    json_t *range = case_range(settings, facts, script_case);
    bool empty = !json_array_size(range);
    json_decref(range);
    if (!empty)
        return true;
    switch (script_case->range) {
    case RANGE_WORKERS:
        return (!may_have_jobs(settings) || is_clear_of(&facts->unsupervised, obstacle)) &&
               remark_set(obstacle, CODE_NO_WINDOW, NULL, "a write leaves no job for a worker");

    case RANGE_SERVICES:
        return is_clear_of(&facts->unsupervised, obstacle) &&
               remark_set(obstacle, CODE_NO_WINDOW, NULL, "no service keeps its data");
    case RANGE_FIELDS:
        return remark_set(obstacle, CODE_RULED_OUT, NULL,
                          "needs a write with a JSON body, a form or a query");
    default:
        return lacks(obstacle, script_case->range == RANGE_TENANTS ? "tenants" : "shapes");
    }
}

bool case_applies(const json_t *settings, const struct facts *facts,
                  const struct script_case *script_case, struct remark *obstacle)
{
    list_foreach (struct action, action, &script_case->actions)
        if (!key_fits(settings, &action->sends, obstacle))
            return false;
    if (script_case->is_ruled_out)
        return explain_ruled_out(script_case, obstacle);
    /* Settings come first: a case that does not apply need not be one that can be tried. */
    list_foreach (struct action, action, &script_case->actions)
        if (!action_applies(settings, facts, action, obstacle))
            return false;
    if (!needs_are_met(settings, facts, script_case->needs, obstacle) ||
        !range_exists(settings, facts, script_case, obstacle))
        return false;
    list_foreach (struct action, action, &script_case->actions)
        if (!action_can_be_tried(facts, action, obstacle))
            return false;
    return true;
}

json_t *case_range(const json_t *settings, const struct facts *facts,
                   const struct script_case *script_case)
{
    json_t *range = json_array();
    const char *name;
    json_t *shape;
    switch (script_case->range) {
    case RANGE_ONCE:
        json_array_append_new(range, json_null());
        break;
    case RANGE_TENANTS:
        if (template_uses(json_object_get(settings, "write"), "tenant"))
            for (size_t i = 1; i < json_array_size(json_object_get(settings, "tenants")); i++)
                json_array_append_new(range, json_integer((json_int_t)i + 1));
        break;
    case RANGE_SHAPES:
        json_object_foreach (json_object_get(settings, "shapes"), name, shape)
            json_array_append_new(range, json_sprintf(SHAPE_ROUTE "%s", name));
        break;
    case RANGE_WORKERS:
        json_array_extend(range, facts->doers);
        break;
    case RANGE_SERVICES:
        json_array_extend(range, facts->keepers);
        break;
    case RANGE_FIELDS:
        json_decref(range);
        return near_misses_list(settings, !leaves_data(facts));
    case RANGE_DESTINATIONS:
        path_foreach (step, &facts->path)
            if (step->kind == STEP_SEND && !json_has_text(range, step->object))
                json_array_append_new(range, json_string(step->object));
        break;
    }
    return range;
}
