#include "harness/world/guard.h"

#include "harness/base/json.h"
#include "harness/input/kind.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

const struct refusal *guard_verdict(const struct loop *loop)
{
    return guard_find_fatal(loop_supervisor(loop));
}

const struct list *guard_refused_addresses(const struct loop *loop)
{
    return guard_list_addresses(loop_supervisor(loop));
}

const struct refusal *guard_find_address(const struct loop *loop, const char *address)
{
    list_foreach (struct refusal, refusal, guard_refused_addresses(loop))
        if (text_is(refusal->subject, address))
            return refusal;
    return NULL;
}

const char *guard_blind_note(const struct loop *loop)
{
    return guard_is_confining(loop_supervisor(loop))
               ? "Without ptrace, a program may write only in {{dir}}, its logs and what "
                 "`may_change: [PATH]` names, and connect only to its `services`."
               : NULL;
}

/* The caller frees. */
static char *from_target_folder(const struct world *world, const char *path)
{
    return *path == '/' || *path == '@' ? text_copy(path)
                                        : text_format("%s/%s", world->target->folder, path);
}

/*
 * Tells the guard of each file that `effects` reads. Any write may have effects of its own, so all
 * the settings are searched for members named "file".
 */
static void note_effects_files(const struct world *world, const json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value) {
        struct error ignored; /* a name that uses {{marker}} has no file yet */
        char *file =
            text_is(name, "file") && json_is_string(value)
                ? template_fill(json_string_value(value), world->values, LANDS_PLAIN, &ignored)
                : NULL;
        if (file) {
            char *path = from_target_folder(world, file);
            guard_note_effects_file(loop_supervisor(world->loop), path);
            free(path);
        } else if (!text_is(name, "json")) {
            note_effects_files(world, value);
        }
        free(file);
    }
    size_t i;
    json_array_foreach (settings, i, value)
        note_effects_files(world, value);
}

static void allow_external_services(const struct world *world)
{
    list_foreach (const struct program_config, service, &world->config.services) {
        if (!service->external)
            continue;
        char *place =
            service->port ? text_copy(service->host) : from_target_folder(world, service->host);
        guard_allow_service(loop_supervisor(world->loop), place, (int)service->port);
        free(place);
    }
}

char *world_runs_scratch(const char *scratch)
{
    const char *chosen = getenv("TMPDIR");
    char *parent = realpath(chosen && *chosen ? chosen : "/tmp", NULL);
    char *prefix = text_format("%s/idemrig-", parent ? parent : "");
    size_t size = strlen(text_starts(scratch, prefix) ? prefix : scratch);
    free(prefix);
    free(parent);
    return text_format("%.*s", (int)(size + strcspn(scratch + size, "/")), scratch);
}

void world_arm_guard(const struct world *world, const char *scratch)
{
    /*
     * A target of another kind, such as a store, has a placeholder for a server, which counts as
     * attached. Its world is still guarded.
     */
    if (world_is_attached(world) && !world->target->kind->play)
        return;
    json_t *may_change = json_array();
    size_t i;
    json_t *typed;
    json_array_foreach (world->config.may_change, i, typed) {
        char *path = from_target_folder(world, json_string_value(typed));
        json_array_append_new(may_change, json_string_nocheck(path));
        free(path);
    }
    char *root = world_runs_scratch(scratch);
    guard_arm(loop_supervisor(world->loop),
              &(struct guard_terms){world->target->folder, root, may_change});
    free(root);
    json_decref(may_change);
    allow_external_services(world);
    note_effects_files(world, world->target->settings);
}

bool world_is_harmless(const struct world *world, struct error *error)
{
    const struct refusal *refusal = guard_verdict(world->loop);
    return !refusal ||
           error_set(error, "%s.\nLines that may help:\n%s", refusal->reason, refusal->advice);
}

bool world_conclude_start(const struct world *world, bool has_succeeded, struct error *error)
{
    guard_note_start(loop_supervisor(world->loop), has_succeeded);
    struct error cause = has_succeeded ? (struct error){""} : *error;
    const char *note = guard_blind_note(world->loop);
    if (world_is_harmless(world, error))
        return has_succeeded || (note && error_set(error, "%s\n%s", cause.text, note));
    /* The start may have failed for a reason of its own, which the user must still be told. */
    if (guard_verdict(world->loop)->kind == REFUSED_ADDRESS && !has_succeeded)
        error_set(error, "%s\nAfter that, %s", error->text, cause.text);
    return false;
}
