#include "harness/engine/syllabus.h"

static const struct {
    const char *name;
    const char *setting; /* makes it needless */
    unsigned rests_on;
} studies[STUDIES] = {
    [STUDY_RETENTION] = {"finding the retention", "retention", 0},
    [STUDY_PHASES] = {"mapping the steps", NULL, 0},
    [STUDY_LEASE] = {"finding the lease", "lease", 1U << STUDY_RETENTION | 1U << STUDY_PHASES},
    [STUDY_TAKEOVER] = {"mapping a takeover", NULL,
                        1U << STUDY_RETENTION | 1U << STUDY_PHASES | 1U << STUDY_LEASE},
};

void syllabus_init(struct syllabus *syllabus, const json_t *settings)
{
    *syllabus = (struct syllabus){0};
    for (enum study study = 0; study < STUDIES; study++)
        if (studies[study].setting && json_object_get(settings, studies[study].setting))
            syllabus->finished |= 1U << study;
    syllabus->started = syllabus->finished;
}

unsigned syllabus_complete(const struct syllabus *syllabus, unsigned wanted)
{
    for (enum study study = STUDIES; study--;)
        if (wanted & ~syllabus->finished & 1U << study)
            wanted |= studies[study].rests_on;
    return wanted;
}

enum study syllabus_start(struct syllabus *syllabus, unsigned wanted)
{
    for (enum study study = 0; study < STUDIES; study++) {
        if (wanted & ~syllabus->started & 1U << study &&
            !(studies[study].rests_on & ~syllabus->finished)) {
            syllabus->started |= 1U << study;
            return study;
        }
    }
    return STUDIES;
}

void syllabus_finish(struct syllabus *syllabus, enum study study, const struct remark *failure)
{
    syllabus->finished |= 1U << study;
    syllabus->failures[study] = *failure;
}

const struct remark *syllabus_failure(const struct syllabus *syllabus, unsigned wanted)
{
    for (enum study study = 0; study < STUDIES; study++)
        if (wanted & 1U << study && syllabus->failures[study].code)
            return &syllabus->failures[study];
    return NULL;
}

const char *study_name(enum study study)
{
    return studies[study].name;
}
