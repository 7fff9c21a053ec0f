#include "runner/jobs/progress.h"

#include "harness/base/duration.h"
#include "reports/console.h"
#include "runner/jobs/child.h"

#include <stdlib.h>
#include <time.h>

enum { WORTH_ESTIMATING_MS = 5000, PIPE_INTERVAL_S = 30 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

struct progress progress_start(struct screen *screen, size_t total)
{
    return (struct progress){.screen = screen, .total = total, .started = now()};
}

double progress_seconds(const struct progress *progress)
{
    return now() - progress->started;
}

void progress_show(const struct progress *progress, const struct list *children)
{
    struct buffer line = {0};
    buffer_printf(&line, "%zu/%zu  %.0fs", progress->done, progress->total,
                  progress_seconds(progress));
    list_foreach (const struct child, child, children)
        if (child->label && !(*progress->search && text_is(child->label, "explore")))
            buffer_printf(&line, "  %s", child->label);
    if (*progress->search)
        buffer_printf(&line, "  explore: %s", progress->search);
    screen_status(progress->screen, buffer_text(&line));
    buffer_release(&line);
}

static void follow_search(struct progress *progress, const struct scheduler *scheduler)
{
    char *search = scheduler_describe_exploration(scheduler);
    snprintf(progress->search, sizeof progress->search, "%s", search ? search : "");
    double seconds = progress_seconds(progress);
    if (search && !progress->screen->width && seconds >= progress->told + PIPE_INTERVAL_S) {
        screen_line(progress->screen, STYLE_DIM, "after %-7s explore: %s",
                    duration_format((int64_t)seconds * 1000).text, search);
        progress->told = seconds;
    }
    free(search);
}

void progress_follow(struct progress *progress, const struct scheduler *scheduler, size_t worlds)
{
    screen_status(progress->screen, "");
    const json_t *decided = scheduler_decided(scheduler);
    for (; progress->done < json_array_size(decided); progress->done++) {
        json_auto_t *scenario = json_deep_copy(json_array_get(decided, progress->done));
        if (progress->mark)
            progress->mark(progress->owner, scenario);
        console_print_verdict(progress->screen, scenario);
    }

    follow_search(progress, scheduler);

    double seconds = progress_seconds(progress);
    int64_t work_ms = seconds < progress->due ? -1 : scheduler_estimate_ms(scheduler);
    if (work_ms < 0)
        return;
    int64_t left_ms = work_ms / (int64_t)worlds;
    progress->due = seconds + (double)left_ms / 1000 + PIPE_INTERVAL_S / 2.0;
    if (left_ms > WORTH_ESTIMATING_MS)
        screen_line(progress->screen, STYLE_DIM, "estimate      about %s more, with %zu worker%s%s",
                    duration_format(left_ms / 1000 * 1000).text, worlds, plural(worlds),
                    scheduler_has_budget(scheduler) ? ", if the budget allows" : "");
}
