#include "harness/scheduling/job.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

const char *trouble_name(enum trouble trouble)
{
    static const char *const names[] = {
        [TROUBLE_HANG] = "hang", [TROUBLE_DOWN] = "down", [TROUBLE_ANSWER] = "answer"};
    return names[trouble];
}

static void read_trouble(const json_t *value, void *field)
{
    for (enum trouble trouble = TROUBLE_HANG; trouble <= TROUBLE_ANSWER; trouble++)
        if (text_is(json_string_value(value), trouble_name(trouble)))
            *(enum trouble *)field = trouble;
}

static json_t *write_trouble(const void *field)
{
    return json_from_text(trouble_name(*(const enum trouble *)field));
}

static const struct field_type field_trouble = {read_trouble, write_trouble};

const struct field job_fields[] = {
    FIELD(struct job, name),         FIELD(struct job, write),
    FIELD(struct job, scenario),     FIELD(struct job, discovery),
    FIELD(struct job, seed),         FIELD(struct job, facts),
    FIELD(struct job, has_deadline), FIELD(struct job, allowed_ms),
    FIELD(struct job, prove),        FIELD(struct job, fails_fast),
    FIELD(struct job, batch),        FIELD(struct job, cores),
    FIELD(struct job, seat),         {0},
};

const struct field job_reply_fields[] = {
    FIELD(struct job_reply, result),
    FIELD(struct job_reply, reports),
    FIELD(struct job_reply, failure),
    FIELD_OF(field_trouble, struct job_reply, trouble),
    FIELD(struct job_reply, facts),
    FIELD(struct job_reply, ms),
    {0},
};
