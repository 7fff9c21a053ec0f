#include "harness/drivers/mcp_session.h"

#include "harness/base/json.h"
#include "harness/drivers/mcp_headers.h"
#include "harness/drivers/mcp_rpc.h"

#include <stdlib.h>

/* Past these, a server that pages or pings without end is no longer followed. */
enum { MOST_PAGES = 100, MOST_NOTICES = 64 };

static struct exchange *post(struct mcp_session *session, struct message *message, bool is_aside)
{
    const struct destination *to = &session->to;
    message_set_header(message, "Accept", json_string("application/json, text/event-stream"));
    if (session->id)
        message_set_header(message, "Mcp-Session-Id", json_string_nocheck(session->id));
    if (session->version)
        message_set_header(message, "MCP-Protocol-Version", json_string(session->version));
    if (session->is_stateless) {
        rpc_make_stateless(&message->body);
        mcp_add_headers(message, session->tools);
    }
    if (!to->sign(to->context, message))
        return NULL;
    return http_send(to->http, to->endpoint, message,
                     (struct http_options){to->host_use, is_aside, session->bell});
}

struct exchange *mcp_session_post(struct mcp_session *session, struct message *message)
{
    return post(session, message, false);
}

/* Steals `body`. */
static struct exchange *post_aside(struct mcp_session *session, json_t *body)
{
    char *text = json_to_text(body);
    struct message message = {.method = text_copy("POST"),
                              .path = text_copy(session->path),
                              .headers = json_copy(session->caller),
                              .has_body = true};
    buffer_printf(&message.body, "%s", text);
    message_set_header(&message, "Content-Type", json_string("application/json"));
    struct exchange *exchange = post(session, &message, true);
    message_release(&message);
    free(text);
    json_decref(body);
    return exchange;
}

void mcp_session_notify(struct mcp_session *session, json_t *body)
{
    struct exchange *notice =
        session->notices.count < MOST_NOTICES ? post_aside(session, json_incref(body)) : NULL;
    if (notice)
        list_append(&session->notices, notice);
    json_decref(body);
}

/* Steals `request`. */
static void ask(struct mcp_session *session, enum session_stage stage, json_t *request)
{
    session->stage = stage;
    session->question_id = member_integer(request, "id");
    session->question = post_aside(session, request);
    if (!session->question) {
        answer_release(&session->refusal);
        session->stage = SESSION_CLOSED;
    }
}

static void list_tools(struct mcp_session *session, const json_t *cursor)
{
    ask(session, SESSION_LISTS_TOOLS,
        rpc_message(message_new_call_id(), "tools/list", json_pack("{sO*}", "cursor", cursor)));
}

bool mcp_session_is_opening(const struct mcp_session *session)
{
    return session->stage != SESSION_CLOSED && session->stage != SESSION_OPEN;
}

void mcp_session_open(struct mcp_session *session)
{
    if (mcp_session_is_opening(session))
        return;
    free(session->id);
    free(session->version);
    session->id = session->version = NULL;
    session->openings++;
    session->clock_ahead_ms = session->to.clock_ahead_ms;
    answer_release(&session->refusal);
    if (session->is_stateless)
        list_tools(session, NULL);
    else
        ask(session, SESSION_INITIALIZES, rpc_initialize(message_new_call_id()));
}

static char *copy_or_null(const char *text)
{
    return text ? text_copy(text) : NULL;
}

static void take_initialization(struct mcp_session *session, struct answer *answer)
{
    if (answer_is_ok(answer)) {
        json_t *body = answer_json(answer);
        session->id = copy_or_null(answer_header(answer, "Mcp-Session-Id"));
        session->version =
            copy_or_null(json_string_value(json_at(body, "/result/protocolVersion")));
        json_decref(body);
        ask(session, SESSION_CONFIRMS, rpc_message(0, "notifications/initialized", NULL));
        return;
    }
    session->refusal = *answer;
    *answer = (struct answer){0};
    session->stage = SESSION_CLOSED;
    session->is_stateless = !session->refusal.failure;
    if (session->is_stateless)
        ask(session, SESSION_DISCOVERS,
            rpc_message(message_new_call_id(), "server/discover", NULL));
    session->is_stateless &= session->stage != SESSION_CLOSED;
}

/* Unless the server turns out to be a newer one, the refusal of `initialize` stands. */
static void take_discovery(struct mcp_session *session, const struct answer *answer)
{
    session->is_stateless = rpc_offers_stateless(answer);
    if (session->is_stateless) {
        answer_release(&session->refusal);
        list_tools(session, NULL);
        return;
    }
    char *others = rpc_describe_other_revisions(answer);
    session->stage = SESSION_CLOSED;
    if (others) {
        answer_release(&session->refusal);
        session->refusal = (struct answer){.failure = others, .breaks_protocol = true};
    }
}

/* A caller that may not list the tools can still try one, and see what the server says to that. */
static void take_tools(struct mcp_session *session, const struct answer *answer)
{
    json_t *body = answer_is_ok(answer) ? answer_json(answer) : NULL;
    const json_t *cursor = json_at(body, "/result/nextCursor");
    if (!session->pages) {
        json_decref(session->tools);
        session->tools = json_array();
    }
    json_array_extend(session->tools, json_at(body, "/result/tools"));
    session->pages = body ? session->pages + 1 : 0;
    if (json_is_string(cursor) && session->pages < MOST_PAGES)
        list_tools(session, cursor);
    else
        session->stage = SESSION_OPEN;
    json_decref(body);
}

static void free_exchange(void *exchange)
{
    exchange_free(exchange);
}

void mcp_session_advance(struct mcp_session *session)
{
    for (size_t i = session->notices.count; i--;) {
        struct exchange *notice = session->notices.items[i];
        if (notice->done) {
            list_remove(&session->notices, notice);
            exchange_free(notice);
        }
    }
    struct exchange *question = session->question;
    if (!question || !question->done)
        return;
    session->question = NULL;
    if (session->question_id)
        rpc_read_http_answer(&question->answer, session->question_id);
    if (session->stage == SESSION_INITIALIZES)
        take_initialization(session, &question->answer);
    else if (session->stage == SESSION_DISCOVERS)
        take_discovery(session, &question->answer);
    else if (session->stage == SESSION_LISTS_TOOLS)
        take_tools(session, &question->answer);
    else
        session->stage = SESSION_OPEN;
    exchange_free(question);
}

void mcp_session_give_up(struct mcp_session *session)
{
    while (session->question) {
        exchange_finish(session->question, "no answer to the MCP handshake");
        mcp_session_advance(session);
    }
}

void mcp_session_free(void *session)
{
    struct mcp_session *freed = session;
    exchange_free(freed->question);
    list_release(&freed->notices, free_exchange);
    answer_release(&freed->refusal);
    json_decref(freed->caller);
    json_decref(freed->tools);
    free(freed->id);
    free(freed->version);
    free(freed);
}
