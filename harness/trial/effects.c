#include "harness/trial/effects.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/input/template.h"
#include "harness/trial/editors.h"
#include "harness/trial/instances.h"
#include "harness/trial/server_errors.h"
#include "harness/trial/session.h"
#include "harness/world/call.h"
#include "harness/world/provider.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PAGES = 1000 };

static bool add_page(struct trial *trial, const json_t *effect, const struct answer *page,
                     struct buffer *data)
{
    const char *number = member_text(effect, "number");
    const char *pointer = number ? number : member_text(effect, "select");
    if (!pointer || !*pointer) {
        buffer_add(data, page->body.data, page->body.size);
        buffer_add(data, "\n", 1);
        return true;
    }
    json_t *body = answer_json(page);
    const json_t *part = json_at(body, pointer);
    char *text = part ? json_to_text(part) : NULL;
    buffer_printf(data, "%s\n", text ? text : "");
    free(text);
    json_decref(body);
    /* A list is often left out while it is empty, but a balance never is. */
    return part || (body && !number) ||
           trial_give_up(trial, CODE_EFFECTS_UNSEEN, NULL,
                         "`effects` gave \"%.120s\", with nothing at %s", buffer_text(&page->body),
                         pointer);
}

static bool read_file(struct trial *trial, const json_t *effect, struct call_context context,
                      struct buffer *data)
{
    const struct program *instance = trial_choose_instance(trial, false);
    if (!instance)
        return false;
    struct error error;
    struct answer page = {0};
    json_t *values = session_values(trial, instance, context);
    char *name = template_fill(member_text(effect, "file"), values, LANDS_PLAIN, &error);
    bool is_relative = name && name[0] != '/';
    char *path = text_format("%s%s%s", is_relative ? trial->executor->target->folder : "",
                             is_relative ? "/" : "", name ? name : "");
    bool found = name && file_read(path, ANSWER_LIMIT, &page.body, &error);
    bool read =
        found ? add_page(trial, effect, &page, data)
              : (name && errno == ENOENT) || trial_abandon(trial, CODE_EFFECTS_UNSEEN, &error);
    buffer_release(&page.body);
    free(path);
    free(name);
    json_decref(values);
    return read;
}

/* The target of `<...>; rel="next"` in a Link header, or the whole of any other header. */
static char *link_in_header(const char *header)
{
    if (!header || header[0] != '<')
        return header ? text_copy(header) : NULL;
    for (const char *link = header; link; link = strchr(link + 1, '<')) {
        const char *close = strchr(link, '>');
        const char *next = close ? strstr(close, "next") : NULL;
        if (next && next < strchrnul(close, '<'))
            return text_format("%.*s", (int)(close - link - 1), link + 1);
    }
    return NULL;
}

/* The next page's link or cursor, or NULL on the last page. The caller frees. */
static char *find_next(const json_t *next, const struct answer *page)
{
    if (!next || member_text(next, "header"))
        return next ? link_in_header(answer_header(page, member_text(next, "header"))) : NULL;
    json_t *body = answer_json(page);
    const char *pointer = member_text(next, member_text(next, "url") ? "url" : "cursor");
    const json_t *value = json_at(body, pointer);
    bool goes_on = json_string_length(value) || json_is_number(value) || json_large_number(value);
    char *text = goes_on ? json_to_text(value) : NULL;
    json_decref(body);
    return text;
}

/* A link keeps only its path and query, so that paging never leaves the server. */
static void turn_page(json_t *call, const json_t *effect, const char *found, json_t *values)
{
    const char *query = member_text(json_object_get(effect, "next"), "query");
    const char *first = member_text(effect, "path");
    char *link = query ? text_copy(found) : link_to_path(found, first);
    json_object_set_new(values, "page.next", json_string_nocheck(link ? link : ""));
    json_object_set_new(
        call, "path",
        query ? json_sprintf("%s%s%s={{page.next}}", first, strchr(first, '?') ? "&" : "?", query)
              : json_string("{{page.next}}"));
    free(link);
}

static bool take_page(struct trial *trial, const json_t *effect, const struct answer *page,
                      struct buffer *data)
{
    struct error error;
    /* A lookup by marker that finds nothing is an answer, not a failure. */
    if (page->status == 404 && template_uses(effect, "marker"))
        return true;
    if (call_succeeded(effect, page, &error))
        return add_page(trial, effect, page, data);
    if (trial->holds.count || (trial->broke_calls && !trial->is_ending))
        return false;
    trial_add_log_to_reason(trial, trial->asked, page, &error);
    return trial_give_up(trial, CODE_EFFECTS_UNSEEN, NULL, "`effects` failed: %s", error.text);
}

static bool read_pages(struct trial *trial, json_t *call, const json_t *effect,
                       struct call_context context, struct buffer *data)
{
    for (int pages = 0; pages < MOST_PAGES && data->size <= ANSWER_LIMIT; pages++) {
        struct exchange *exchange = session_ask(trial, call, context);
        bool taken = exchange && take_page(trial, effect, &exchange->answer, data);
        char *next = taken ? find_next(json_object_get(effect, "next"), &exchange->answer) : NULL;
        exchange_free(exchange);
        if (!next)
            return taken;
        turn_page(call, effect, next, trial->values);
        free(next);
    }
    return trial_give_up(trial, CODE_EFFECTS_UNSEEN, NULL,
                         "`effects` went on past %d pages or %d MiB", MOST_PAGES,
                         ANSWER_LIMIT >> 20);
}

bool effects_fetch(struct trial *trial, const json_t *effect, struct call_context context,
                   struct buffer *data)
{
    if (member_is(effect, "party", "editors"))
        editors_list_applied(trial, data);
    else if (member_is(effect, "party", "provider"))
        buffer_printf(data, "%zu", provider_count_applied(trial->executor->world->provider));
    if (member_text(effect, "party"))
        return true;
    if (member_text(effect, "file"))
        return read_file(trial, effect, context, data);
    json_t *call = json_copy((json_t *)effect);
    bool read = read_pages(trial, call, effect, context, data);
    json_decref(call);
    return read;
}
