#include "runner/describe/describe.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/markdown.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"

#include <ctype.h>
#include <string.h>

static enum exit_status write_page(const struct invocation *invocation)
{
    const struct options *options = invocation->options;
    struct error error;
    char *no_logs = NULL;
    bool saved = outputs_prepare(options, &no_logs, &error) &&
                 outputs_save(options->markdown, markdown_scenarios, invocation->scenarios, &error);
    return saved ? EXIT_CLEAN : status_explained(EXIT_BAD_INPUT, &error);
}

static size_t column_width(const json_t *scenarios, const char *member)
{
    size_t widest = 0;
    size_t index;
    const json_t *scenario;
    json_array_foreach (scenarios, index, scenario)
        if (screen_measure(member_text(scenario, member)) > widest)
            widest = screen_measure(member_text(scenario, member));
    return widest + 2;
}

enum exit_status command_list(const struct invocation *invocation)
{
    if (invocation->options->markdown)
        return write_page(invocation);
    struct screen *screen = invocation->screen;
    size_t group_at = column_width(invocation->scenarios, "id");
    size_t title_at = group_at + column_width(invocation->scenarios, "group");
    size_t index;
    const json_t *scenario;
    json_array_foreach (invocation->scenarios, index, scenario) {
        screen_put(screen, STYLE_BOLD, "%s", member_text(scenario, "id"));
        screen_pad(screen, group_at);
        screen_put(screen, STYLE_DIM, "%s", member_text(scenario, "group"));
        screen_pad(screen, title_at);
        screen_prose(screen, member_text(scenario, "title"));
    }
    return EXIT_CLEAN;
}

static bool starts_prose(const char *line)
{
    static const char *const settings[] = {"format:", "id:", "title:", "why:", "fix:"};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (text_starts(line, settings[i]))
            return true;
    return false;
}

/* The file as its author wrote it, comments and all, less the parts that are shown as prose. */
static void print_steps(struct screen *screen, const char *source)
{
    bool hidden = false;
    while (source && *source) {
        size_t length = strcspn(source, "\r\n");
        if (!isspace((unsigned char)*source))
            hidden = starts_prose(source);
        if (!hidden && length)
            screen_line(screen, STYLE_PLAIN, "  %.*s", (int)length, source);
        source += length + strspn(source + length, "\r\n");
    }
}

static void print_scenario(struct screen *screen, const json_t *scenario)
{
    screen_put(screen, STYLE_BOLD, "%s  ", member_text(scenario, "id"));
    screen_prose(screen, member_text(scenario, "title"));
    screen_end_line(screen);
    screen_line(screen, STYLE_BOLD, "Why it matters");
    screen_pad(screen, 2);
    screen_prose(screen, member_text(scenario, "why"));
    screen_end_line(screen);
    screen_line(screen, STYLE_BOLD, "Steps");
    print_steps(screen, member_text(scenario, "source"));
    screen_end_line(screen);
    screen_line(screen, STYLE_BOLD, "How to fix a failure");
    screen_pad(screen, 2);
    screen_prose(screen, member_text(scenario, "fix"));
}

enum exit_status command_explain(const struct invocation *invocation)
{
    const char *id = invocation->options->scenario;
    size_t index;
    const json_t *scenario;
    json_array_foreach (invocation->scenarios, index, scenario) {
        if (member_is(scenario, "id", id)) {
            print_scenario(invocation->screen, scenario);
            return EXIT_CLEAN;
        }
    }
    struct error error;
    error_set(&error, "idemrig: there is no scenario `%s`", id);
    json_t *ids = selection_ids(invocation->scenarios);
    selection_suggest(ids, id, &error);
    json_decref(ids);
    return status_explained(EXIT_BAD_INPUT, &error);
}
