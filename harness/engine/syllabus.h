/*
 * How far a plan has got with its studies (studies.h). A set of studies has the bit `1U << study`
 * for each.
 */
#ifndef IDEMRIG_ENGINE_SYLLABUS_H
#define IDEMRIG_ENGINE_SYLLABUS_H

#include "harness/engine/needs.h"

struct syllabus {
    unsigned started;
    unsigned finished;
    struct remark failures[STUDIES];
};

/* What the target's settings declare needs no study, and counts as finished. */
void syllabus_init(struct syllabus *syllabus, const json_t *settings);

/* `wanted`, and all that its unfinished studies rest on. */
unsigned syllabus_complete(const struct syllabus *syllabus, unsigned wanted);

/* Marks as started the first of `wanted` that can start now. STUDIES if there is none. */
enum study syllabus_start(struct syllabus *syllabus, unsigned wanted);

/* `failure` has no code if the study went well. */
void syllabus_finish(struct syllabus *syllabus, enum study study, const struct remark *failure);

/* Why the first of `wanted` failed, or NULL. */
const struct remark *syllabus_failure(const struct syllabus *syllabus, unsigned wanted);

/* Such as "finding the lease". */
const char *study_name(enum study study);

#endif
