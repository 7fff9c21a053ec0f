/* Makes a path from the traces of several requests. */
#ifndef IDEMRIG_FAULTS_TRACES_H
#define IDEMRIG_FAULTS_TRACES_H

#include "harness/faults/path.h"

/*
 * What the traces have in common, which the caller releases. Counts vary between requests, and
 * servers do other things meanwhile, so a path is a subsequence of a request's steps.
 */
struct path path_from_traces(const struct path *traces, size_t count);

/*
 * The same, but without the one trace that has least in common with the rest. A timer's thread can
 * take a step off a request, as when it already holds a lock that the threads of a process share.
 */
struct path path_from_most_traces(const struct path *traces, size_t count);

/*
 * Whether, up to its answer, a trace does just what the path does. Only how many pages it writes,
 * and which locks it takes to read or within a transaction, may differ. False if either is empty.
 */
bool trace_takes_path(const struct path *trace, const struct path *path);

#endif
