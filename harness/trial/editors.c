#include "harness/trial/editors.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/drivers/event_stream.h"

#include "harness/trial/instances.h"
#include "harness/trial/jumps.h"
#include "harness/trial/send.h"
#include "harness/trial/session.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"

#include <stdlib.h>

struct editor {
    const char *name;
    struct program *instance;
    struct exchange *stream;
    size_t offset;
    bool is_silent;
    json_t *values;  /* what its greeting gave, and the latest patch's {{patch.NAME}} */
    json_t *applied; /* by id */
    struct list acks;
};

static const json_t *party_of(const json_t *settings)
{
    return json_at(settings, "/editors/party");
}

static struct exchange *start(struct trial *trial, const struct editor *editor, const char *call)
{
    struct error error;
    json_t *values =
        session_values(trial, editor->instance, (struct call_context){1, editor->values});
    struct exchange *exchange =
        call_start(trial->executor->world, editor->instance,
                   json_object_get(party_of(trial->executor->settings), call), values, &error);
    json_decref(values);
    if (!exchange)
        trial_abandon(trial, CODE_CALL_FAILED, &error);
    return exchange;
}

static void acknowledge(struct trial *trial, struct editor *editor)
{
    struct exchange *ack = start(trial, editor, "ack");
    if (ack)
        list_append(&editor->acks, ack);
}

static void capture(json_t *pointers, const char *prefix, const json_t *message, json_t *values)
{
    const char *name;
    json_t *pointer;
    json_object_foreach (pointers, name, pointer) {
        json_t *value = json_at(message, json_string_value(pointer));
        if (value)
            json_object_update_new(values, json_pack("{s+O}", prefix, name, value));
    }
}

static void take_message(struct trial *trial, struct editor *editor, json_t *message)
{
    const json_t *party = party_of(trial->executor->settings);
    const json_t *id = json_at(message, json_string_value(json_at(party, "/patch/id")));
    if (!id) {
        capture(json_at(party, "/connect/capture"), "", message, editor->values);
        return;
    }
    char *text = json_to_text(id);
    bool is_repeat = json_object_get(editor->applied, text);
    json_object_set(editor->applied, text, message);
    history_tell(&trial->history, editor->name, "is sent patch %.8s…%s, and %s", text,
                 is_repeat ? " again" : "", editor->is_silent ? "keeps silent" : "acknowledges it");
    free(text);
    capture(json_object_get(party, "patch"), "patch.", message, editor->values);
    if (!editor->is_silent && !editor->stream->done)
        acknowledge(trial, editor);
}

void editors_serve(struct trial *trial)
{
    struct buffer data = {0};
    list_foreach (struct editor, editor, &trial->editors) {
        while (event_stream_next(&editor->stream->answer.body, &editor->offset, &data)) {
            json_t *message = json_load_exact(buffer_text(&data), data.size);
            take_message(trial, editor, message);
            json_decref(message);
        }
    }
    buffer_release(&data);
}

void editors_list_applied(struct trial *trial, struct buffer *data)
{
    editors_serve(trial);
    list_foreach (struct editor, editor, &trial->editors) {
        char *text = json_to_text(editor->applied);
        buffer_printf(data, "%s\n", text);
        free(text);
    }
}

static bool has_news(void *stream)
{
    return exchange_is_done(stream) || ((const struct exchange *)stream)->answer.body.size;
}

bool editor_connect(struct trial *trial, const char *name, bool is_silent)
{
    struct editor wanted = {name, trial_choose_instance(trial, false), .is_silent = is_silent};
    wanted.stream =
        wanted.instance && session_refresh(trial) ? start(trial, &wanted, "connect") : NULL;
    if (!wanted.stream)
        return false;
    struct editor *editor = allocate(sizeof *editor);
    *editor = wanted;
    editor->values = json_object();
    editor->applied = json_object();
    list_append(&trial->editors, editor);
    trial->last_instance = editor->instance;
    history_tell(&trial->history, name, "an editor connects");
    history_note(&trial->history, (struct incident){.kind = INCIDENT_EDITOR});
    /* A server that sends no greeting has taken the editor in once it has gone back to sleep. */
    trial_wait(trial, has_news, editor->stream, true);
    trial_settle(trial);
    if (!editor->stream->done)
        return true;
    char *seen = answer_describe(&editor->stream->answer);
    trial_give_up(trial, CODE_CALL_FAILED, NULL, "`editors.connect` did not stay open: %s", seen);
    free(seen);
    return false;
}

static struct editor *find_editor(const struct trial *trial, const char *name)
{
    list_foreach (struct editor, editor, &trial->editors)
        if (text_is(editor->name, name))
            return editor;
    return NULL;
}

static struct editor *connected(struct trial *trial, const char *name)
{
    struct editor *editor = find_editor(trial, name);
    if (editor && !editor->stream->done)
        return editor;
    trial_give_up(trial, CODE_NOT_REACHED, NULL, "editor %s is not connected", name);
    return NULL;
}

bool editor_end_silence(struct trial *trial, const char *name)
{
    struct editor *editor = connected(trial, name);
    if (!editor)
        return false;
    editor->is_silent = false;
    trial_let_finish(trial);
    return true;
}

bool editor_acknowledge_late(struct trial *trial, const char *name)
{
    struct editor *editor = connected(trial, name);
    if (!editor)
        return false;
    history_tell(&trial->history, name, "acknowledges, too late");
    acknowledge(trial, editor);
    if (editor->acks.count)
        trial_wait(trial, exchange_is_done, list_last(&editor->acks), false);
    editor->is_silent = false;
    trial_let_finish(trial);
    return true;
}

bool editor_disconnect(struct trial *trial, const char *name)
{
    struct editor *editor = connected(trial, name);
    if (!editor)
        return false;
    history_tell(&trial->history, name, "disconnects");
    history_note(&trial->history, (struct incident){.kind = INCIDENT_EDITOR_LEAVES});
    exchange_finish(editor->stream, NULL);
    trial_let_finish(trial);
    return true;
}

static bool any_patch_came(const struct trial *trial)
{
    list_foreach (struct editor, editor, &trial->editors)
        if (json_object_size(editor->applied))
            return true;
    return false;
}

static bool has_patch_or_answer(void *trial)
{
    return any_patch_came(trial) || trial_is_answered(trial);
}

bool editors_time_out(struct trial *trial, struct attempt *attempt)
{
    int64_t ms = member_integer(party_of(trial->executor->settings), "ack_timeout");
    /* Without ptrace, a server that is only slow looks like one that waits. */
    if (!trial->executor->facts.supervised)
        trial_wait_in_full(trial, has_patch_or_answer, trial);
    trial_settle(trial);
    if (!attempt || !any_patch_came(trial))
        return trial_give_up(trial, CODE_NOT_REACHED, NULL,
                             "the write sent no patch to the editor; is `editors.patch.id` right?");
    if (!attempt->answered && trial->executor->world->clock == CLOCK_BY_FAKETIME)
        return trial_give_up(trial, CODE_NO_PTRACE, NULL,
                             "without ptrace a jump cannot end a wait that is under way");
    trial->landings++;
    bool waits_by_itself = attempt->answered || trial->executor->world->clock == CLOCK_IS_REAL;
    return (waits_by_itself || trial_jump(trial, ms + ms / 10, "no acknowledgement has come")) &&
           trial_await(trial, attempt, false) && tally_count(trial);
}

bool editors_say_unknown(const json_t *settings, const struct answer *answer)
{
    const json_t *unknown = json_object_get(party_of(settings), "unknown");
    const char *pattern = member_text(unknown, "matches");
    json_t *body = answer_json(answer);
    bool says = answer->status == member_integer(unknown, "status") &&
                (!pattern || answer_matches(answer, pattern));
    size_t i;
    json_t *pointer;
    json_array_foreach (json_object_get(unknown, "carries"), i, pointer)
        says = says && json_at(body, json_string_value(pointer));
    json_decref(body);
    return says;
}

void editors_release(struct trial *trial)
{
    list_foreach (struct editor, editor, &trial->editors) {
        list_foreach (struct exchange, ack, &editor->acks)
            exchange_free(ack);
        list_release(&editor->acks, NULL);
        exchange_free(editor->stream);
        json_decref(editor->values);
        json_decref(editor->applied);
    }
    /* The next trial's writes must not go to an editor that has left. */
    if (trial->editors.count)
        world_settle(trial->executor->world);
    list_release(&trial->editors, free);
}
