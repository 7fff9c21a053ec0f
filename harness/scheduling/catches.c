#include "harness/scheduling/catches.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

/*
 * tests/unit/catches.c holds these to the mutants' files. A scenario that is not here counts as 1.
 */
static const struct {
    int count;
    const char *ids;
} catches[] = {
    {11, "key-distinct"},
    {10, "expiry"},
    {8, "replay-shapes"},
    {7, "downstream-kill"},
    {6, "tenant-scope claim-race downstream-lost-answer worker-kill"},
    {5, "failure-release key-absent stale-release key-invalid "
        "downstream-distinct unknown-same-editor"},
    {4, "kill-again outage reuse-route power-loss sigterm"},
    {3, "lease-boundary claim-ack-lost short-write replay-other replay-restart disconnect "
        "keys-independent replay-headers key-carriers unknown-stale-writer unknown-editor-gone "
        "worker-failure crowd start-beside near-miss mcp-hints mcp-age"},
    {2, "reuse-in-flight replay-after-delete replay-before-guard takeover-race reuse-query "
        "replay-rotated equivalent-request expiry-race replay-auth upgrade worker-stale"},
};

int catches_count(const char *id)
{
    for (size_t i = 0; i < COUNT_OF(catches); i++)
        if (text_has_word(catches[i].ids, id))
            return catches[i].count;
    return 1;
}
