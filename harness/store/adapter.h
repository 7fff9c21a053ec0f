/*
 * An adapter is the user's program that puts a store behind the store protocol. This runs one,
 * writes numbered JSON requests to its standard input, and reads one line back for each.
 */
#ifndef IDEMRIG_STORE_ADAPTER_H
#define IDEMRIG_STORE_ADAPTER_H

#include "harness/subject/subject.h"

struct adapter;

/* Never NULL: if it cannot start, adapter_problem says why. End it with adapter_free. */
struct adapter *adapter_start(const struct subject *subject);

/* Steals `request`. The reply lasts until the next call; it is NULL once there is a problem. */
const json_t *adapter_ask(struct adapter *adapter, json_t *request, int64_t limit_ms);

/* Records that the last reply broke the protocol, unless there is a problem already. */
void adapter_reject(struct adapter *adapter, const char *reason);

/* Closes the adapter's input. It must then exit with status 0 and print nothing more. */
void adapter_finish(struct adapter *adapter, int64_t limit_ms);

/* How it first broke the protocol, with the offending line and the end of its log; or NULL. */
const char *adapter_problem(const struct adapter *adapter);

/* Kills the adapter if it is still running. */
void adapter_free(struct adapter *adapter);

#endif
