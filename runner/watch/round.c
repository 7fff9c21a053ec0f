#include "runner/watch/round.h"

#include "harness/base/json.h"
#include "harness/input/document.h"
#include "mutants/build.h"
#include "runner/check/check.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/stop.h"
#include "runner/watch/inputs.h"

#include <stdlib.h>

const struct field news_fields[] = {
    FIELD(struct news, stage),     FIELD(struct news, inputs), FIELD(struct news, failing),
    FIELD(struct news, scenarios), FIELD(struct news, status), {0},
};

/* False if the watcher wants no more of this run. */
static bool tell(int socket, struct news news)
{
    json_auto_t *message = record_write(news_fields, &news);
    json_auto_t *answer = channel_send(socket, message) ? channel_receive(socket) : NULL;
    return answer != NULL;
}

static void tell_failing(void *socket, json_t *scenario)
{
    tell(*(int *)socket, (struct news){.stage = STAGE_CHECKING, .failing = scenario});
}

static bool may_report(void *socket)
{
    return tell(*(int *)socket, (struct news){.stage = STAGE_REPORTING});
}

static void give_up(int socket, struct error *error)
{
    if (!may_report(&socket))
        return;
    invocation_refuse(error);
    tell(socket, (struct news){.stage = STAGE_DONE, .status = EXIT_BAD_INPUT});
}

/* Or a check of the old binary would be taken for one of the change. */
static void warn_of_no_build(const struct invocation *invocation, const json_t *listed)
{
    struct inputs inputs = {0};
    record_read(inputs_fields, listed, &inputs);
    const json_t *settings = invocation->target->settings;
    if (json_array_size(inputs.binaries) && !json_at(settings, "/mutate/build") &&
        !json_at(settings, "/prepare/0"))
        screen_line(invocation->screen, STYLE_DOUBT,
                    "The target has no `mutate.build`, so %s is checked as you last built it.",
                    json_string_value(json_array_get(inputs.binaries, 0)));
}

static bool load(int socket, const struct options *options, struct invocation *invocation,
                 struct error *error)
{
    json_auto_t *loaded = json_array();
    json_array_append_new(loaded, json_from_text(options->baseline));
    document_list_loads(loaded);
    bool is_open = invocation_open(invocation, options, error);
    document_list_loads(NULL);
    json_auto_t *inputs = inputs_list(invocation->target, loaded);
    if (is_open)
        warn_of_no_build(invocation, inputs);
    return tell(socket, (struct news){.stage = STAGE_LOADING, .inputs = inputs}) && is_open;
}

static bool build(int socket, const struct invocation *invocation, const char *scratch,
                  struct error *error)
{
    const struct target *target = invocation->target;
    const char *command = json_string_value(json_at(target->settings, "/mutate/build"));
    if (!command)
        return true;
    if (!tell(socket, (struct news){.stage = STAGE_BUILDING}))
        return false;
    screen_line(invocation->screen, STYLE_BOLD, "Building");
    char *log = text_format("%s/build.log", scratch);
    struct build build = {command, target->folder, log, BUILD_LIMIT_MS, stop_fd()};
    bool is_built = build_run(&build, error) == BUILD_DONE;
    free(log);
    return is_built || error_set(error, "idemrig: the build failed: %s", error->text);
}

static void check(int socket, const struct invocation *invocation, const struct round *round)
{
    if (!tell(socket, (struct news){.stage = STAGE_CHECKING}))
        return;
    struct check_terms terms = {.scratch = round->scratch,
                                .first = round->first,
                                .onlooker = {tell_failing, &socket},
                                .may_report = may_report};
    json_auto_t *result = NULL;
    enum exit_status status = check_on_terms(invocation, &terms, &result);
    tell(socket, (struct news){.stage = STAGE_DONE,
                               .scenarios = json_object_get(result, "scenarios"),
                               .status = status});
}

void round_run(int socket, const void *context)
{
    const struct round *round = context;
    struct screen screen = screen_open(stdout);
    struct invocation invocation = {.screen = &screen};
    struct error error = {""};
    if (load(socket, round->options, &invocation, &error) &&
        build(socket, &invocation, round->scratch, &error))
        check(socket, &invocation, round);
    else
        give_up(socket, &error);
    invocation_close(&invocation);
}
