/* Puts a scheduler's results together as the result of the run. */
#include "harness/scheduling/agenda.h"

#include "harness/base/json.h"
#include "harness/discovery/learned.h"
#include "harness/judge/verdict.h"

#include <stdlib.h>

/* What was learned of each of `writes` lies under its name, beside what was of `write`. */
static json_t *report_learned(const struct scheduler *scheduler)
{
    json_t *whole = json_pack("{s[]}", "notes");
    list_foreach (const struct write, write, &scheduler->writes) {
        struct promises promises = promises_read(write->settings);
        json_t *learned = learned_from_facts(&promises, &write->facts);
        char *pointer = write->name ? pointer_join("/writes", write->name) : NULL;
        if (pointer)
            json_put_at(whole, pointer, learned);
        else
            json_object_update_new(whole, learned);
        free(pointer);
    }
    return whole;
}

static bool has_checked_anything(const struct scheduler *scheduler)
{
    list_foreach (const struct entry, entry, &scheduler->entries)
        if (entry_is_control(entry) && verdict_of(entry->result) == VERDICT_PASS)
            return true;
    return false;
}

json_t *scheduler_report(const struct scheduler *scheduler)
{
    const struct target *target = scheduler->target;
    json_t *results = json_array();
    list_foreach (const struct write, write, &scheduler->writes)
        list_foreach (struct entry, entry, &write->entries)
            json_array_append(results, entry->result);
    return json_pack("{sisosOsIsfsO*soso}", "format", 1, "target", json_from_text(target->path),
                     "profile", json_object_get(target->settings, "profile"), "seed",
                     (json_int_t)scheduler->options.seed, "seconds",
                     (double)(monotonic_ms() - scheduler->started_ms) / 1000, "problem",
                     has_checked_anything(scheduler) ? NULL : scheduler->problem, "learned",
                     report_learned(scheduler), "scenarios", results);
}
