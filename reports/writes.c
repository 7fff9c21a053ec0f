#include "reports/writes.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/base/text.h"
#include "reports/standing.h"

#include <stdlib.h>

const char *scenario_label(const json_t *object)
{
    const char *id = member_text_or(object, "id", member_text(object, "scenario"));
    if (!member_text(object, "write"))
        return id;
    char *label = text_format("%s/%s", write_of(object), id);
    const char *interned = text_intern(label);
    free(label);
    return interned;
}

bool result_has_writes(const json_t *result)
{
    return json_at(result, "/learned/writes") || json_object_get(result, "writes_left_out");
}

char *writes_in_words(const json_t *names, json_t *parts)
{
    bool lists_the_rest = json_array_size(names) > json_object_size(parts) / 2 + 1 ||
                          json_array_size(names) == json_object_size(parts);
    struct buffer text = {0};
    const char *name;
    json_t *part;
    json_object_foreach (parts, name, part)
        if (json_has_text(names, name) != lists_the_rest)
            buffer_printf(&text, "%s%s", text.size ? ", " : lists_the_rest ? "all but " : "", name);
    return buffer_take(&text);
}

json_t *result_unused(const json_t *result)
{
    json_t *unused = json_array();
    json_array_extend(unused, json_at(result, "/learned/unused"));
    size_t index;
    const char *write;
    json_t *learned, *name;
    json_object_foreach (json_at(result, "/learned/writes"), write, learned)
        json_array_foreach (json_object_get(learned, "unused"), index, name)
            json_array_append_new(unused,
                                  json_sprintf("%s (of %s)", json_string_value(name), write));
    return unused;
}

/* The ids of the causes, and then the rules that findings with no cause broke. */
static json_t *list_faults(const json_t *result)
{
    json_t *faults = json_array();
    size_t i, j;
    const json_t *item, *finding;
    json_array_foreach (json_object_get(result, "causes"), i, item)
        json_array_append(faults, json_object_get(item, "id"));
    json_array_foreach (json_object_get(result, "scenarios"), i, item)
        json_array_foreach (json_object_get(item, "findings"), j, finding)
            if (!member_text(finding, "cause") &&
                !json_has_text(faults, member_text(finding, "rule")))
                json_array_append(faults, json_object_get(finding, "rule"));
    return faults;
}

static bool shows_fault(const json_t *scenario, const char *fault)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding)
        if (text_is(member_text_or(finding, "cause", member_text(finding, "rule")), fault))
            return true;
    return false;
}

static json_t *count_cell(size_t count)
{
    return count ? json_sprintf("%zu", count) : json_string("");
}

static enum standing gravest_standing(const json_t *part)
{
    json_auto_t *sorted = standing_sort(part);
    enum standing gravest = standing_of(json_array_get(sorted, 0));
    return gravest == STANDING_SKIP ? STANDING_PASS : gravest;
}

static json_t *row_of(const char *name, const json_t *part, const json_t *faults)
{
    const json_t *scenarios = json_object_get(part, "scenarios");
    json_t *row = json_pack("[ss]", name, standing_words[gravest_standing(part)].label);
    size_t i, j, undecided = 0;
    const json_t *fault, *scenario;
    json_array_foreach (faults, i, fault) {
        size_t count = 0;
        json_array_foreach (scenarios, j, scenario)
            count += shows_fault(scenario, json_string_value(fault));
        json_array_append_new(row, count_cell(count));
    }
    json_array_foreach (scenarios, j, scenario)
        undecided += scenario_is_undecided(scenario);
    const size_t counts[] = {undecided, standing_count(part, STANDING_PASS),
                             standing_count(part, STANDING_SKIP)};
    for (i = 0; i < COUNT_OF(counts); i++)
        json_array_append_new(row, count_cell(counts[i]));
    return row;
}

json_t *writes_table(const json_t *result)
{
    json_auto_t *parts = result_split(result);
    json_auto_t *faults = list_faults(result);
    json_auto_t *totals = json_pack("[sss]", "undecided", "passed", "skipped");
    json_t *heading = json_pack("[ss]", "write", "verdict");
    json_array_extend(heading, faults);
    json_array_extend(heading, totals);
    json_t *rows = json_pack("[o]", heading);
    const char *name;
    json_t *part;
    json_object_foreach (parts, name, part)
        json_array_append_new(rows, row_of(name, part, faults));
    return rows;
}
