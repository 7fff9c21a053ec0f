#include "harness/input/profile.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/answers.h"
#include "harness/input/builtin.h"
#include "harness/input/paths.h"
#include "harness/input/schema.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROFILES = 8 };

#define DEFAULT_PROFILE "ietf"
#define BUILTIN_FOLDER "profiles/"

static void reject_unknown_profile(struct node reference, const char *name)
{
    struct buffer known = {0};
    for (const struct builtin *file = builtins; file->path; file++) {
        if (!text_starts(file->path, BUILTIN_FOLDER))
            continue;
        const char *base = file->path + strlen(BUILTIN_FOLDER);
        buffer_printf(&known, "%.*s, ", (int)strcspn(base, "."), base);
    }
    node_reject(reference, "unknown profile '%s': expected %sor a file such as ./profile.yaml",
                name, buffer_text(&known));
    buffer_release(&known);
}

static struct document *open_builtin(struct node reference, const char *name)
{
    char *path = text_format(BUILTIN_FOLDER "%s.yaml", name);
    const struct builtin *file = builtin_find(path);
    free(path);
    if (file)
        return document_parse(file->path, file->text, file->size, reference.reading->error);
    reject_unknown_profile(reference, name);
    return NULL;
}

/* The profile that a `profile` or `extends` setting names, or NULL after a mistake. */
static struct document *open_profile(struct node reference)
{
    struct error *error = reference.reading->error;
    const char *name = reference.value ? node_text(reference) : DEFAULT_PROFILE;
    struct document *profile = NULL;
    if (strpbrk(name, "./")) {
        char *path = path_read(reference);
        profile = path ? document_load(path, error) : NULL;
        free(path);
    } else {
        profile = open_builtin(reference, name);
    }
    if (profile && schema_check(profile, "profile", error))
        return profile;
    reference.reading->failed = true;
    document_free(profile);
    return NULL;
}

/*
 * "60s" or "55s..65s" as {"min", "max"}. The schema lets through the words that stay as they are.
 */
static json_t *read_span(struct node node)
{
    const char *text = node_text(node);
    if (text_is(text, "none") || text_is(text, "forever"))
        return json_string(text);
    const char *dots = strstr(text, "..");
    char *first = text_format("%.*s", (int)(dots ? (size_t)(dots - text) : strlen(text)), text);
    int64_t min = 0;
    int64_t max = 0;
    if (!duration_parse(first, &min) || !duration_parse(dots ? dots + 2 : text, &max))
        node_reject(node, "%s: expected a duration at each end, as in 55s..65s", node.name);
    else if (min == 0)
        node_reject(node, "%s: must be longer than zero", node.name);
    else if (min > max)
        node_reject(node, "%s: the shorter duration comes first", node.name);
    free(first);
    return json_pack("{sIsI}", "min", (json_int_t)min, "max", (json_int_t)max);
}

/* 2 or "1..5" as {"min", "max"}. The schema has checked the digits. */
static json_t *read_retries(struct node node)
{
    const char *text = node_text(node);
    const char *dots = strstr(text, "..");
    json_int_t min = strtol(text, NULL, 10);
    json_int_t max = dots ? strtol(dots + 2, NULL, 10) : min;
    if (min > max)
        node_reject(node, "retries: the smaller number comes first");
    return json_pack("{sIsI}", "min", min, "max", max);
}

static json_t *read_carrier(struct node node, const json_t *inherited)
{
    struct node carrier = node_choice(node, (const char *const[]){"header", "json", "form", NULL});
    const char *header =
        carrier.value ? member_text(node.value, "header") : member_text(inherited, "header");
    if (header)
        return json_pack("{sssb}", "header", header, "quoted", member_flag(node.value, "quoted"));
    if (json_object_get(node.value, "quoted"))
        node_reject(node_member(node, "quoted"), "only a key in a `header` can be quoted");
    return json_deep_copy(node.value);
}

static json_t *read_setting(struct node node, const json_t *inherited)
{
    if (text_is(node.name, "lease") || text_is(node.name, "retention"))
        return read_span(node);
    if (text_is(node.name, "retries"))
        return read_retries(node);
    if (text_is(node_text(node), "none"))
        return NULL;
    if (text_is(node.name, "key") || text_is(node.name, "other_key"))
        return read_carrier(node, inherited);
    if (text_is(node.name, "replay_marker"))
        return json_pack("{sssssO*}", "header", member_text(node.value, "header"), "value",
                         node_text(node_member(node, "value")), "optional",
                         json_object_get(node.value, "optional"));
    return json_deep_copy(node.value);
}

static void apply_layer(struct node layer, json_t *settings)
{
    static const char *const names[] = {
        "key",      "other_key",  "longest_key", "lease", "retention", "expires",
        "fenced",   "exact_time", "refusals",    "reuse", "compares",  "replay_marker",
        "failures", "age",        "job",         "hint",  "retries",   "on_in_flight",
        "keyless",  "key_scope",  "renews",      "jobs",  "crowd",     "ignored_fields"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct node node = node_member(layer, names[i]);
        if (!node.value)
            continue;
        json_t *value = read_setting(node, json_object_get(settings, names[i]));
        if (value)
            json_object_set_new(settings, names[i], value);
        else
            json_object_del(settings, names[i]);
    }

    struct node compared = node_choice(layer, (const char *const[]){"same", "ignore", NULL});
    if (compared.value) {
        json_object_del(settings, "same");
        json_object_del(settings, "ignore");
        node_copy(layer, compared.name, settings);
    }
}

/* The layers run from the most particular to the most general: each extends the next. */
enum { LAYER_WRITE, LAYER_TARGET, LAYER_PROFILE };
static void apply_layers(const struct node layers[], size_t count, json_t *settings)
{
    json_object_update_new(settings,
                           json_pack("{ss s{sssb} ss ss ss sb sb sb}", "profile",
                                     member_text(layers[LAYER_PROFILE].value, "name"), "key",
                                     "header", "Idempotency-Key", "quoted", false, "refusals",
                                     "either", "reuse", "refuse", "compares", "either", "expires",
                                     false, "fenced", false, "exact_time", false));
    json_object_set_new(settings, "failures", json_string("either"));
    for (size_t i = count; i-- > 0;)
        apply_layer(layers[i], settings);
    json_object_set_new(settings, "answers", answers_read(layers, count));
}

void profile_read(struct node target, struct node write, json_t *settings)
{
    struct document *profiles[MOST_PROFILES] = {0};
    /* What the target says is said of its own profile, and so not of one that the write names. */
    bool has_own = node_member(write, "profile").value;
    struct node layers[LAYER_PROFILE + MOST_PROFILES] = {write,
                                                         has_own ? (struct node){0} : target};
    size_t count = 0;
    struct node reference = node_member(has_own ? write : target, "profile");
    while (!target.reading->failed && (count == 0 || reference.value)) {
        if (count == MOST_PROFILES) {
            node_reject(reference, "profiles extend each other in a circle, or more than %d deep",
                        MOST_PROFILES);
        } else if ((profiles[count] = open_profile(reference))) {
            layers[LAYER_PROFILE + count] = node_root(profiles[count], target.reading);
            reference = node_member(layers[LAYER_PROFILE + count++], "extends");
        }
    }
    if (!target.reading->failed)
        apply_layers(layers, LAYER_PROFILE + count, settings);
    for (size_t i = 0; i < count; i++)
        document_free(profiles[i]);
}
