#include "harness/editor/play.h"

#include "harness/base/duration.h"
#include "harness/base/memory.h"
#include "harness/editor/action.h"
#include "harness/editor/effects.h"
#include "harness/editor/wire.h"
#include "harness/mock/canned.h"
#include "harness/subject/client_process.h"

#include <stdlib.h>

enum {
    ANSWER_WITHIN_MS = 60000, /* on the editor's clock */
    SAVE_WITHIN_MS = 2000,
    IDLE_MS = 300,             /* of real time, in which every process sleeps */
    FIRST_NUMBER = 1000000000, /* so long that no other number in a request holds one by chance */
};

struct patch {
    const char *batch; /* the name that its step gave it */
    struct patch_content content;
    bool was_sent;
    bool is_acknowledged; /* since it was last sent */
};

struct session {
    struct client_process process;
    struct rng *rng;
    const struct editor_settings *editor;
    struct editor_action action; /* the one being played */
    struct list patches;
    struct patch *awaited;
    struct mock_request *stream;
    struct mock_request *last_ack;
    struct buffer edited;
    bool has_shown_effect;
};

static void take_ack(struct session *session, struct patch *patch, struct mock_request *request)
{
    patch->is_acknowledged = true;
    session->last_ack = request;
    switch (session->action.ack) {
    case ACK_ACCEPTED:
        canned_serve(session->editor->ack.accepted, request);
        break;
    case ACK_LATE:
        canned_serve(session->editor->ack.late, request);
        break;
    case ACK_LOST:
        mock_drop(request);
        break;
    case ACK_SILENCE:
        break;
    }
}

static void take_request(void *context, struct mock_request *request)
{
    struct session *session = context;
    if (wire_accept(session->editor, request)) {
        session->stream = request;
        return;
    }
    list_foreach (struct patch, patch, &session->patches)
        if (wire_is_ack(session->editor, request, &patch->content))
            take_ack(session, patch, request);
    if (session->last_ack != request)
        mock_answer(request, 200, NULL, "{}");
}

static bool is_connected(const struct session *session)
{
    return session->stream && mock_is_awaited(session->stream);
}

static bool has_connected_or_ended(void *context)
{
    const struct session *session = context;
    return is_connected(session) || client_process_has_ended(&session->process);
}

static bool has_acknowledged_or_ended(void *context)
{
    const struct session *session = context;
    return session->awaited->is_acknowledged || client_process_has_ended(&session->process);
}

static bool has_given_up(void *context)
{
    return !mock_is_awaited(((const struct session *)context)->last_ack);
}

static enum waited await(struct session *session, bool (*is_done)(void *), int64_t idle_ms)
{
    struct wait wait = {is_done, session, session->process.world->timeout_ms, idle_ms, 0};
    return client_process_hurry(&session->process, wait, ANSWER_WITHIN_MS);
}

static bool await_stream(struct session *session)
{
    const struct editor_route *route = &session->editor->connect;
    await(session, has_connected_or_ended, 0);
    return is_connected(session) ||
           client_process_doubt(&session->process, "the editor %s %s %s within %s (`timeout`)",
                                session->stream ? "hung up, and sent no new" : "sent no",
                                route->method, route->path,
                                duration_format(session->process.world->timeout_ms).text);
}

/* Silence about a new patch may only mean that the target describes the wrong messages. */
static bool await_ack(struct session *session, bool is_repeat)
{
    struct journal *journal = session->process.journal;
    enum waited waited = await(session, has_acknowledged_or_ended, is_repeat ? IDLE_MS : 0);
    if (session->awaited->is_acknowledged)
        return true;
    if (!is_repeat || waited == WAIT_STOPPED)
        return client_process_doubt(
            &session->process,
            "the editor did not acknowledge a new patch; check `patch` and `ack`");
    journal_set(journal, "answer", "no ack");
    return journal_find(journal, "recovers",
                        "a repeat was not acknowledged, so its outcome stays unknown");
}

static bool deliver(struct session *session, struct patch *patch)
{
    struct error error;
    bool is_repeat = patch->was_sent;
    if (!await_stream(session))
        return false;
    session->awaited = patch;
    patch->was_sent = true;
    patch->is_acknowledged = false;
    for (int copy = 0; copy <= session->action.twice; copy++)
        if (!wire_send_patch(session->editor, session->stream, &patch->content, &error))
            return journal_remark(session->process.journal, CODE_CALL_FAILED, "%s", error.text);
    if (!await_ack(session, is_repeat))
        return false;
    if (session->action.ack == ACK_SILENCE) {
        await(session, has_given_up, 1);
        canned_serve(session->editor->ack.late, session->last_ack);
    }
    return true;
}

/* How many more times the patch's text is there than patches with that text were sent. */
static int surplus_of(const struct session *session, const struct patch *patch, int *count)
{
    const char *marker = json_string_value(patch->content.marker);
    int surplus = *count =
        editor_effects_count(&session->editor->effects, &session->edited, marker);
    list_foreach (struct patch, other, &session->patches)
        surplus -= json_equal(other->content.marker, patch->content.marker);
    return surplus;
}

/* The first patch that was not applied once, or else the last. Gives its surplus, and its count. */
static int first_surplus(const struct session *session, int *count)
{
    int surplus = 0;
    list_foreach (struct patch, patch, &session->patches)
        if (!surplus)
            surplus = surplus_of(session, patch, count);
    return surplus;
}

static bool read_edited(struct session *session)
{
    struct error error;
    struct world *world = session->process.world;
    loop_settle(world->loop);
    return editor_effects_read(world, &session->editor->effects, &session->edited, &error) ||
           journal_remark(session->process.journal, CODE_EFFECTS_UNSEEN, "`effects` failed: %s",
                          error.text);
}

/* An editor may save a moment after it acknowledges. */
static void let_it_save(struct session *session)
{
    struct client_process *process = &session->process;
    int64_t limit_ms =
        client_process_can_hurry(process) ? process->world->timeout_ms : SAVE_WITHIN_MS;
    client_process_hurry(process, (struct wait){.limit_ms = limit_ms, .patience_ms = 1},
                         SAVE_WITHIN_MS);
}

/* A second effect can come as late as the first, so the last step always waits for one. */
static bool judge_effects(struct session *session, bool is_last)
{
    struct journal *journal = session->process.journal;
    int count = 0;
    if (!read_edited(session))
        return false;
    if (is_last || first_surplus(session, &count) < 0) {
        let_it_save(session);
        if (!read_edited(session))
            return false;
    }
    int surplus = first_surplus(session, &count);
    session->has_shown_effect |= count > 0;
    journal_set(journal, "effects", "%d", count);
    if (!surplus)
        return true;
    if (!session->has_shown_effect)
        return journal_remark(journal, CODE_EFFECTS_UNSEEN,
                              "`effects` does not show a patch that was acknowledged");
    journal_set(journal, "note", surplus > 0 ? "applied again" : "not applied");
    return surplus > 0
               ? journal_find(journal, "at-most-once", "one patch id, %d effects", surplus + 1)
               : journal_find(journal, "success-applied", "a patch was acknowledged, not applied");
}

static const struct patch *first_of(const struct session *session, const char *batch)
{
    list_foreach (struct patch, patch, &session->patches)
        if (text_is(patch->batch, batch))
            return patch;
    return NULL;
}

static void add_batch(struct session *session, const struct editor_action *action)
{
    const struct patch *model = first_of(session, action->like);
    int64_t size = action->fills_memory ? session->editor->remembers : action->patches;
    for (int64_t i = 0; i < (size ? size : 1); i++) {
        struct patch *patch = allocate(sizeof *patch);
        patch->batch = action->batch;
        patch->content.id = session->editor->has_integer_ids
                                ? json_integer(FIRST_NUMBER + (json_int_t)session->patches.count)
                                : rng_uuid(session->rng);
        patch->content.marker = model ? json_incref(model->content.marker) : rng_uuid(session->rng);
        list_append(&session->patches, patch);
    }
}

static void add_line(const struct session *session, const char *batch, bool is_repeat)
{
    int size = 0;
    list_foreach (struct patch, patch, &session->patches)
        size += text_is(patch->batch, batch);
    const char *ack = ack_reply_name(session->action.ack);
    journal_add(session->process.journal, batch, "%d %s%s%s%s", size,
                size > 1 ? "patches" : "patch", is_repeat ? " again" : "",
                session->action.like ? ", the same text under a new id" : "",
                session->action.twice ? ", twice at once" : "");
    journal_set(session->process.journal, "answer", "ack%s%s", ack ? ": " : "", ack ? ack : "");
}

static bool play_action(struct session *session, bool is_last)
{
    const char *batch = session->action.batch;
    bool is_repeat = first_of(session, batch);
    if (session->action.ack == ACK_SILENCE && !client_process_can_hurry(&session->process))
        return journal_remark(session->process.journal, CODE_NO_PTRACE,
                              "without ptrace the editor's time-out cannot be skipped");
    if (!is_repeat)
        add_batch(session, &session->action);
    add_line(session, batch, is_repeat);
    list_foreach (struct patch, patch, &session->patches)
        if (text_is(patch->batch, batch) && !deliver(session, patch))
            return false;
    return judge_effects(session, is_last);
}

static void free_patch(void *item)
{
    struct patch *patch = item;
    json_decref(patch->content.id);
    json_decref(patch->content.marker);
    free(patch);
}

void editor_play(struct subject *subject, const json_t *block, struct journal *journal)
{
    struct editor_settings editor = editor_settings_read(subject_block(subject->world));
    struct session session = {.process = {subject->world, journal, take_request, &session},
                              .rng = subject->rng,
                              .editor = &editor};
    const json_t *lines = json_object_get(block, "steps");
    size_t count = json_array_size(lines);
    bool goes_on = client_process_start(&session.process, "run", NULL);
    for (size_t i = 0; goes_on && i < count; i++) {
        session.action = editor_action_read(json_array_get(lines, i));
        goes_on = play_action(&session, i + 1 == count);
    }
    client_process_stop(&session.process);
    list_release(&session.patches, free_patch);
    buffer_release(&session.edited);
}
