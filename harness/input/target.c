#include "harness/input/target.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/kind.h"
#include "harness/input/paths.h"
#include "harness/input/placeholders.h"
#include "harness/input/profile.h"
#include "harness/input/programs.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"
#include "harness/input/writes.h"

enum { DEFAULT_TIMEOUT_MS = 20000 };

static json_t *read_text(struct node node)
{
    return json_string(node_text(node));
}

static json_t *read_path(struct node node)
{
    char *path = path_read(node);
    json_t *value = json_string_nocheck(path);
    free(path);
    return value;
}

static json_t *read_each(struct node list, json_t *(*read)(struct node))
{
    json_t *items = json_array();
    for (size_t i = 0; i < node_count(list); i++)
        json_array_append_new(items, read(node_item(list, i)));
    return items;
}

static json_t *read_texts(struct node list)
{
    return read_each(list, read_text);
}

static json_t *read_commands(struct node list)
{
    return read_each(list, command_read);
}

static json_t *read_paths(struct node list)
{
    return read_each(list, read_path);
}

/* Paths that need not exist yet. They are needed before anything starts, as an address is. */
static json_t *read_place(struct node node)
{
    struct error cause;
    char *path = template_fill(node_text(node), NULL, LANDS_PLAIN, &cause);
    if (!path)
        node_reject(node, "%s", cause.text);
    else if (!*path)
        node_reject(node, "may_change: this path is empty");
    json_t *value = json_string_nocheck(path ? path : "");
    free(path);
    return value;
}

static json_t *read_places(struct node list)
{
    return read_each(list, read_place);
}

static json_t *read_tenant(struct node node)
{
    return json_is_object(node.value) ? texts_read(node) : read_text(node);
}

static bool same_shape(struct node one, struct node other)
{
    node_foreach (part, one)
        if (!json_object_get(other.value, part.name))
            return false;
    return json_object_size(one.value) == json_object_size(other.value);
}

static json_t *read_tenants(struct node list)
{
    for (size_t i = 1; i < node_count(list); i++) {
        struct node tenant = node_item(list, i);
        if (!same_shape(node_item(list, 0), tenant))
            node_reject(tenant, "tenants must all be texts, or all be maps with the same names");
        for (size_t j = 0; j < i; j++)
            if (json_equal(json_array_get(list.value, j), tenant.value))
                node_reject(tenant, "this tenant is the same as tenant %zu", j + 1);
    }
    return read_each(list, read_tenant);
}

static void read_rotated(struct node target, json_t *settings)
{
    struct node rotated = node_member(target, "rotated");
    struct node tenants = node_member(target, "tenants");
    if (!rotated.value)
        return;
    if (!node_count(tenants) || !same_shape(node_item(tenants, 0), rotated))
        node_reject(rotated, "`rotated` stands in for the first of `tenants`, and must be written "
                             "as that is");
    for (size_t i = 0; i < node_count(tenants); i++)
        if (json_equal(node_item(tenants, i).value, rotated.value))
            node_reject(rotated, "this is the credential of tenant %zu, not another one", i + 1);
    json_object_set_new(settings, "rotated", read_tenant(rotated));
}

static json_t *read_capability(struct node node)
{
    if (!member_text(node.value, "matches"))
        node_reject(node, "'capability' needs `matches`: the text that advertises the feature");
    return call_read(node);
}

static json_t *read_mutate(struct node node)
{
    json_t *mutate = json_deep_copy(node.value);
    node_foreach (member, node) {
        if (text_is(member.name, "sources") || text_is(member.name, "also") ||
            text_is(member.name, "mutants"))
            json_object_set_new(mutate, member.name, read_texts(member));
        if (text_is(member.name, "build"))
            json_object_set_new(mutate, member.name, read_text(member));
    }
    return mutate;
}

/* The settings that stand on their own. Each kind's schema says which of them it has. */
static const struct {
    const char *name;
    json_t *(*read)(struct node);
    bool empty_if_unset;
} readers[] = {
    {"scenarios", read_paths, true},    {"prepare", read_commands, true},
    {"setup", calls_read, true},        {"before_each", calls_read, true},
    {"tenants", read_tenants, true},    {"sign", command_read, false},

    {"purge", calls_read, false},       {"export", call_read, false},
    {"settle", call_read, false},       {"capability", read_capability, false},
    {"mutate", read_mutate, false},     {"only", read_texts, false},
    {"may_change", read_places, false}, {"longest_wait", duration_read, false},
};

void target_read_server(struct node target, json_t *settings)
{
    read_rotated(target, settings);
    programs_read(target, settings);
    /* Before the writes, so that a mistyped {{marker}} is reported as such and not as missing. */
    placeholders_check(target, settings);
    writes_read(target, settings);
}

static json_t *read_settings(struct node target, const struct kind *kind)
{
    json_t *settings = json_pack("{si}", "format", 1);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        struct node node = node_member(target, readers[i].name);
        if (node.value || readers[i].empty_if_unset)
            json_object_set_new(settings, node.name, readers[i].read(node));
    }
    struct node timeout = node_member(target, "timeout");
    json_object_set_new(settings, "timeout",
                        timeout.value ? duration_read(timeout) : json_integer(DEFAULT_TIMEOUT_MS));
    kind->read_target(target, settings);
    if (!target.reading->failed)
        return settings;
    json_decref(settings);
    return NULL;
}

struct target *target_read(struct node root, const struct kind *kind, const char *path)
{
    json_t *settings = read_settings(root, kind);
    if (!settings)
        return NULL;
    struct target *target = allocate(sizeof *target);
    *target = (struct target){text_copy(path), path_folder(path), settings, kind};
    return target;
}

json_t *target_write_at(const struct target *target, size_t index)
{
    const json_t *writes = json_object_get(target->settings, "writes");
    return writes ? json_array_get(writes, index) : index ? NULL : target->settings;
}

json_t *target_find_write(const struct target *target, const char *name)
{
    return name ? json_find_where(json_object_get(target->settings, "writes"), "write_name", name)
                : target_write_at(target, 0);
}

void target_free(struct target *target)
{
    if (!target)
        return;
    json_decref(target->settings);
    free(target->folder);
    free(target->path);
    free(target);
}
