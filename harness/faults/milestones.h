/* The steps of a path that make the claim and the write. */
#ifndef IDEMRIG_FAULTS_MILESTONES_H
#define IDEMRIG_FAULTS_MILESTONES_H

#include "harness/faults/path.h"

/*
 * The step that brings a request into that phase: the last that changed anything before it. NULL if
 * the path has none, or only gets to the phase after its step at `end`.
 */
const struct path_step *path_find_milestone(const struct path *path, enum phase phase, size_t end);

/*
 * The step that a programmer would call the write, or NULL. That is the milestone, but in place of
 * a COMMIT the statement that carried the marker. Until phases are known, the marker alone tells.
 */
const struct path_step *path_find_write(const struct path *path);

/* Likewise the claim: in place of a COMMIT, the last statement before it that carried the key. */
const struct path_step *path_find_claim(const struct path *path);

#endif
