#include "runner/check/saved.h"

#include "harness/base/files.h"
#include "harness/base/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SCENARIO = 1 << 20 };

/* Such as "at-most-once-after-kill-freeze-switch". The caller frees. */
static char *stem_of(const json_t *finding)
{
    struct buffer stem = {0};
    buffer_printf(&stem, "%s", member_text(finding, "rule"));
    char *words = text_copy(member_text_or(finding, "place", ""));
    char *rest = words;
    for (const char *word; (word = strsep(&rest, " ,"));)
        if (*word && !text_has_word("a an and", word))
            buffer_printf(&stem, "-%s", word);
    free(words);
    /* A merged report is a file like any other, and must not choose where we write. */
    for (size_t i = 0; i < stem.size; i++)
        if (!isalnum((unsigned char)stem.data[i]))
            stem.data[i] = '-';
    return buffer_take(&stem);
}

static bool file_holds(const char *path, const char *text)
{
    struct buffer contents = {0};
    struct error ignored;
    bool is_same = file_read(path, LARGEST_SCENARIO, &contents, &ignored) &&
                   text_is(buffer_text(&contents), text);
    buffer_release(&contents);
    return is_same;
}

static bool save(const char *folder, const json_t *finding, struct screen *screen,
                 struct error *error)
{
    const char *text = member_text(finding, "scenario");
    char *stem = stem_of(finding);
    char *path = text_format("%s/%s.yaml", folder, stem);
    for (int number = 2; access(path, F_OK) == 0 && !file_holds(path, text); number++) {
        free(path);
        path = text_format("%s/%s-%d.yaml", folder, stem, number);
    }
    bool is_saved = file_holds(path, text) || file_replace(path, text, strlen(text), error);
    if (is_saved)
        screen_line(screen, STYLE_BOLD, "Saved %s", path);
    free(path);
    free(stem);
    return is_saved;
}

bool saved_write(const char *folder, const json_t *result, struct screen *screen,
                 struct error *error)
{
    json_t *texts = json_array(); /* one schedule may break several rules */
    bool is_saved = true;
    size_t i, j;
    const json_t *scenario, *finding;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario) {
        json_array_foreach (json_object_get(scenario, "findings"), j, finding) {
            const char *text = member_text(finding, "scenario");
            if (!is_saved || !text || json_has_text(texts, text) ||
                (!folder && member_text(finding, "known")))
                continue;
            json_array_append_new(texts, json_string(text));
            is_saved = !folder || save(folder, finding, screen, error);
        }
    }
    if (!folder && json_array_size(texts))
        screen_line(screen, STYLE_DIM,
                    "--save DIR writes what the search found as scenario files.");
    else if (is_saved && json_array_size(texts))
        screen_line(screen, STYLE_DIM,
                    "With that folder under `scenarios` in the target, every check plays %s.",
                    json_array_size(texts) == 1 ? "it" : "them");
    json_decref(texts);
    return is_saved;
}
