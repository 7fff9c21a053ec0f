/* How much each built-in scenario of a server tells beyond the Core ones, for a run in a hurry. */
#ifndef IDEMRIG_SCHEDULING_CATCHES_H
#define IDEMRIG_SCHEDULING_CATCHES_H

/*
 * How many named mutants of the references and the examples name it as a killer, and name no Core
 * scenario. At least 1.
 */
int catches_count(const char *id);

#endif
