#include "runner/init/from_openapi.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/input/credentials.h"
#include "harness/process/secrets.h"
#include "runner/cli/selection.h"
#include "runner/init/api_confirm.h"
#include "runner/init/draft_programs.h"
#include "runner/init/draft_secrets.h"
#include "runner/init/draft_text.h"
#include "runner/init/ending.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WRITES = 1000 };

/* A target must have a write, though this one is never sent. */
#define ANY_WRITE "write: {request: POST /, body: '{{marker}}'}\neffects: GET /\n"

struct run {
    const struct invocation *invocation;
    struct api_draft draft;
    struct api_client client;
    json_t *headers;       /* from --header */
    json_t *to_export;     /* by name, what each such variable stands for */
    struct error obstacle; /* why no write could be tried; or empty */
};

/* A header that is named like a key says where the key travels, and is not sent as it is. */
static bool read_header(struct run *run, const char *typed, struct error *error)
{
    char *name = text_format("%.*s", (int)strcspn(typed, ":"), typed);
    const char *value = typed + strlen(name);
    bool is_valid = *value && header_name_is_valid(name) && !strpbrk(value, "\r\n");
    if (is_valid && name_kind_of(name, strlen(name)) == NAME_IDEMPOTENCY_KEY)
        run->client.usual_key_header = text_intern(name);
    else if (is_valid)
        json_object_set_new(run->headers, name,
                            json_from_text(value + 1 + strspn(value + 1, " \t")));
    free(name);
    return is_valid ||
           error_set(error, "idemrig: --header takes `Name: value` on one line, not `%s`", typed);
}

static bool read_command_line(struct run *run, struct error *error)
{
    json_t *settings = run->draft.settings;
    list_foreach (const char, typed, &run->invocation->options->headers)
        if (!read_header(run, typed, error))
            return false;
    json_put_at(settings, "/write/headers", json_incref(run->headers));
    run->to_export = draft_hide_secrets(settings);
    json_object_del(settings, "write");
    draft_add_port(settings, run->client.api->port);
    json_object_set_new(settings, "profile", json_string("ietf"));
    return true;
}

/* A broken reference is the file's mistake. It is let pass only where no write needs it. */
static bool check_references(const struct run *run, struct error *error)
{
    const struct api *api = run->client.api;
    bool ok = true;
    size_t count = references_count_broken(api->references, error);
    list_foreach (const struct api_write, write, &run->draft.writes) {
        if (!count || !ok)
            break;
        struct api_request request;
        api_request_init(&request, api, write->operation);
        if (references_is_broken(api->references, request.dead_end))
            ok = references_explain(api->references, request.dead_end, error);
        api_request_release(&request);
    }
    if (ok && count)
        screen_line(run->invocation->screen, STYLE_DOUBT, "%.*s. No write needs it%s.",
                    (int)strcspn(error->text, "\n"), error->text,
                    count > 1 ? ", or the others that are broken" : "");
    return ok;
}

static bool choose_writes(struct run *run, struct error *error)
{
    const struct options *options = run->invocation->options;
    const struct api *api = run->client.api;
    json_auto_t *names = json_array();
    list_foreach (const struct api_operation, operation, &api->operations) {
        if (!api_operation_may_write(api, operation))
            continue;
        json_array_append_new(names, json_string(operation->name));
        if (!run->client.usual_key_header && json_array_size(names) <= MOST_WRITES)
            run->client.usual_key_header = api_operation_key_header(api, operation);
    }
    if (!json_array_size(names))
        return error_set(
            error, "idemrig: %s has no write: no POST or PATCH, and no PUT or DELETE with a key%s",
            options->openapi,
            json_object_size(api->remote_paths) ? ". A remote reference is never fetched" : "");
    json_auto_t *chosen = selection_choose_writes(names, options, error);
    if (json_array_size(chosen) > MOST_WRITES)
        return error_set(
            error, "idemrig: %s has %zu writes, and the limit is %d: choose some with --write",
            options->openapi, json_array_size(chosen), MOST_WRITES);
    list_foreach (const struct api_operation, operation, &api->operations) {
        if (!json_has_text(chosen, operation->name))
            continue;
        struct api_write *write = allocate(sizeof *write);
        write->operation = operation;
        list_append(&run->draft.writes, write);
    }
    return chosen != NULL;
}

/*
 * Where the file names no header for keys, the one that a route heeds is taken for the API's. A
 * route that heeds none is drafted again with it, so that it passes once it is mended.
 */
static void draft_writes(struct run *run)
{
    struct api_client *client = &run->client;
    bool was_header_known = client->usual_key_header;
    client_find_base(client);
    list_foreach (struct api_write, write, &run->draft.writes) {
        if (stop_requested())
            return;
        screen_status(run->invocation->screen, write->operation->name);
        api_write_draft(write, client);
        if (!client->usual_key_header && write->heeds_key)
            client->usual_key_header =
                text_intern(json_string_value(json_at(write->settings, "/key/header")));
    }
    list_foreach (struct api_write, write, &run->draft.writes)
        if (!was_header_known && client->usual_key_header && write->state == WRITE_WORKS &&
            !write->heeds_key && !write->declares_key)
            api_write_draft(write, client);
    screen_status(run->invocation->screen, "");
}

/* A target does not load while a variable is unset, so those get the stand-in that was sent for
 * them. */
static void set_stand_ins(struct run *run)
{
    const char *name;
    json_t *origin;
    json_object_foreach (run->client.security.variables, name, origin) {
        if (!getenv(name))
            json_object_set(run->to_export, name, origin);
        setenv(name, STAND_IN, 0);
    }
}

static void fit(struct run *run, struct tryout *tryout)
{
    struct screen *screen = run->invocation->screen;
    size_t count = run->draft.writes.count;
    screen_line(screen, STYLE_DIM, "Starting the server, and trying %zu operation%s...", count,
                plural(count));
    struct target *programs =
        tryout_load(tryout, draft_text(run->draft.settings, ANY_WRITE), &run->obstacle);
    run->client.sandbox =
        programs ? sandbox_open(programs, tryout->scratch.path, &run->obstacle) : NULL;
    draft_writes(run);
    sandbox_close(run->client.sandbox);
    target_free(programs);
    set_stand_ins(run);
    if (!api_draft_count(&run->draft, WRITE_WORKS) || stop_requested())
        return;
    screen_line(screen, STYLE_DIM, "Retrying each write under its key...");
    if (api_confirm_writes(tryout, &run->draft, &run->obstacle)) {
        screen_line(screen, STYLE_DIM, "Comparing its answers with the profiles...");
        api_choose_profile(tryout, &run->draft);
    }
    list_foreach (struct api_write, write, &run->draft.writes)
        if (*run->obstacle.text && write->state == WRITE_WORKS)
            api_write_set_state(write, WRITE_UNTRIED, NULL);
}

/* A large API may pass the limits of a target file. */
static void check_loads(struct run *run, struct tryout *tryout)
{
    struct error error;
    struct target *target = tryout_load(tryout, api_draft_text(&run->draft), &error);
    if (!target && strstr(error.text, "the limit of"))
        error_set(&run->obstacle, "%s\nDraft fewer writes into each file, with --write.",
                  error.text);
    target_free(target);
}

/* The settings with the writes that a check will send, or with all if it would send none. A new
 * array. */
static json_t *parts_in_use(const struct run *run, size_t in_target)
{
    json_t *parts = json_pack("[O]", run->draft.settings);
    list_foreach (const struct api_write, write, &run->draft.writes)
        if (api_write_is_in_target(write) || !in_target)
            json_array_append(parts, write->settings);
    return parts;
}

static enum exit_status conclude(struct run *run)
{
    const struct options *options = run->invocation->options;
    struct screen *screen = run->invocation->screen;
    const struct api_draft *draft = &run->draft;
    size_t in_target = 0;
    list_foreach (const struct api_write, write, &draft->writes)
        in_target += api_write_is_in_target(write);
    json_auto_t *in_use = parts_in_use(run, in_target);
    secrets_mask_error(&run->obstacle);
    secrets_guard(in_use); /* the file gets committed, so --show-secrets is not for its comments */
    struct error error;
    if (!ending_write_file(options->target, api_draft_text(draft), &error))
        return status_explained(EXIT_BAD_INPUT, &error);

    api_draft_print(draft, screen, options->show_secrets);
    screen_end_line(screen);
    const json_t *remote_paths = run->client.api->remote_paths;
    const char *path;
    json_t *reference;
    json_object_foreach ((json_t *)remote_paths, path, reference)
        screen_line(screen, STYLE_DOUBT,
                    "%s is left out: it is at %s, and a remote reference is never fetched.", path,
                    json_string_value(reference));
    bool needs_edit = *run->obstacle.text || !in_target ||
                      api_draft_count(draft, WRITE_UNFINISHED) || json_object_size(remote_paths);
    screen_line(screen, needs_edit ? STYLE_DOUBT : STYLE_GOOD,
                "Wrote %s with %zu of %zu write%s and the profile %s%s", options->target, in_target,
                draft->writes.count, plural(draft->writes.count),
                member_text(draft->settings, "profile"),
                *run->obstacle.text ? ", but it needs an edit:"
                : needs_edit        ? ", but it needs an edit."
                                    : ".");
    if (*run->obstacle.text)
        screen_block(screen, STYLE_PLAIN, "  ", run->obstacle.text);
    if (json_at(draft->settings, "/server/instances"))
        screen_line(
            screen, STYLE_DOUBT,
            "It has `instances: 1`, since a second instance did not see the writes of the first.");
    ending_print_variables(screen, in_use, run->to_export,
                           "No credential is in the file. Before you check, export each:");
    if (in_target)
        ending_print_next(screen, options->target);
    else
        screen_line(screen, STYLE_BOLD,
                    "Next: finish a write in %s, or remove it and run init again", options->target);
    return needs_edit ? EXIT_UNDECIDED : EXIT_CLEAN;
}

static enum exit_status fit_and_write(struct run *run)
{
    struct error error;
    struct tryout tryout;
    if (!read_command_line(run, &error) || !choose_writes(run, &error) ||
        !check_references(run, &error))
        return ending_refuse(&error);
    if (!tryout_open(&tryout, run->invocation, &error))
        return status_explained(EXIT_UNDECIDED, &error);
    fit(run, &tryout);
    check_loads(run, &tryout);
    tryout_close(&tryout);
    return conclude(run);
}

enum exit_status init_from_openapi(const struct invocation *invocation, json_t *draft)
{
    struct error error;
    struct api *api = api_load(invocation->options->openapi, &error);
    if (!api)
        return ending_refuse(&error);
    json_auto_t *headers = json_object();
    json_auto_t *variables = json_object();
    json_auto_t *silent_reads = json_object();
    struct run run = {invocation, .draft = {.settings = draft}, .headers = headers,
                      .client = {api, {api, headers, variables}, .silent_reads = silent_reads}};
    rng_init(&run.client.rng, invocation->options->seed, "init");
    enum exit_status status = fit_and_write(&run);
    json_decref(run.to_export);
    list_release(&run.draft.writes, api_write_free);
    api_free(api);
    return status;
}
