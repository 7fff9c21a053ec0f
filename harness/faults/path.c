#include "harness/faults/path.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/protocols/brief.h"
#include "harness/protocols/conversation.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 3, LONGEST_NAME = 40 };

static const struct {
    const char *name;
    const char *words;
} phases[PHASES] = {
    [PHASE_UNCLAIMED] = {"unclaimed", "with no claim to be seen yet"},
    [PHASE_CLAIMED] = {"claimed", "between claim and write"},
    [PHASE_WRITTEN] = {"written", "after the write"},
    [PHASE_UNKNOWN] = {"unknown", NULL},
};

const char *phase_name(enum phase phase)
{
    return phases[phase].name;
}

const char *phase_in_words(enum phase phase)
{
    return phases[phase].words;
}

void path_append(struct path *path, const struct path_step *step)
{
    path->steps = room_for_one_more(path->steps, path->count, sizeof *path->steps);
    path->steps[path->count++] = *step;
}

struct path path_copy(const struct path *path)
{
    struct path copy = {.lasting_locks = path->lasting_locks};
    path_foreach (step, path)
        path_append(&copy, step);
    return copy;
}

void path_release(struct path *path)
{
    free(path->steps);
    *path = (struct path){0};
}

const struct path_step *path_at(const struct path *path, size_t index)
{
    static const struct path_step none = {.kind = STEP_ANSWER, .phase = PHASE_UNKNOWN};
    return path && index < path->count ? &path->steps[index] : &none;
}

static const struct field step_fields[] = {
    FIELD_OF(field_word, struct path_step, object),
    FIELD_OF(field_word, struct path_step, detail),
    FIELD_OF(field_word, struct path_step, name),
    FIELD_OF(field_word, struct path_step, protocol),
    FIELD_OF(field_word, struct path_step, statement),
    FIELD_OF(field_word, struct path_step, code),
    FIELD_OF(field_word, struct path_step, stack),
    FIELD(struct path_step, foreign),
    FIELD(struct path_step, outside),
    FIELD(struct path_step, marked),
    FIELD(struct path_step, has_key),
    FIELD(struct path_step, has_marker),
    FIELD(struct path_step, is_fixed_read),
    FIELD(struct path_step, locked),
    FIELD(struct path_step, blocks),
    FIELD(struct path_step, stalls),
    FIELD(struct path_step, serves_others),
    {0},
};

static void read_path(const json_t *value, void *field)
{
    struct path *path = field;
    size_t i;
    json_t *item;
    path_release(path);
    path->lasting_locks = member_integer(value, "lasting_locks");
    json_array_foreach (json_object_get(value, "steps"), i, item) {
        struct path_step step = {.kind = step_kind_from_name(member_text(item, "kind"))};
        while (step.phase != PHASE_UNKNOWN && !member_is(item, "phase", phase_name(step.phase)))
            step.phase++;
        record_read(step_fields, item, &step);
        path_append(path, &step);
    }
}

static json_t *write_path(const void *field)
{
    const struct path *path = field;
    if (!path->count)
        return NULL;
    json_t *steps = json_array();
    path_foreach (step, path) {
        json_t *item = record_write(step_fields, step);
        json_object_update_new(item, json_pack("{ssss}", "kind", step_kind_name(step->kind),
                                               "phase", phase_name(step->phase)));
        json_array_append_new(steps, item);
    }
    return json_pack("{sosI}", "steps", steps, "lasting_locks", (json_int_t)path->lasting_locks);
}

const struct field_type field_path = {read_path, write_path};

/* A file's name can be any bytes, and must still be itself after it has travelled as JSON. */
static const char *intern_as_unicode(const char *bytes)
{
    json_t *value = json_from_text(bytes);
    const char *text = text_intern(json_string_value(value));
    json_decref(value);
    return text;
}

static const char *shorten(const char *object)
{
    const char *slash = strrchr(object, '/');
    return strlen(object) > LONGEST_NAME && slash ? slash + 1 : object;
}

static const char *name_step(const struct step *step, const char *object)
{
    const char *shown = shorten(object);
    char *name;
    if (step->kind == STEP_ANSWER)
        name = text_copy(THE_ANSWER);
    else if (step->kind == STEP_SEND && step->label[0])
        name = text_format("%s: %s", shown, step->label);
    else if (step->kind == STEP_SEND)
        name = text_format("a call to %s", shown);
    else
        name = text_format("%s %.*s%s", step_kind_name(step->kind), LONGEST_NAME, shown,
                           strlen(shown) > LONGEST_NAME ? "…" : "");
    const char *kept = intern_as_unicode(name);
    free(name);
    return kept;
}

const char *path_within(const char *file, const char *dir)
{
    if (!text_starts(file, dir))
        return file;
    return file[strlen(dir)] ? file + strlen(dir) + 1 : ".";
}

char *step_full_path(const struct path_step *step, const char *dir)
{
    return step->object[0] == '/' ? text_copy(step->object)
                                  : text_format("%s/%s", dir, step->object);
}

static void read_statement(const struct step *step, struct path_step *record)
{
    struct statement statement = {0};
    if (!step->conversation ||
        !conversation_read(step->conversation, step->payload, step->payload_size, &statement))
        return;
    char *text = text_format("%s: %s", shorten(record->object), buffer_text(&statement.text));
    record->protocol = statement.protocol;
    record->statement = intern_as_unicode(text);
    record->code = intern_as_unicode(statement.code.data);
    statement_release(&statement);
    free(text);
}

struct path_step step_record(const struct step *step, const char *dir)
{
    const char *object = path_within(step->object, dir);
    struct path_step record = {.kind = step->kind,
                               .object = intern_as_unicode(object),
                               .detail = intern_as_unicode(step->detail),
                               .name = name_step(step, object),
                               .foreign = step->foreign,
                               .outside =
                                   step_kind_is_on_file(step->kind) && object == step->object,
                               .thread = step->thread,
                               .process = step->process,
                               .phase = PHASE_UNKNOWN};
    read_statement(step, &record);
    return record;
}

const char *step_in_words(const struct path_step *step)
{
    if (!step->statement)
        return step->name;
    char *brief = statement_in_brief(step->statement);
    const char *words = step_name_in(brief, step->doer);
    free(brief);
    return words;
}

const char *step_name_in(const char *name, const char *doer)
{
    char *whole = doer ? text_format("%s, in %s", name, doer) : NULL;
    const char *kept = text_intern(whole ? whole : name);
    free(whole);
    return kept;
}

struct path_step step_record_in_job(const struct step *step, const char *dir, const char *doer)
{
    struct path_step record = step_record(step, dir);
    record.doer = text_intern(doer);
    record.name = step_name_in(record.name, doer);
    return record;
}

bool steps_are_alike(const struct path_step *one, const struct path_step *other)
{
    return one->kind == other->kind && one->detail == other->detail && one->object == other->object;
}

bool path_has_like(const struct path *path, const struct path_step *step)
{
    for (size_t i = 0; path && i < path->count; i++)
        if (steps_are_alike(&path->steps[i], step))
            return true;
    return false;
}

struct path_step *path_find_object(const struct path *path, const char *object)
{
    for (size_t i = 0; i < path->count; i++)
        if (text_is(path->steps[i].object, object))
            return &path->steps[i];
    return NULL;
}

/* `log` is a file such as "app.db-wal", beside which lie "app.db" and "app.db-shm". */
static bool shares_database(const char *log, const char *file)
{
    const char *suffix = strrchr(log, '-');
    if (!text_is(suffix, "-wal") || strncmp(file, log, (size_t)(suffix - log)) != 0)
        return false;
    const char *rest = file + (suffix - log);
    return !*rest || text_is(rest, "-wal") || text_is(rest, "-shm");
}

bool path_sees_checkpoint(const struct path *path, const struct path_step *step)
{
    if (step_kind_is_on_lock(step->kind) || path_has_like(path, step))
        return false;
    path_foreach (usual, path)
        if (usual->kind == STEP_WRITE && shares_database(usual->object, step->object))
            return true;
    return false;
}

bool step_holds_lock(const struct path *path, const struct path_step *step)
{
    return step->locks > (path ? path->lasting_locks : 0);
}

/* The length of the decimal or hexadecimal number that `text` starts with, or 0. */
static size_t number_length(const char *text)
{
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    return strcspn(text, "0123456789") < length ? length : 0;
}

/* As a log's name does when it is rotated, or a day has passed. */
static bool differ_only_in_numbers(const char *one, const char *other)
{
    while (*one && *other) {
        bool are_numbers = number_length(one) && number_length(other);
        if (!are_numbers && *one != *other)
            return false;
        one += are_numbers ? number_length(one) : 1;
        other += are_numbers ? number_length(other) : 1;
    }
    return *one == *other;
}

static bool matches(const struct path *path, size_t index, const struct path_step *step,
                    bool loosely)
{
    const struct path_step *wanted = path_at(path, index);
    /* A pool now and then tests a connection, or asks a new one about its types. */
    if (wanted->is_fixed_read && !loosely && step->statement &&
        step->statement != wanted->statement)
        return false;
    if (!wanted->object || wanted->kind != step->kind || wanted->detail != step->detail ||
        (step_kind_is_on_lock(step->kind) && wanted->locked != step_holds_lock(path, step)) ||
        (wanted->marked && !step->marked))
        return false;
    if (wanted->object == step->object)
        return true;
    return !path_find_object(path, step->object) &&
           (text_is(wanted->object, ANY_FILE) ||
            (step_kind_is_on_file(step->kind) &&
             differ_only_in_numbers(wanted->object, step->object)));
}

static bool is_locked_at(const struct path *path, size_t index)
{
    return path_at(path, index)->locked;
}

/*
 * How a store takes its locks, and which pages it writes under one, depend on what it did before.
 * That it changes something in each transaction does not.
 */
bool path_may_leave_out(const struct path *path, size_t index)
{
    if (step_kind_is_on_lock(path_at(path, index)->kind))
        return true;
    for (size_t i = index; i && is_locked_at(path, i) && is_locked_at(path, i - 1); i--)
        if (!step_kind_is_on_lock(path_at(path, i - 1)->kind))
            return true;
    return false;
}

size_t path_advance(const struct path *path, size_t passed, const struct path_step *step,
                    bool loosely)
{
    if (passed && !step_kind_is_on_lock(step->kind) && matches(path, passed - 1, step, loosely))
        return passed + matches(path, passed, step, loosely);
    bool stays_in_transaction =
        passed && is_locked_at(path, passed - 1) && step_holds_lock(path, step);
    for (size_t i = passed; i < path->count; i++) {
        if (matches(path, i, step, loosely))
            return i + 1;
        if (!loosely &&
            (!path_may_leave_out(path, i) || (stays_in_transaction && !is_locked_at(path, i))))
            break;
    }
    return passed;
}

/* The bounds of the run of like steps around `index`; `end` is just past it. */
static void find_run(const struct path *path, size_t index, size_t *start, size_t *end)
{
    const struct path_step *step = path_at(path, index);
    for (*start = index; *start && steps_are_alike(path_at(path, *start - 1), step);)
        --*start;
    for (*end = index; steps_are_alike(path_at(path, *end), step);)
        ++*end;
}

/* A store that writes many pages under one lock is tried at its first, and half-way through. */
static bool is_within_long_run(const struct path *path, size_t index)
{
    const struct path_step *step = path_at(path, index);
    size_t start, end;
    find_run(path, index, &start, &end);
    return step->kind == STEP_WRITE && step->locked && end - start > SHORT_RUN && index != start &&
           index != (start + end) / 2;
}

bool path_is_hold_point(const struct path *path, size_t index)
{
    return !is_within_long_run(path, index);
}

bool path_begins_stretch(const struct path *path, size_t index)
{
    const struct path_step *step = path_at(path, index);
    if (!index ||
        (!step_kind_is_on_lock(step->kind) && !(step->locked && is_locked_at(path, index - 1))))
        return true;
    return step->kind == STEP_LOCK && !step->locked && path_at(path, index - 1)->kind != STEP_LOCK;
}

bool path_is_kill_point(const struct path *path, size_t index)
{
    if (index == 0)
        return true;
    enum step_kind kind = path_at(path, index)->kind;
    switch (path_at(path, index - 1)->kind) {
    case STEP_LOCK:
    case STEP_UNLOCK: /* locks die with their process */
        return kind == STEP_ANSWER;
    case STEP_SYNC: /* a kill loses no cached page, but a commit in shared memory may follow */
        return kind == STEP_ANSWER || kind == STEP_UNLOCK;
    default:
        return !is_within_long_run(path, index);
    }
}

/* Most is at stake just before a sync. Under a lock, the other steps only lead up to that. */
bool path_is_power_point(const struct path *path, size_t index)
{
    const struct path_step *step = path_at(path, index);
    return step->kind == STEP_SYNC || step->kind == STEP_ANSWER ||
           (index && path_is_kill_point(path, index) && !step->locked &&
            !step_kind_is_on_lock(step->kind));
}

bool path_is_failure_point(const struct path *path, size_t index)
{
    return step_kind_errno(path_at(path, index)->kind) && !is_within_long_run(path, index);
}

bool path_is_short_point(const struct path *path, size_t index)
{
    const struct path_step *step = path_at(path, index);
    /* One piece of code writes all of a transaction's pages to a file, so the first will do. */
    for (size_t i = index; i && is_locked_at(path, i) && path_at(path, i - 1)->phase == step->phase;
         i--)
        if (steps_are_alike(path_at(path, i - 1), step))
            return false;
    return step->kind == STEP_WRITE;
}

bool path_is_loss_point(const struct path *path, size_t index)
{
    const struct path_step *step = path_at(path, index);
    return step->kind == STEP_SYNC || (step->kind == STEP_SEND && !step->foreign);
}

bool path_answers_from(const struct path *path, size_t index)
{
    for (size_t i = index; i < path->count; i++)
        if (path_at(path, i)->kind == STEP_ANSWER)
            return true;
    return false;
}

bool path_only_answers(const struct path *path, size_t index)
{
    for (size_t i = index; i < path->count; i++)
        if (path_at(path, i)->kind != STEP_ANSWER)
            return false;
    return true;
}

bool path_follows_answer(const struct path *path, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (path_at(path, i)->kind == STEP_ANSWER)
            return true;
    return false;
}
