#include "runner/watch/watch.h"

#include "harness/base/memory.h"
#include "harness/process/loop.h"
#include "runner/check/threshold.h"
#include "runner/cli/invocation.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/watch/changes.h"
#include "runner/watch/failures.h"
#include "runner/watch/round.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* Changes that follow each other within this time are one, as from a checkout or a formatter. */
enum { QUIET_MS = 200 };

struct watcher {
    const struct options *options;
    struct screen screen;
    struct changes *changes;
    struct failures failures;
    struct error error;
    bool is_broken; /* for the reason in `error` */

    /* Of the present run. */
    int number;
    enum stage stage;
    enum exit_status status;
};

static bool goes_on(const struct watcher *watcher)
{
    return !watcher->is_broken && !stop_requested();
}

static void read_changes(struct watcher *watcher)
{
    watcher->is_broken = watcher->is_broken || !changes_read(watcher->changes, &watcher->error);
}

/* Waits for a change, a signal or `socket`, which may be -1. True if the socket can be read. */
static bool await(struct watcher *watcher, int socket, int timeout_ms)
{
    struct pollfd events[] = {{.fd = socket, .events = POLLIN},
                              {.fd = changes_fd(watcher->changes), .events = POLLIN},
                              {.fd = stop_fd(), .events = POLLIN}};
    poll(events, COUNT_OF(events), timeout_ms);
    read_changes(watcher);
    return events[0].revents;
}

/*
 * A report that has begun is let end. So is a build, unless its command may have changed: killed,
 * it could leave half a file that the next one takes for finished.
 */
static bool is_outdated(const struct watcher *watcher)
{
    if (watcher->stage == STAGE_BUILDING)
        return changes_include_document(watcher->changes);
    return watcher->stage < STAGE_REPORTING && changes_last_ms(watcher->changes);
}

static enum writer writer_in(enum stage stage)
{
    return stage == STAGE_BUILDING   ? WRITER_BUILD
           : stage == STAGE_CHECKING ? WRITER_CHECK
                                     : WRITER_NONE;
}

/* False if the run is not to go on. */
static bool take_news(struct watcher *watcher, const struct news *news)
{
    if (news->failing)
        failures_glimpse(&watcher->failures, news->failing);
    if (news->inputs) {
        struct inputs inputs = {0};
        record_read(inputs_fields, news->inputs, &inputs);
        watcher->is_broken |= !changes_add_inputs(watcher->changes, &inputs, &watcher->error);
    }
    read_changes(watcher); /* all that the run has written so far */
    if (watcher->stage < STAGE_REPORTING && changes_last_ms(watcher->changes))
        return false;
    if (watcher->stage != news->stage)
        changes_set_writer(watcher->changes, writer_in((enum stage)news->stage));
    watcher->stage = (enum stage)news->stage;
    watcher->status = (enum exit_status)news->status;
    if (news->scenarios) {
        screen_end_line(&watcher->screen);
        failures_update(&watcher->failures, news->scenarios, &watcher->screen);
    }
    return true;
}

static void follow_round(struct watcher *watcher, struct child *child)
{
    json_auto_t *answer = json_object();
    while (goes_on(watcher) && !is_outdated(watcher) && watcher->stage != STAGE_DONE) {
        if (!await(watcher, child->socket, -1))
            continue;
        json_auto_t *message = channel_receive(child->socket);
        struct news news = {0};
        record_read(news_fields, message, &news);
        if (!message || !take_news(watcher, &news) || watcher->is_broken)
            break;
        channel_send(child->socket, answer);
    }
    child->work =
        watcher->stage < STAGE_REPORTING ? watcher : NULL; /* so that it is told to stop */
}

static void tell_outcome(struct watcher *watcher)
{
    static const struct {
        const char *words;
        enum style style;
    } outcomes[] = {[EXIT_CLEAN] = {"passed", STYLE_GOOD},
                    [EXIT_VIOLATION] = {"failed", STYLE_BAD},
                    [EXIT_BAD_INPUT] = {"met the error above", STYLE_BAD},
                    [EXIT_UNDECIDED] = {"is undecided", STYLE_DOUBT}};
    struct screen *screen = &watcher->screen;
    char *disregarded = changes_describe_disregarded(watcher->changes);
    if (disregarded)
        screen_line(screen, STYLE_DOUBT,
                    "Taken for the run's own output, since every run changes it: %s", disregarded);
    free(disregarded);
    if (watcher->stage == STAGE_DONE)
        screen_put(screen, outcomes[watcher->status].style, "Run %d %s.", watcher->number,
                   outcomes[watcher->status].words);
    else
        screen_put(screen, STYLE_DOUBT, "Run %d was cut short, and decides nothing.",
                   watcher->number);
    if (goes_on(watcher) && !changes_last_ms(watcher->changes))
        screen_put(screen, STYLE_DIM, " Waiting for a change; Ctrl-C stops.");
    screen_end_line(screen);
}

static void run_round(struct watcher *watcher)
{
    struct scratch scratch;
    watcher->is_broken = !scratch_open(&scratch, &watcher->error);
    if (watcher->is_broken)
        return;
    watcher->number++;
    watcher->stage = STAGE_LOADING;
    changes_begin_run(watcher->changes, scratch.path);
    outputs_remove_reports(watcher->options); /* or the last run's would pass for this one's */
    json_auto_t *first = failures_list(&watcher->failures);
    struct round round = {watcher->options, scratch.path, first};
    struct list children = {0};
    struct child *child = child_start(&children, round_run, &round, &watcher->error);
    watcher->is_broken = !child;
    if (child)
        follow_round(watcher, child);
    child_end_all(&children);
    read_changes(watcher); /* while the ledger can still tell whose they are */
    changes_set_writer(watcher->changes, WRITER_NONE);
    scratch_close(&scratch);
    tell_outcome(watcher);
}

/* Returns once something has changed, and then nothing has for a moment. */
static void await_change(struct watcher *watcher)
{
    while (goes_on(watcher)) {
        int64_t last_ms = changes_last_ms(watcher->changes);
        int64_t left_ms = last_ms + QUIET_MS - monotonic_ms();
        await(watcher, -1, !last_ms ? -1 : left_ms > 0 ? (int)left_ms : 0);
        if (last_ms && left_ms <= 0 && last_ms == changes_last_ms(watcher->changes)) {
            char *changed = changes_describe(watcher->changes);
            screen_end_line(&watcher->screen);
            screen_line(&watcher->screen, STYLE_BOLD, "Run %d, after a change to %s",
                        watcher->number + 1, changed);
            free(changed);
            return;
        }
    }
}

/* No change to a file would mend these. */
static bool can_begin(const struct options *options, struct error *error)
{
    struct threshold threshold;
    char *logs = NULL;
    bool is_sound = threshold_read(&options->fail_on, &threshold, error) &&
                    outputs_prepare(options, &logs, error);
    free(logs);
    return is_sound;
}

enum exit_status command_watch(const struct options *options)
{
    struct watcher watcher = {.options = options, .screen = screen_open(stdout)};
    if (access(options->target, F_OK) != 0) {
        struct invocation missing = {.screen = &watcher.screen};
        invocation_open(&missing, options, &watcher.error);
        invocation_close(&missing);
    } else if (can_begin(options, &watcher.error)) {
        watcher.changes = changes_new(options, &watcher.error);
    }
    if (!watcher.changes)
        return invocation_refuse(&watcher.error);
    stop_defer();
    while (goes_on(&watcher)) {
        run_round(&watcher);
        await_change(&watcher);
    }
    failures_release(&watcher.failures);
    changes_free(watcher.changes);
    stop_obey();
    return invocation_refuse(&watcher.error);
}
