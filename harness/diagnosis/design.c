#include "harness/diagnosis/design.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/judge/evidence.h"
#include "harness/judge/habits.h"

#include <string.h>

/* Retry schedules and queues that redeliver commonly run for longer than this. */
enum { SHORT_RETENTION_MS = 60 * 60 * 1000 };

/* Each sentence is said if its habit was seen. Of one habit's, only the first that fits is. */
static const struct {
    const char *habit;
    const char *word;
    const char *sentence;
} sentences[] = {
    {HABIT_CONTESTED_CLAIM, "taken", "The claim is not atomic."},
    {HABIT_CONTESTED_CLAIM, "kept", "The claim is atomic."},
    {HABIT_DUPLICATE, "runs", "A duplicate runs beside the first request."},
    {HABIT_DUPLICATE, "turned-away", "A duplicate is turned away meanwhile."},
    {HABIT_DUPLICATE, "waits", "A duplicate waits for the first request."},
    {HABIT_DEAD_CLAIM, "lapses", "A dead request's claim lapses, and a retry takes it over."},
    {HABIT_DEAD_CLAIM, "freed-at-once", "A dead request's claim is freed at once."},
    {HABIT_STALE_WRITER, "writes", "There is no fence: a writer that lost its claim still writes."},
    {HABIT_STALE_WRITER, "stopped", "A writer that lost its claim before it wrote is fenced off."},
    {HABIT_KILLED_AFTER_WRITE, "runs", "The answer is recorded apart from the write."},
    {HABIT_KILLED_AFTER_WRITE, "stuck", "A crash just after the write leaves its key in flight."},
    {HABIT_KILLED_AFTER_WRITE, "replayed", "The answer survives a crash just after the write."},
    {HABIT_REUSE, "runs", "Another request under a used key runs."},
    {HABIT_REUSE, "replayed", "Another request under a used key gets the first one's answer."},
    {HABIT_REUSE, "refused", "Another request under a used key is refused."},
    {HABIT_REFUSAL, "stuck", "A refusal leaves its key in flight."},
    {HABIT_REFUSAL, "stored", "A refusal uses its key up."},
    {HABIT_REFUSAL, "released", "A refusal frees its key."},
    {HABIT_ERROR, "stored",
     "A 5xx is stored for good, so no retry under that key can ever succeed."},
    {HABIT_ERROR, "left-to-lease", "After some errors the key is held until its lease is out."},
    {HABIT_ERROR, "released", "An error frees its key."},
};

const char *design_store_of(const json_t *step)
{
    const char *store = member_text(step, "changes");
    return text_is(store, "*") ? "a file of its own" : store;
}

/* SQLite keeps one database in several files, whose names begin alike. */
static bool share_store(const json_t *one, const json_t *other)
{
    const char *names[] = {member_text(one, "changes"), member_text(other, "changes")};
    return text_starts(names[0], names[1]) || text_starts(names[1], names[0]);
}

/* A claim or a write is made by the last step that changes anything before its phase begins. */
struct design design_read(const json_t *learned)
{
    struct design design = {0};
    const json_t *steps = json_object_get(learned, "steps");
    const json_t *step, *changed = NULL;
    size_t index;
    json_array_foreach (steps, index, step) {
        if (member_is(step, "phase", "claimed") && !design.claim && !design.write)
            design.claim = changed;
        if (member_is(step, "phase", "written") && !design.write)
            design.write = changed;
        changed = member_text(step, "changes") ? step : changed;
    }
    design.keys = design.claim;
    json_array_foreach (steps, index, step)
        if (!design.keys && design.write && member_text(step, "changes") &&
            !share_store(step, design.write))
            design.keys = step;
    design.keys = design.keys ? design.keys : design.write;
    return design;
}

bool design_has_two_stores(const struct design *design)
{
    return design->write && !share_store(design->keys, design->write);
}

static const char *kind_of_store(const json_t *step)
{
    const char *protocol = member_text(step, "protocol");
    const char *store = member_text_or(step, "changes", "");
    bool is_sqlite = strstr(store, "-wal") || strstr(store, "-journal");
    return is_sqlite || text_is(protocol, "postgres") || text_is(protocol, "mysql") ? "sql"
                                                                                    : protocol;
}

json_t *design_words(const struct design *design, const json_t *habits)
{
    json_t *words = json_deep_copy(habits);
    words_add(words, "keys", kind_of_store(design->keys));
    words_add(words, "stores", design_has_two_stores(design) ? "two" : NULL);
    return words;
}

static void describe_stores(const json_t *learned, struct buffer *text)
{
    struct design design = design_read(learned);
    if (design.claim)
        buffer_printf(text, "A request claims its key in %s, and then writes%s%s. ",
                      design_store_of(design.claim),
                      !design.write                    ? ""
                      : design_has_two_stores(&design) ? " to "
                                                       : " to the same store",
                      design_has_two_stores(&design) ? design_store_of(design.write) : "");
    else if (design.write)
        buffer_printf(text, "A request writes to %s, with no claim to be seen before that. ",
                      design_store_of(design.write));
}

static void describe_spans(const json_t *learned, struct buffer *text)
{
    const char *lease = member_text(learned, "lease");
    const char *retention = member_text(learned, "retention");
    json_int_t kept_ms = member_integer(learned, "retention_ms");
    if (lease && text_starts(lease, "none"))
        buffer_printf(text, "There is no lease%s. ", lease + strlen("none"));
    else if (lease)
        buffer_printf(text, "The lease is %s. ", lease);
    const char *warning = kept_ms && kept_ms < SHORT_RETENTION_MS
                              ? ", which is suspiciously short: a later retry is a new write"
                              : "";
    if (retention)
        buffer_printf(text, "A key is kept for %s%s. ", retention, warning);
    else if (*warning)
        buffer_printf(text, "The target's retention is %s%s. ", duration_format(kept_ms).text,
                      warning);
}

char *design_describe(const json_t *learned, const json_t *habits)
{
    struct buffer text = {0};
    const char *told = NULL;
    describe_stores(learned, &text);
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        if (text_is(told, sentences[i].habit) ||
            !json_has_text(json_object_get(habits, sentences[i].habit), sentences[i].word))
            continue;
        told = sentences[i].habit;
        buffer_printf(&text, "%s ", sentences[i].sentence);
    }
    describe_spans(learned, &text);
    char *paragraph = text.size ? text_format("%.*s", (int)text.size - 1, text.data) : NULL;
    buffer_release(&text);
    return paragraph;
}
