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
    const char *batch; /* the name that its action gave it */
    struct patch_content content;
    bool was_sent;
    bool is_acknowledged; /* since it was last sent */
};

struct play {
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

static void take_ack(struct play *play, struct patch *patch, struct mock_request *request)
{
    patch->is_acknowledged = true;
    play->last_ack = request;
    switch (play->action.ack) {
    case ACK_ACCEPTED:
        canned_serve(play->editor->ack.accepted, request);
        break;
    case ACK_LATE:
        canned_serve(play->editor->ack.late, request);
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
    struct play *play = context;
    if (wire_accept(play->editor, request)) {
        play->stream = request;
        return;
    }
    list_foreach (struct patch, patch, &play->patches)
        if (wire_is_ack(play->editor, request, &patch->content))
            take_ack(play, patch, request);
    if (play->last_ack != request)
        mock_answer(request, 200, NULL, "{}");
}

static bool is_connected(const struct play *play)
{
    return play->stream && mock_is_awaited(play->stream);
}

static bool has_connected_or_ended(void *context)
{
    const struct play *play = context;
    return is_connected(play) || client_process_has_ended(&play->process);
}

static bool has_acknowledged_or_ended(void *context)
{
    const struct play *play = context;
    return play->awaited->is_acknowledged || client_process_has_ended(&play->process);
}

static bool has_given_up(void *context)
{
    return !mock_is_awaited(((const struct play *)context)->last_ack);
}

static enum waited wait_until(struct play *play, bool (*is_done)(void *), int64_t idle_ms)
{
    struct wait wait = {is_done, play, play->process.world->timeout_ms, idle_ms, 0};
    return client_process_wait(&play->process, wait, ANSWER_WITHIN_MS);
}

static bool await_stream(struct play *play)
{
    const struct editor_route *route = &play->editor->connect;
    wait_until(play, has_connected_or_ended, 0);
    return is_connected(play) ||
           client_process_doubt(&play->process, "the editor %s %s %s within %s (`timeout`)",
                                play->stream ? "hung up, and sent no new" : "sent no",
                                route->method, route->path,
                                duration_format(play->process.world->timeout_ms).text);
}

/*
 * A missing ack is a finding only for a repeat. For a new patch, the target may simply describe the
 * wrong messages.
 */
static bool await_ack(struct play *play, bool is_repeat)
{
    struct journal *journal = play->process.journal;
    enum waited waited = wait_until(play, has_acknowledged_or_ended, is_repeat ? IDLE_MS : 0);
    if (play->awaited->is_acknowledged)
        return true;
    if (!is_repeat || waited == WAIT_STOPPED)
        return client_process_doubt(
            &play->process, "the editor did not acknowledge a new patch; check `patch` and `ack`");
    journal_set(journal, COLUMN_ANSWER, "no ack");
    return journal_find(journal, RULE_RECOVERS, SYMPTOM_UNACKNOWLEDGED,
                        "a repeat was not acknowledged, so its outcome stays unknown");
}

static bool deliver(struct play *play, struct patch *patch)
{
    struct error error;
    bool is_repeat = patch->was_sent;
    if (!await_stream(play))
        return false;
    play->awaited = patch;
    patch->was_sent = true;
    patch->is_acknowledged = false;
    for (int copy = 0; copy <= play->action.twice; copy++)
        if (!wire_send_patch(play->editor, play->stream, &patch->content, &error))
            return journal_remark(play->process.journal, CODE_CALL_FAILED, "%s", error.text);
    if (!await_ack(play, is_repeat))
        return false;
    if (play->action.ack == ACK_SILENCE) {
        wait_until(play, has_given_up, 1);
        canned_serve(play->editor->ack.late, play->last_ack);
    }
    return true;
}

/* How often the patch's text was applied (`count`), minus the number of patches with that text. */
static int surplus_of(const struct play *play, const struct patch *patch, int *count)
{
    const char *marker = json_string_value(patch->content.marker);
    int surplus = *count = editor_effects_count(&play->editor->effects, &play->edited, marker);
    list_foreach (struct patch, other, &play->patches)
        surplus -= json_equal(other->content.marker, patch->content.marker);
    return surplus;
}

/* The surplus and count of the first patch not applied exactly once, or else of the last patch. */
static int first_surplus(const struct play *play, int *count)
{
    int surplus = 0;
    list_foreach (struct patch, patch, &play->patches)
        if (!surplus)
            surplus = surplus_of(play, patch, count);
    return surplus;
}

static bool read_edited(struct play *play)
{
    struct error error;
    struct world *world = play->process.world;
    loop_settle(world->loop);
    return editor_effects_read(world, &play->editor->effects, &play->edited, &error) ||
           journal_remark(play->process.journal, CODE_EFFECTS_UNSEEN, "`effects` failed: %s",
                          error.text);
}

/* An editor may save a moment after it acknowledges. */
static void wait_for_save(struct play *play)
{
    struct client_process *process = &play->process;
    int64_t limit_ms =
        client_process_can_skip_sleep(process) ? process->world->timeout_ms : SAVE_WITHIN_MS;
    client_process_wait(process, (struct wait){.limit_ms = limit_ms, .patience_ms = 1},
                        SAVE_WITHIN_MS);
}

/* A duplicate effect may be saved late too, so the last action always waits for a save. */
static bool judge_effects(struct play *play, bool is_last)
{
    struct journal *journal = play->process.journal;
    int count = 0;
    if (!read_edited(play))
        return false;
    if (is_last || first_surplus(play, &count) < 0) {
        wait_for_save(play);
        if (!read_edited(play))
            return false;
    }
    int surplus = first_surplus(play, &count);
    play->has_shown_effect |= count > 0;
    journal_set(journal, COLUMN_EFFECTS, "%d", count);
    if (!surplus)
        return true;
    if (!play->has_shown_effect)
        return journal_remark(journal, CODE_EFFECTS_UNSEEN,
                              "`effects` does not show a patch that was acknowledged");
    journal_set(journal, COLUMN_NOTE, surplus > 0 ? "applied again" : "not applied");
    return surplus > 0 ? journal_find(journal, RULE_AT_MOST_ONCE, SYMPTOM_APPLIED_TWICE,
                                      "one patch id, %d effects", surplus + 1)
                       : journal_find(journal, RULE_SUCCESS_APPLIED, SYMPTOM_NEVER_APPLIED,
                                      "a patch was acknowledged, not applied");
}

static const struct patch *first_in_batch(const struct play *play, const char *batch)
{
    list_foreach (struct patch, patch, &play->patches)
        if (text_is(patch->batch, batch))
            return patch;
    return NULL;
}

static void add_batch(struct play *play, const struct editor_action *action)
{
    const struct patch *original = first_in_batch(play, action->like);
    int64_t size = action->fills_memory ? play->editor->remembers : action->patches;
    for (int64_t i = 0; i < (size ? size : 1); i++) {
        struct patch *patch = allocate(sizeof *patch);
        patch->batch = action->batch;
        patch->content.id = play->editor->has_integer_ids
                                ? json_integer(FIRST_NUMBER + (json_int_t)play->patches.count)
                                : rng_uuid(play->rng);
        patch->content.marker =
            original ? json_incref(original->content.marker) : rng_uuid(play->rng);
        list_append(&play->patches, patch);
    }
}

static void add_to_timeline(const struct play *play, const char *batch, bool is_repeat)
{
    int size = 0;
    list_foreach (struct patch, patch, &play->patches)
        size += text_is(patch->batch, batch);
    const char *ack = ack_reply_name(play->action.ack);
    journal_add(play->process.journal, batch, "%d %s%s%s%s", size, size > 1 ? "patches" : "patch",
                is_repeat ? " again" : "",
                play->action.like ? ", the same text under a new id" : "",
                play->action.twice ? ", twice at once" : "");
    journal_set(play->process.journal, COLUMN_ANSWER, "ack%s%s", ack ? ": " : "", ack ? ack : "");
}

static void note_circumstances(const struct play *play)
{
    json_t *circumstances = play->process.journal->circumstances;
    evidence_add(circumstances, FACET_BY, "editor");
    evidence_add(circumstances, FACET_AFTER, play->action.fills_memory ? "crowd" : NULL);
    evidence_add(circumstances, FACET_AFTER, play->action.ack == ACK_ACCEPTED ? NULL : "ack-lost");
}

static bool play_action(struct play *play, bool is_last)
{
    const char *batch = play->action.batch;
    bool is_repeat = first_in_batch(play, batch);
    if (play->action.ack == ACK_SILENCE && !client_process_can_skip_sleep(&play->process))
        return journal_remark(play->process.journal, CODE_NO_PTRACE,
                              "without ptrace the editor's time-out cannot be skipped");
    if (!is_repeat)
        add_batch(play, &play->action);
    add_to_timeline(play, batch, is_repeat);
    note_circumstances(play);
    list_foreach (struct patch, patch, &play->patches)
        if (text_is(patch->batch, batch) && !deliver(play, patch))
            return false;
    return judge_effects(play, is_last);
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
    struct play play = {.process = {subject->world, journal, take_request, &play},
                        .rng = subject->rng,
                        .editor = &editor};
    const json_t *lines = json_object_get(block, "steps");
    size_t count = json_array_size(lines);
    bool goes_on = client_process_start(&play.process, "run", NULL);
    for (size_t i = 0; goes_on && i < count; i++) {
        play.action = editor_action_read(json_array_get(lines, i));
        goes_on = play_action(&play, i + 1 == count);
    }
    client_process_stop(&play.process);
    list_release(&play.patches, free_patch);
    buffer_release(&play.edited);
}
