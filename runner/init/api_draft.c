#include "runner/init/api_draft.h"

#include "harness/base/json.h"
#include "harness/process/secrets.h"
#include "reports/yaml_text.h"
#include "runner/init/draft_text.h"

#include <stdlib.h>
#include <string.h>

/*
 * Past this size, a write that is left as a comment gets its reason alone. A target may have 1 MiB.
 */
enum { ROOM_FOR_DRAFTS = 600 << 10 };

static const struct {
    const char *heading; /* on the screen */
    enum style style;
} groups[WRITE_STATES] = {
    [WRITE_UNTRIED] = {"Drafted, but not tried", STYLE_DOUBT},
    [WRITE_WORKS] = {"These work", STYLE_GOOD},
    [WRITE_IGNORES_KEY] = {"These ignore their key. They stay in the file, so a check will fail",
                           STYLE_BAD},
    [WRITE_IS_FAULTY] =
        {"These do not pass a plain retry. They stay in the file, so a check will not pass",
         STYLE_BAD},
    [WRITE_UNFINISHED] =
        {"These could not be made to work. They are comments to finish, and are not checked",
         STYLE_DOUBT},
    [WRITE_OVERWRITES] = {"These only set a value, so a duplicate would not show. They are "
                          "comments, and are not checked",
                          STYLE_DIM},
};

static const char further[] =
    "\n# Each of these enables more scenarios, or spares a check from finding it out for each "
    "write:\n"
    "# tenants: [Bearer one, Bearer two]  # with {{tenant}} in the headers\n"
    "# lease: 60s                         # how long a dead claim may block its key\n"
    "# retention: 24h                     # how long keys must be kept\n";

size_t api_draft_count(const struct api_draft *draft, enum write_state state)
{
    size_t count = 0;
    list_foreach (const struct api_write, write, &draft->writes)
        count += write->state == state;
    return count;
}

/* The header that most writes have their key in, or NULL. Borrowed. */
static json_t *commonest_key(const struct api_draft *draft)
{
    json_t *best = NULL;
    size_t most = 0;
    list_foreach (const struct api_write, write, &draft->writes) {
        json_t *key = json_object_get(write->settings, "key");
        size_t count = 0;
        if (!member_text(key, "header") || json_equal(key, best))
            continue;
        list_foreach (const struct api_write, other, &draft->writes)
            if (json_equal(key, json_object_get(other->settings, "key")))
                count += api_write_is_in_target(other) ? draft->writes.count : 1;
        best = count > most ? key : best;
        most = count > most ? count : most;
    }
    return best;
}

/* `margin` is "  ", or "  # " for a comment that works once those two characters are taken out. */
static void add_write(struct buffer *text, const struct api_write *write, const json_t *usual_key,
                      const char *margin)
{
    buffer_printf(text, "%s%s:\n", margin, write->operation->name);
    const char *name;
    json_t *value;
    json_object_foreach (write->settings, name, value) {
        char *indented = text_format("%s  %s", margin, name);
        if (text_is(name, "before")) {
            buffer_printf(text, "%s:\n", indented);
            for (size_t i = 0; i < json_array_size(value); i++) {
                struct buffer line = {0};
                yaml_add_line(&line, "", json_array_get(value, i));
                buffer_printf(text, "%s    -%s", margin, line.data + strlen(":"));
                buffer_release(&line);
            }
        } else if (!text_is(name, "key") || !json_equal(value, usual_key)) {
            yaml_add_line(text, indented, value);
        }
        free(indented);
    }
}

/* The write's route and its reason, on one line. The caller frees. */
static char *describe(const struct api_write *write, bool shows_secrets)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s %s%s%s", write->operation->method, write->operation->path,
                  write->reason ? ": " : "", write->reason ? write->reason : "");
    if (!shows_secrets)
        secrets_mask(&line);
    char *harmless = screen_harmless(buffer_text(&line));
    buffer_release(&line);
    return harmless;
}

static void add_remark(struct buffer *text, const char *label, const struct api_write *write)
{
    char *line = describe(write, false);
    buffer_printf(text, "  ## %s %s\n", label, line);
    free(line);
}

static char *whole_text(const struct api_draft *draft, bool has_comments)
{
    json_t *key = commonest_key(draft);
    struct buffer text = {0};
    buffer_printf(&text, "\n# idemrig adds the key to each write, and a fresh {{marker}}, which "
                         "`effects` must show.\nwrites:\n");
    list_foreach (const struct api_write, write, &draft->writes) {
        if (api_write_is_in_target(write) && write->reason && has_comments)
            add_remark(&text, "A check will not pass", write);
        if (api_write_is_in_target(write))
            add_write(&text, write, key, "  ");
    }
    list_foreach (const struct api_write, write, &draft->writes) {
        if (api_write_is_in_target(write) || !has_comments)
            continue;
        buffer_printf(&text, "\n");
        add_remark(&text, write->state == WRITE_UNFINISHED ? "To finish:" : "Left out:", write);
        if (write->settings && text.size < ROOM_FOR_DRAFTS)
            add_write(&text, write, key, "  # ");
    }
    buffer_printf(&text, "%s", further);
    json_auto_t *settings = json_copy(draft->settings);
    json_object_set(settings, "key", key);
    char *whole = draft_text(settings, text.data);
    buffer_release(&text);
    return whole;
}

char *api_draft_trial_text(const struct api_draft *draft)
{
    return whole_text(draft, false);
}

char *api_draft_text(const struct api_draft *draft)
{
    return whole_text(draft, true);
}

static void print_group(const struct api_draft *draft, enum write_state state,
                        struct screen *screen, bool shows_secrets)
{
    size_t width = 0;
    list_foreach (const struct api_write, write, &draft->writes)
        if (write->state == state && strlen(write->operation->name) > width)
            width = strlen(write->operation->name);
    screen_end_line(screen);
    screen_line(screen, groups[state].style, "%s:", groups[state].heading);
    list_foreach (const struct api_write, write, &draft->writes) {
        if (write->state != state)
            continue;
        char *line = describe(write, shows_secrets);
        const char *effect = json_string_value(json_at(write->settings, "/effects/request"));
        screen_line(screen, STYLE_PLAIN, "  %-*s  %s%s%s", (int)width, write->operation->name, line,
                    state == WRITE_WORKS ? ", seen by " : "", state == WRITE_WORKS ? effect : "");
        free(line);
    }
}

void api_draft_print(const struct api_draft *draft, struct screen *screen, bool shows_secrets)
{
    for (enum write_state state = 0; state < WRITE_STATES; state++)
        if (api_draft_count(draft, state))
            print_group(draft, state, screen, shows_secrets);
}
