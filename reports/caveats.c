#include "reports/caveats.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <stdlib.h>

enum { LONGEST_HEADING = 42 };

void caveats_print_advice(struct screen *screen, const json_t *scenario)
{
    screen_block(screen, STYLE_DIM, "  + ", member_text(scenario, "advice"));
}

void caveats_explain(struct screen *screen, const json_t *scenario)
{
    char *caveat = scenario_caveat(scenario);
    screen_prose(screen, caveat);
    free(caveat);
    screen_block(screen, STYLE_PLAIN, "  ", member_text(scenario, "details"));
    caveats_print_advice(screen, scenario);
}

/* Steals `item`. */
static void add_to_group(json_t *groups, const char *name, json_t *item)
{
    if (!json_object_get(groups, name))
        json_object_set_new_nocheck(groups, name, json_array());
    json_array_append_new(json_object_get(groups, name), item);
}

/* Such as "burst, crowd; expiry (on refunds)". No write is named where all are meant. */
static char *name_scenarios(const json_t *scenarios, json_t *parts)
{
    json_auto_t *by_id = json_object();
    json_auto_t *by_writes = json_object();
    size_t index;
    const char *name;
    json_t *item, *id;
    json_array_foreach (scenarios, index, item)
        add_to_group(by_id, member_text(item, "id"), json_string(write_of(item)));
    json_object_foreach (by_id, name, item) {
        char *writes = writes_in_words(item, parts);
        add_to_group(by_writes, writes, json_string(name));
        free(writes);
    }
    struct buffer text = {0};
    json_object_foreach (by_writes, name, item) {
        json_array_foreach (item, index, id)
            buffer_printf(&text, "%s%s",
                          index       ? ", "
                          : text.size ? "; "
                                      : "",
                          json_string_value(id));
        if (*name)
            buffer_printf(&text, " (on %s)", name);
    }
    return buffer_take(&text);
}

static void print_group(struct screen *screen, const json_t *group, json_t *parts)
{
    const json_t *first = json_array_get(group, 0);
    const struct standing_words *words = &standing_words[standing_of(first)];
    char *names = name_scenarios(group, parts);
    screen_put(screen, words->style, "%s  ", words->label);
    if (screen_measure(names) < LONGEST_HEADING) {
        screen_put(screen, STYLE_BOLD, "%s: ", names);
    } else {
        screen_prose(screen, names);
        screen_pad(screen, 2);
    }
    free(names);
    caveats_explain(screen, first);
}

/* Whatever went unchecked in the scenarios of that standing, be it only a part of one. */
static json_t *group_by_reason(const json_t *scenarios, enum standing standing)
{
    json_t *groups = json_object();
    bool is_judged =
        standing == STANDING_PASS || standing == STANDING_KNOWN || standing == STANDING_FAIL;
    size_t index;
    json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        if (standing_of(scenario) != standing)
            continue;
        char *caveat = scenario_caveat(scenario);
        char *whole = text_format("%s\n%s\n%s", caveat, member_text_or(scenario, "details", ""),
                                  member_text_or(scenario, "advice", ""));
        if (*caveat || !is_judged)
            add_to_group(groups, whole, json_incref(scenario));
        free(whole);
        free(caveat);
    }
    return groups;
}

static void fold_skips(struct screen *screen, const json_t *scenarios)
{
    json_auto_t *unfit = json_object();
    json_auto_t *unset = json_object();
    size_t index;
    json_t *scenario;
    json_array_foreach (scenarios, index, scenario)
        if (standing_of(scenario) == STANDING_SKIP)
            json_object_set(member_is(scenario, "code", "needs-setting") ? unset : unfit,
                            member_text(scenario, "id"), scenario);
    if (!json_object_size(unfit) && !json_object_size(unset))
        return;
    screen_line(screen, STYLE_DIM,
                "skip  %zu as not applicable, %zu for want of a setting; --skips lists them",
                json_object_size(unfit), json_object_size(unset));
    screen_end_line(screen);
}

void caveats_print(struct screen *screen, const json_t *result)
{
    static const enum standing order[] = {
        STANDING_FAIL,     STANDING_INCONCLUSIVE, STANDING_PARTLY_KNOWN, STANDING_BLOCKED,
        STANDING_ACCEPTED, STANDING_KNOWN,        STANDING_PASS,         STANDING_SKIP};
    json_auto_t *parts = result_split(result);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (order[i] == STANDING_SKIP && !screen->lists_skips) {
            fold_skips(screen, json_object_get(result, "scenarios"));
            continue;
        }
        json_auto_t *groups = group_by_reason(json_object_get(result, "scenarios"), order[i]);
        const char *reason;
        json_t *group;
        json_object_foreach (groups, reason, group)
            print_group(screen, group, parts);
        if (json_object_size(groups))
            screen_end_line(screen);
    }
}
