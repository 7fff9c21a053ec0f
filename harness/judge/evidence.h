/*
 * The circumstances of a finding, in a fixed vocabulary: what went wrong, for whom, and after what.
 * It never says which scenario ran. The catalogue of causes is written in the same words, which
 * docs/causes.md lists.
 *
 * It is an object with an array of words for each facet, since that is how results carry it.
 */
#ifndef IDEMRIG_JUDGE_EVIDENCE_H
#define IDEMRIG_JUDGE_EVIDENCE_H

#include <jansson.h>

enum facet {
    FACET_SYMPTOM,
    FACET_ABOUT,   /* the part of an answer, or the kind of effect, that is concerned */
    FACET_CALL,    /* a key store's function */
    FACET_WANTED,  /* the outcomes that would have been right */
    FACET_GOT,     /* the outcome of the attempt on which the symptom showed: the culprit */
    FACET_BY,      /* what the culprit is to the other attempts under its key */
    FACET_OWN,     /* the faults that struck the culprit itself */
    FACET_RIVAL,   /* how far its rivals had got when it went on from a hold */
    FACET_EARLIER, /* how the attempts before it under that key had ended */
    FACET_DIFFERS, /* in what it is unlike the attempts before it */
    FACET_AFTER,   /* everything that had been done to the subject by then */
    FACET_AT,      /* what the steps that met a fault were working on */
    FACET_CLOCK,   /* how far the clock had been moved */
    FACETS,
};

const char *facet_name(enum facet facet);

/* Adds a word to a set of an object, unless it is there or NULL. */
void words_add(json_t *object, const char *name, const char *word);

void evidence_add(json_t *evidence, enum facet facet, const char *word);
void evidence_clear(json_t *evidence, enum facet facet);

#endif
