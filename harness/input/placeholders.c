#include "harness/input/placeholders.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/requests.h"
#include "harness/input/scope.h"
#include "harness/input/services.h"

#include <string.h>

#define PER_OPERATION \
    "it belongs to one write, so to `write`, its variations, `delete` and `effects`"

/* The built-in placeholders, by the word before any dot, and why each may lack a value. */
static const char *const families[][2] = {
    {"dir", "it is written {{dir}}"},
    {"env", "it is written {{env.NAME}}"},
    {"marker", PER_OPERATION},
    {"op", "{{op.uuid}} belongs to one write, as {{marker}} does"},
    {"port", "it is a port of a program that idemrig starts, in that program's block or in a call"},
    {"tenant",
     "requests and calls get {{tenant}} from a `tenants` list of texts, and {{tenant.NAME}} "
     "from a list of maps, once all that the list uses is captured"},
    {"trial", "{{trial.uuid}} is for requests, calls and effects"},
};

static void check_not_reserved(struct node node)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_is(node.name, families[i][0]) && node_fails_first(node))
            document_reject_name(node.document, node.pointer, node.reading->error,
                                 "'%s' is taken by a built-in placeholder; choose another name",
                                 node.name);
}

static bool is_write(struct node node)
{
    return text_is(node.name, "write") || (text_starts(node.pointer, "/writes/") &&
                                           !strchr(node.pointer + strlen("/writes/"), '/'));
}

/* Notes every capture in the target, so that one used out of turn is told from a typing error. */
static void note_captures(struct node node, json_t *elsewhere)
{
    for (size_t i = 0; i < json_array_size(node.value); i++)
        note_captures(node_item(node, i), elsewhere);
    node_foreach (capture, node_member(node, "capture"))
        json_object_set_new(
            elsewhere, capture.name,
            json_sprintf("it is captured on line %zu, %s",
                         document_line(node.document, capture.pointer),
                         is_write(node) ? "for `delete` alone" : "for what follows that call"));
    node_foreach (member, node)
        if (!text_is(member.name, "json"))
            note_captures(member, elsewhere);
}

static void add_captures(struct scope *scope, struct node call)
{
    node_foreach (capture, node_member(call, "capture")) {
        check_not_reserved(capture);
        scope_add(scope, capture.name, NULL);
    }
}

/* The parts of a request, call, effect or program that are filled in. */
static void check_parts(const struct scope *scope, struct node node)
{
    static const char *const filled[] = {"request", "headers", "json", "form", "body",
                                         "run",     "file",    "env",  "args", "reset"};
    if (json_is_string(node.value))
        scope_check(scope, node);
    for (size_t i = 0; i < COUNT_OF(filled); i++)
        scope_check(scope, node_member(node, filled[i]));
}

/* Tenants can be used from the moment when all that they use has been captured. */
static void offer_tenants(struct scope *scope, struct node tenants)
{
    struct reading trial = {0};
    tenants.reading = &trial;
    scope_check(scope, tenants);
    if (trial.failed || node_count(tenants) == 0)
        return;
    if (!json_is_object(node_item(tenants, 0).value))
        scope_add(scope, "tenant", NULL);
    node_foreach (part, node_item(tenants, 0))
        scope_add(scope, "tenant", part.name);
}

/* Each call may use what those before it captured, and `scope` keeps it all. */
static void check_calls(struct scope *scope, struct node calls, struct node tenants)
{
    for (size_t i = 0; i < node_count(calls); i++) {
        check_parts(scope, node_item(calls, i));
        add_captures(scope, node_item(calls, i));
        offer_tenants(scope, tenants);
    }
}

static void check_calls_apart(const struct scope *outer, struct node calls)
{
    struct scope scope = scope_within(outer);
    check_calls(&scope, calls, (struct node){0});
    scope_release(&scope);
}

static void check_effects(const struct scope *scope, struct node effects)
{
    if (effects_are_single(effects))
        check_parts(scope, effects);
    else
        node_foreach (effect, effects)
            check_parts(scope, effect);
}

static void check_overlay(const struct scope *outer, struct node overlay)
{
    struct scope scope = scope_within(outer);
    check_calls(&scope, node_member(overlay, "before"), (struct node){0});
    check_parts(&scope, overlay);
    check_effects(&scope, node_member(overlay, "effects"));
    scope_release(&scope);
}

/* A capture may have this name, and then {{key}} is that. */
static bool key_is_taken(const struct scope *scope)
{
    return json_object_get(scope->elsewhere, "key") || json_object_get(scope->names, "key.port");
}

/* `home` holds the variations of `write`, as in writes.c. */
static void check_operations(const struct scope *outer, struct node write, struct node home,
                             struct node effects)
{
    struct scope scope = scope_within(outer);
    scope_add(&scope, "marker", NULL);
    scope_add(&scope, "op", "uuid");
    check_effects(&scope, effects);
    if (!key_is_taken(outer))
        scope_add(&scope, "key", NULL);
    check_parts(&scope, write);
    static const char *const overlays[] = {"refused", "other", "guarded", "twin"};
    for (size_t i = 0; i < COUNT_OF(overlays); i++)
        check_overlay(&scope, node_member(home, overlays[i]));
    node_foreach (shape, node_member(home, "shapes"))
        check_overlay(&scope, shape);
    node_foreach (route, node_member(home, "routes"))
        check_overlay(&scope, route);
    check_overlay(&scope, node_member(node_member(home, "provider"), "write"));
    check_overlay(&scope, node_member(node_member(home, "editors"), "write"));
    scope_check(&scope, node_member(home, "other_query"));

    add_captures(&scope, write);
    check_calls_apart(&scope, node_member(home, "delete"));
    scope_release(&scope);
}

static json_t *ports_of(const json_t *program)
{
    bool is_started = json_object_get(program, "run") || json_object_get(program, "use");
    return is_started && !member_flag(program, "is_absent") ? json_object_get(program, "ports")
                                                            : NULL;
}

static struct scope scope_of_calls(const struct scope *world, const json_t *program,
                                   struct node tenants)
{
    struct scope scope = scope_within(world);
    scope.ports = ports_of(program);
    scope_add(&scope, "trial", "uuid");
    offer_tenants(&scope, tenants);
    return scope;
}

static void check_program(const struct scope *world, struct node node, const json_t *program,
                          struct node tenants)
{
    struct scope own = *world;
    own.ports = ports_of(program);
    check_parts(&own, node);
    check_parts(&own, node_member(node, "previous"));

    struct scope ready = scope_of_calls(world, program, tenants);
    check_parts(&ready, node_member(node, "ready"));
    scope_release(&ready);
}

static void check_programs(const struct scope *world, struct node target, const json_t *settings)
{
    struct node tenants = node_member(target, "tenants");
    static const char *const groups[] = {"services", "workers"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const json_t *programs = json_object_get(settings, groups[i]);
        node_foreach (node, node_member(target, groups[i]))
            check_program(world, node, json_object_get(programs, node.name), tenants);
    }
    scope_check(world, node_member(target, "prepare"));
    check_program(world, node_member(target, "server"), json_object_get(settings, "server"),
                  tenants);
}

static void check_editors(const struct scope *outer, struct node editors)
{
    struct scope scope = scope_within(outer);
    check_parts(&scope, node_member(editors, "connect"));
    add_captures(&scope, node_member(editors, "connect"));
    node_foreach (part, node_member(editors, "patch"))
        scope_add(&scope, "patch", part.name);
    check_parts(&scope, node_member(editors, "ack"));
    scope_release(&scope);
}

static void check_named_write(const struct scope *outer, struct node target, struct node write)
{
    struct scope scope = scope_within(outer);
    struct node effects = node_member(write, "effects");
    check_calls(&scope, node_member(write, "before"), (struct node){0});
    check_operations(&scope, write, write,
                     effects.value ? effects : node_member(target, "effects"));
    check_editors(&scope, node_member(write, "editors"));
    scope_release(&scope);
}

static void check_traffic(const struct scope *world, struct node target, const json_t *settings)
{
    struct node tenants = node_member(target, "tenants");
    struct scope scope = scope_of_calls(world, json_object_get(settings, "server"), tenants);
    check_calls(&scope, node_member(target, "setup"), tenants);
    check_calls(&scope, node_member(target, "before_each"), tenants);
    scope_check(&scope, tenants);
    scope_check(&scope, node_member(target, "rotated"));
    if (node_member(target, "write").value)
        check_operations(&scope, node_member(target, "write"), target,
                         node_member(target, "effects"));
    check_editors(&scope, node_member(target, "editors"));
    node_foreach (write, node_member(target, "writes"))
        check_named_write(&scope, target, write);
    static const char *const others[] = {"sign", "settle", "purge", "export", "capability"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check_calls_apart(&scope, node_member(target, others[i]));
    node_foreach (call, node_member(target, "calls"))
        check_calls_apart(&scope, call);
    scope_release(&scope);
}

void placeholders_check(struct node target, json_t *settings)
{
    struct scope world = {.names = json_object(), .elsewhere = json_object()};
    note_captures(target, world.elsewhere);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        json_object_set_new(world.elsewhere, families[i][0], json_string(families[i][1]));

    scope_add(&world, "dir", NULL);
    if (node_member(target, "provider").value)
        scope_add(&world, "provider", "url");
    node_foreach (write, node_member(target, "writes"))
        if (node_member(write, "provider").value)
            scope_add(&world, "provider", "url");
    node_foreach (service, node_member(target, "services"))
        check_not_reserved(service);
    services_offer(&world, node_member(target, "services").value);
    check_programs(&world, target, settings);
    check_traffic(&world, target, settings);
    if (key_is_taken(&world))
        json_object_set_new(settings, "key_is_taken", json_true());
    json_decref(world.elsewhere);
    scope_release(&world);
}
