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
    char *failures[STUDIES];
};

/* What the target's settings declare needs no study, and counts as finished. */
void syllabus_init(struct syllabus *syllabus, const json_t *settings);
void syllabus_release(struct syllabus *syllabus);

/* `wanted`, and all that its unfinished studies rest on. */
unsigned syllabus_complete(const struct syllabus *syllabus, unsigned wanted);

/* Marks as started the first of `wanted` that can start now. STUDIES if there is none. */
enum study syllabus_start(struct syllabus *syllabus, unsigned wanted);

/* `failure` is NULL, or is copied. */
void syllabus_finish(struct syllabus *syllabus, enum study study, const char *failure);

/* Why the first of `wanted` failed, or NULL. */
const char *syllabus_failure(const struct syllabus *syllabus, unsigned wanted);

/* Such as "finding the lease". */
const char *study_name(enum study study);

#endif
