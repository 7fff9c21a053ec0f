#include "runner/init/draft_text.h"

#include "harness/base/memory.h"
#include "reports/yaml_text.h"

#include <stdlib.h>

static const struct {
    const char *name;
    const char *comment;
} settings[] = {
    {"profile",
     "What the server promises, as far as `idemrig init` saw. Correct what is not meant."},
    {"key", NULL},
    {"lease", NULL},
    {"retention", NULL},
    {"expires", NULL},
    {"ignore", "A replay has the first answer's body under another status."},
    {"answers", "How the server words its answers, where that differs from the profile."},
    {"services", "Started first, on the server's clock."},
    {"prepare", "Runs once the services are up, with the server's `env`."},
    {"server", "Two instances start, each on its own {{port}}. Keep their data in {{dir}}."},
    {"tenants",
     "Who calls. Add another's credential to the list, to check that their keys do not mix."},
    {"write", "One write. idemrig adds the key, and a fresh {{marker}} each time."},
    {"marker", NULL},
    {"effects",
     "Where the marker shows once for each write: a `request`, a `file` or a `run` command."},
};

static const char lone_instance[] =
    "One instance, since a second did not start or did not see the writes of the first. If they\n# "
    "should share their data, point it at {{dir}} or a service, and remove `instances`.";

static const char other_tables[] = "  # A write adds rows to these tables too. Remove the # from "
                                   "any that must get them only once.\n";

static void add_members(struct buffer *text, const char *margin, json_t *block)
{
    const char *member;
    const json_t *value;
    json_object_foreach (block, member, value) {
        char *indented = text_format("%s%s", margin, member);
        yaml_add_line(text, indented, value);
        free(indented);
    }
}

char *draft_text(const json_t *draft, const char *ending)
{
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        json_t *value = json_object_get(draft, settings[i].name);
        if (!value)
            continue;
        const char *comment = json_is_integer(json_object_get(value, "instances"))
                                  ? lone_instance
                                  : settings[i].comment;
        if (comment)
            buffer_printf(&text, "%s# %s\n", text.size ? "\n" : "", comment);
        if (comment && json_is_object(value)) {
            buffer_printf(&text, "%s:\n", settings[i].name);
            add_members(&text, "  ", value);
        } else {
            yaml_add_line(&text, settings[i].name, value);
        }
    }
    if (json_object_get(draft, OTHER_EFFECTS)) {
        buffer_printf(&text, "%s", other_tables);
        add_members(&text, "  # ", json_object_get(draft, OTHER_EFFECTS));
    }
    buffer_printf(&text, "%s", ending);
    return buffer_take(&text);
}
