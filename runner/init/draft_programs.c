#include "runner/init/draft_programs.h"

#include "harness/base/json.h"
#include "harness/input/presets.h"
#include "harness/input/template.h"
#include "runner/init/compose.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool refuse_preset(const char *typed, struct error *error)
{
    struct buffer names = {0};
    list_foreach (const struct preset, preset, presets_list())
        buffer_printf(&names, "%s, ", preset->name);
    error_set(error, "idemrig: --service takes %sNAME=PRESET or NAME=COMMAND, not `%s`",
              buffer_text(&names), typed);
    buffer_release(&names);
    return false;
}

static bool add_service(json_t *draft, const char *typed, struct error *error)
{
    const char *equals = strchr(typed, '=');
    const char *what = equals ? equals + 1 : typed;
    if (!equals && !preset_find(what))
        return refuse_preset(typed, error);
    char *name = text_format("%.*s", (int)strcspn(typed, "="), typed);
    char *pointer = pointer_join("/services", name);
    json_put_at(draft, pointer,
                json_pack("{so}", preset_find(what) ? "use" : "run", json_from_text(what)));
    free(pointer);
    free(name);
    return true;
}

static void print_proposal(struct screen *screen, const char *path, const struct compose *compose)
{
    screen_line(screen, STYLE_PLAIN, "From %s%s", path,
                json_object_size(compose->services) ? ":" : ", no store that has a preset.");
    const char *name;
    size_t index;
    json_t *value;
    json_object_foreach (compose->services, name, value)
        screen_line(screen, STYLE_PLAIN, "  %s uses the preset %s", name,
                    member_text(value, "use"));
    json_object_foreach (compose->env, name, value)
        screen_line(screen, STYLE_PLAIN, "  %s=%s", name, json_string_value(value));
    json_array_foreach (compose->notes, index, value)
        screen_line(screen, STYLE_DIM, "  %s", json_string_value(value));
}

/* Whoever names the stores needs no proposal, so the file is then read only if it is named too. */
static bool add_compose(const struct invocation *invocation, json_t *draft, struct error *error)
{
    const struct options *options = invocation->options;
    if (text_is(options->compose, "none") || (!options->compose && options->services.count))
        return true;
    char *path = options->compose ? text_copy(options->compose) : compose_find(options->target);
    struct compose compose = {0};
    bool ok = !path || compose_read(path, &compose, error);
    if (path && ok)
        print_proposal(invocation->screen, path, &compose);
    if (!ok && !options->compose)
        error_set(error, "%s\n`--compose none` leaves this file alone.", error->text);
    if (json_object_size(compose.services))
        json_object_set(draft, "services", compose.services);
    if (json_object_size(compose.env))
        json_put_at(draft, "/server/env", json_incref(compose.env));
    compose_release(&compose);
    free(path);
    return ok;
}

/* A preset that nothing points at gets the variable that most frameworks read. */
static void add_usual_variables(json_t *draft)
{
    const char *name;
    json_t *service;
    json_object_foreach (json_object_get(draft, "services"), name, service) {
        const char *pointer = member_is(service, "use", "redis")     ? "/server/env/REDIS_URL"
                              : member_is(service, "use", "mongodb") ? "/server/env/MONGODB_URI"
                                                                     : "/server/env/DATABASE_URL";
        if (member_text(service, "use") && !template_uses(json_object_get(draft, "server"), name) &&
            !json_at(draft, pointer))
            json_put_at(draft, pointer, json_sprintf("{{%s.url}}", name));
    }
}

json_t *draft_programs(const struct invocation *invocation, struct error *error)
{
    const struct options *options = invocation->options;
    json_auto_t *draft = json_pack("{s{so}so*}", "server", "run", json_from_text(options->run),
                                   "prepare", json_from_text(options->prepare));
    if (!add_compose(invocation, draft, error))
        return NULL;
    list_foreach (const char, service, &options->services)
        if (!add_service(draft, service, error))
            return NULL;
    add_usual_variables(draft);
    return json_incref(draft);
}

/* The command, with {{port}} wherever it names the port that the user has it listen on. */
static json_t *with_port_placeholder(const char *command, const char *port)
{
    struct buffer text = {0};
    size_t size = strlen(port);
    for (const char *at = command; *at;) {
        bool is_port = text_starts(at, port) && !isalnum((unsigned char)at[size]) &&
                       (at == command || !isalnum((unsigned char)at[-1]));
        buffer_printf(&text, is_port ? "{{port}}" : "%c", *at);
        at += is_port ? size : 1;
    }
    json_t *run = json_from_text(buffer_text(&text));
    buffer_release(&text);
    return run;
}

void draft_add_port(json_t *draft, const char *port)
{
    const char *command = json_string_value(json_at(draft, "/server/run"));
    if (port)
        json_put_at(draft, "/server/run", with_port_placeholder(command, port));
    if (!template_uses(json_at(draft, "/server/run"), "port"))
        json_put_at(draft, "/server/env/PORT", json_string("{{port}}"));
}
