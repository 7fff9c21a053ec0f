/* One running adapter: numbered JSON requests to its standard input, and one line back for each. */
#ifndef IDEMRIG_STORE_ADAPTER_H
#define IDEMRIG_STORE_ADAPTER_H

#include "harness/subject/subject.h"

struct adapter;

/* One that could not be started has a problem from the first. End it with adapter_free. */
struct adapter *adapter_start(const struct subject *subject);

/* Steals `request`. The reply lasts until the next call; it is NULL once there is a problem. */
const json_t *adapter_ask(struct adapter *adapter, json_t *request, int64_t limit_ms);

/* Makes the last reply the problem, for this reason. */
void adapter_reject(struct adapter *adapter, const char *reason);

/* Closes its input, upon which it must exit with status 0 and without another word. */
void adapter_finish(struct adapter *adapter, int64_t limit_ms);

/* How it first broke the protocol, with the offending line and the end of its log; or NULL. */
const char *adapter_problem(const struct adapter *adapter);

/* Kills it first. */
void adapter_free(struct adapter *adapter);

#endif
