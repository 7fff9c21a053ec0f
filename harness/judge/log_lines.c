#include "harness/judge/log_lines.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/process/secrets.h"

#include <stdlib.h>
#include <string.h>

/* A passage of the transcript, made fit to be read. */
struct quotation {
    struct lanes lanes;
    size_t page;
    struct buffer text;
    struct list lines; /* pointers into `text` */
    size_t lines_lost;
};

/*
 * The passage's whole lines, masked. An unfinished line may end in half of a secret. Colours are
 * taken out first, since one may stand between a secret and its name.
 */
static struct buffer clean(const struct passage *passage)
{
    struct buffer text = {0};
    const char *start = buffer_text(&passage->text);
    const char *end = memrchr(start, '\n', passage->text.size);
    for (const char *at = start; end && at < end; at++) {
        size_t colour = text_starts(at, "\033[") ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (colour && at[colour] == 'm')
            at += colour;
        else if (*at != '\r' || at[1] != '\n')
            buffer_add(&text, *at && *at != '\t' ? at : " ", 1);
    }
    secrets_mask(&text);
    return text;
}

/* Whether it is an access log's line on our own reading of an effect, which follows each answer. */
static bool tells_of_counting(const char *line, const json_t *settings)
{
    const char *name;
    json_t *effect;
    const char *method = strstr(line, "GET ");
    const char *asked =
        method ? method + strlen("GET") + strspn(method + strlen("GET"), " \"") : "";
    json_object_foreach (json_object_get(settings, "effects"), name, effect) {
        const char *path = member_text(effect, "path");
        size_t length = path ? strcspn(path, "?{") : 0;
        if (length && strncmp(asked, path, length) == 0 &&
            (path[length] == '{' || strchr(" \"?", asked[length])))
            return true;
    }
    return false;
}

static void quotation_free(void *item)
{
    struct quotation *quotation = item;
    list_release(&quotation->lines, NULL);
    buffer_release(&quotation->text);
    free(quotation);
}

/* NULL if the passage has nothing for the timeline. */
static struct quotation *quote(const struct history *history, const struct passage *passage,
                               const json_t *settings)
{
    struct lanes lanes = {.instances = history_instance_bit(history, passage->speaker.process),
                          .worker = passage->speaker.worker};
    if (!passage->page || (!lanes.instances && !lanes.worker))
        return NULL;
    struct quotation *quotation = allocate(sizeof *quotation);
    *quotation = (struct quotation){lanes, passage->page, clean(passage), {0}, passage->lines_lost};
    for (char *rest = quotation->text.data; rest;) {
        char *line = strsep(&rest, "\n");
        if (line[strspn(line, " ")] && !tells_of_counting(line, settings))
            list_append(&quotation->lines, line);
    }
    if (quotation->lines.count)
        return quotation;
    quotation_free(quotation);
    return NULL;
}

/* How many lines each may have, so that together they stay within the limit if that can be. */
static size_t fair_share(const struct list *quotations)
{
    size_t share = LOG_LINES_IN_A_ROW;
    for (; share > 1; share--) {
        size_t total = 0;
        list_foreach (const struct quotation, quotation, quotations)
            total += quotation->lines.count < share ? quotation->lines.count : share;
        if (total <= LOG_LINES_IN_ALL)
            break;
    }
    return share;
}

static char *shorten(const char *line)
{
    size_t length = strlen(line);
    if (length <= LOG_LINE_BYTES)
        return text_copy(line);
    return text_format("%.*s…", (int)text_whole_characters(line, LOG_LINE_BYTES), line);
}

/*
 * Of too many lines, the indented ones go first: they are the frames of a stack trace. Then the
 * middle goes, since an error is named before its trace in some languages and after it in others.
 */
static void add_lines(struct timeline *timeline, const struct quotation *quotation, size_t share)
{
    size_t flush = 0;
    list_foreach (const char, line, &quotation->lines)
        flush += *line != ' ';
    bool drops_indented = quotation->lines.count > share && flush;
    size_t candidates = drops_indented ? flush : quotation->lines.count;
    size_t met = 0;
    size_t left_out = quotation->lines_lost;
    struct log_line *last = NULL;
    list_foreach (const char, line, &quotation->lines) {
        bool is_candidate = !drops_indented || *line != ' ';
        met += is_candidate;
        if (is_candidate && (met <= share / 2 || candidates - met < share - share / 2))
            last =
                timeline_add_log_line(timeline, quotation->page, quotation->lanes, shorten(line));
        else
            left_out++;
    }
    if (last)
        last->left_out = left_out;
}

void log_lines_choose(struct history *history, const json_t *settings)
{
    if (!history->transcript)
        return;
    /* A token that one line names may stand bare in an earlier one. */
    list_foreach (const struct passage, passage, &history->transcript->passages)
        secrets_notice_text(&passage->text);
    struct list quotations = {0};
    list_foreach (const struct passage, passage, &history->transcript->passages) {
        struct quotation *quotation = quote(history, passage, settings);
        if (quotation)
            list_append(&quotations, quotation);
    }
    /* With more passages than lines, the latest are shown: a trial ends soon after its finding. */
    size_t share = fair_share(&quotations);
    list_foreach (const struct quotation, quotation, &quotations)
        if (quotations.count - quotation_at <= LOG_LINES_IN_ALL)
            add_lines(&history->timeline, quotation, share);
    list_release(&quotations, quotation_free);
}
