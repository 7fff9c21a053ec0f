#include "mutants/mutant.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/diagnosis/diagnosis.h"
#include "harness/judge/verdict.h"

#include <stdlib.h>

struct mutant *mutant_new(enum mutant_kind kind, const char *id, const char *description)
{
    struct mutant *mutant = allocate(sizeof *mutant);
    *mutant = (struct mutant){
        .kind = kind,
        .id = text_copy(id),
        .description = text_copy(description),
        .killed_by = json_array(),
        .also_killed_by = json_array(),
        .survives = json_array(),
        .covered_by = json_array(),
        .results = json_object(),
        .red = json_array(),
        .detected_by = json_array(),
    };
    return mutant;
}

void mutant_free(struct mutant *mutant)
{
    list_foreach (struct edit, edit, &mutant->edits)
        edit_free(edit);
    list_release(&mutant->edits, NULL);
    list_foreach (struct edited_file, file, &mutant->files) {
        free(file->path);
        buffer_release(&file->contents);
    }
    list_release(&mutant->files, free);
    json_decref(mutant->source);
    json_decref(mutant->killed_by);
    json_decref(mutant->also_killed_by);
    json_decref(mutant->survives);
    free(mutant->cause);
    json_decref(mutant->covered_by);
    json_decref(mutant->results);
    json_decref(mutant->red);
    json_decref(mutant->detected_by);
    json_decref(mutant->log);
    free(mutant->id);
    free(mutant->description);
    free(mutant->operator_name);
    free(mutant->function);
    free(mutant->diff);
    free(mutant->consequence);
    free(mutant->set_aside);
    free(mutant->reason);
    free(mutant);
}

void mutants_release(struct list *mutants)
{
    list_foreach (struct mutant, mutant, mutants)
        mutant_free(mutant);
    list_release(mutants, NULL);
}

struct mutant *mutants_find(const struct list *mutants, const char *id)
{
    list_foreach (struct mutant, mutant, mutants)
        if (text_is(mutant->id, id))
            return mutant;
    return NULL;
}

const struct edit *mutant_first_edit(const struct mutant *mutant)
{
    return mutant->edits.items[0];
}

void mutant_settle(struct mutant *mutant, enum mutant_status status, const char *format, ...)
{
    if (mutant->status != STATUS_NONE)
        return;
    va_list arguments;
    va_start(arguments, format);
    mutant->reason = text_vformat(format, arguments);
    va_end(arguments);
    mutant->status = status;
}

json_t *mutant_causes(const struct mutant *mutant)
{
    json_auto_t *results = json_array();
    const char *id;
    json_t *result;
    json_object_foreach (mutant->results, id, result)
        if (verdict_of(result) != VERDICT_FAIL || json_has_text(mutant->red, id))
            json_array_append(results, result);
    return diagnosis_name_causes(results);
}

enum counts_as mutant_counts_as(const struct mutant *mutant)
{
    return status_meaning(mutant->status, mutant->kind).counts_as;
}

static json_t *members_of_kind(const struct mutant *mutant)
{
    if (mutant->kind == MUTANT_NAMED)
        return json_pack("{s:O, s:O, s:O, s:s*}", "killed_by", mutant->killed_by, "also_killed_by",
                         mutant->also_killed_by, "survives", mutant->survives, "cause",
                         mutant->cause);
    return json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:O, s:O, s:O*, s:b}", "operator",
                     mutant->operator_name, "function", mutant->function, "diff", mutant->diff,
                     "consequence", mutant->consequence, "set_aside", mutant->set_aside,
                     "covered_by", mutant->covered_by, "detected_by", mutant->detected_by, "log",
                     mutant->log, "stale", mutant->stale);
}

json_t *mutant_to_json(const struct mutant *mutant)
{
    json_t *edits = json_array();
    list_foreach (const struct edit, edit, &mutant->edits)
        json_array_append_new(edits, edit_to_json(edit));
    json_t *object =
        must(json_pack("{s:s, s:s, s:o, s:O, s:s*, s:s*, s:O, s:O, s:f}", "id", mutant->id,
                       "description", mutant->description, "edits", edits, "source", mutant->source,
                       "status", status_name(mutant->status), "reason", mutant->reason, "scenarios",
                       mutant->results, "red", mutant->red, "seconds", mutant->seconds));
    json_object_update_new(object, must(members_of_kind(mutant)));
    return object;
}

/* Adds the strings of the array that is the member `name`. */
static void read_ids(json_t *ids, const json_t *object, const char *name)
{
    size_t index;
    json_t *id;
    json_array_foreach (json_object_get(object, name), index, id)
        if (json_is_string(id))
            json_array_append(ids, id);
}

static void read_members_of_kind(struct mutant *mutant, const json_t *object)
{
    if (mutant->kind == MUTANT_NAMED) {
        read_ids(mutant->killed_by, object, "killed_by");
        read_ids(mutant->also_killed_by, object, "also_killed_by");
        read_ids(mutant->survives, object, "survives");
        mutant->cause =
            member_text(object, "cause") ? text_copy(member_text(object, "cause")) : NULL;
        return;
    }
    mutant->operator_name = text_copy(member_text(object, "operator"));
    mutant->function = text_copy(member_text_or(object, "function", ""));
    mutant->diff = text_copy(member_text_or(object, "diff", ""));
    if (member_text(object, "consequence"))
        mutant->consequence = text_copy(member_text(object, "consequence"));
    if (member_text(object, "set_aside"))
        mutant->set_aside = text_copy(member_text(object, "set_aside"));
    read_ids(mutant->covered_by, object, "covered_by");
    read_ids(mutant->detected_by, object, "detected_by");
    mutant->log = json_incref(json_object_get(object, "log"));
    mutant->stale = member_flag(object, "stale");
}

struct mutant *mutant_from_json(const json_t *object)
{
    enum mutant_kind kind = member_text(object, "operator") ? MUTANT_GENERATED : MUTANT_NAMED;
    enum mutant_status status = status_named(member_text(object, "status"));
    const char *id = member_text(object, "id");
    const char *description = member_text(object, "description");
    const char *reason = member_text(object, "reason");
    const json_t *edits = json_object_get(object, "edits");
    if (!id || !description || !reason || !member_text(object, "source") ||
        !json_array_size(edits) || status_meaning(status, kind).counts_as == COUNTS_NEVER)
        return NULL;
    struct mutant *mutant = mutant_new(kind, id, description);
    for (size_t i = 0; i < json_array_size(edits); i++)
        list_append(&mutant->edits, edit_from_json(json_array_get(edits, i)));
    mutant->source = json_incref(json_object_get(object, "source"));
    read_members_of_kind(mutant, object);
    mutant_settle(mutant, status, "%s", reason);
    json_object_update(mutant->results, json_object_get(object, "scenarios"));
    read_ids(mutant->red, object, "red");
    mutant->seconds = json_number_value(json_object_get(object, "seconds"));
    return mutant;
}
