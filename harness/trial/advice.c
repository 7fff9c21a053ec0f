#include "harness/trial/advice.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#define RUN "server: {run: COMMAND, env: {PORT: \"{{port}}\"}}   # in place of `url`"
#define OWN_SERVICES                                                             \
    "services: {store: {use: postgres}}   # or `run:`, in place of `external`\n" \
    "services: {store: {external: HOST:PORT, holds_times: false}}   # or this, if it holds none"
#define OR_WAIT "\nlongest_wait: 10m   # or wait for it in real time"

static const struct {
    const char *setting;
    const char *lines;
} advice[] = {
    {"refused", "refused: {json: {text: \"\"}}"},
    {"other", "other: {request: POST /drafts, effects: {request: GET /drafts}}"},
    {"other_query", "other_query: draft=1"},
    {"other_key", "other_key: {json: /idempotency_key}"},
    {"tenants", "tenants: [Bearer one, Bearer two]   # and use {{tenant}} in write's headers"},
    {"rotated", "rotated: Bearer one-again   # another credential of the first of `tenants`"},
    {"guarded", "guarded:\n"
                "  before: {request: GET /notes, capture: {version: /version}}\n"
                "  json: {text: \"{{marker}}\", base_version: \"{{version}}\"}"},
    {"shapes", "shapes: {empty: {headers: {Prefer: return=minimal}}}"},
    {"delete", "delete: DELETE /notes/{{id}}   # and give write `capture: {id: /id}`"},
    {"purge", "purge: DELETE /workspace"},
    {"export", "export: GET /export"},
    {"capability", "capability: {request: GET /capabilities, matches: idempotency}"},
    {"age", "age: /result/structuredContent/age"},
    {"job", "job: /result/structuredContent/job"},
    {"hint", "hint: /result/structuredContent/error/hint"},
    {"twin", "twin: {request: POST /notes, json: {text: \"{{marker}}\"}, key: {header: "
             "Idempotency-Key}, hint: /error/hint}"},
    {"provider", "server: {env: {PAYMENTS_URL: \"{{provider.url}}\"}}"},
    {"exact_time", "exact_time: true"},
    {"retention", "retention: 24h"},
    {"expires", "expires: true"},
    {"run", RUN},
    {"run or wait", RUN OR_WAIT},
    {"own services", OWN_SERVICES},
    {"own services or wait", OWN_SERVICES OR_WAIT},
    {"holds_times", "services: {store: {use: postgres}}   # or `run:`, in place of `external`\n"
                    "longest_wait: 10m   # or leave `holds_times` out, and wait in real time"},
    {"disposable", "crowd: 2000\n"
                   "services: {store: {external: HOST:PORT, disposable: true}}   # or this, if its "
                   "data may be spoilt"},
    {"two instances", "server: {instances: 2}   # if two can share their data"},
    {"crowd", "crowd: 100   # as many other writes as the server can take"},
    {"exec", "services:\n"
             "  store: {run: SET-UP && exec COMMAND}   # with `exec`, only COMMAND is run again"},
    {"settle", "settle: {request: GET /jobs/pending, matches: '^0$'}   # or `run:` a command"},
    {"accepted",
     "workers: {jobs: {run: COMMAND}}   # if a 202 leaves the write to another program\n"
     "settle: {request: GET /jobs/pending, matches: '^0$'}   # or `run:` a command"},
    {"next", "effects: {request: GET /notes, next: /next}   # or GET /notes?text={{marker}}"},
    {"instances",
     "effects: {request: GET /notes, next: /next}   # if the list is paged\n"
     "server: {instances: 1}                        # if each process has its own data"},
    {"select", "effects: {request: GET /notes, select: /items}   # where each write shows once"},
    {"services", "services:\n"
                 "  store: {use: postgres}   # or {run: COMMAND}, or {external: HOST:PORT}"},
};

const char *advice_for(const char *setting)
{
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (text_is(advice[i].setting, setting))
            return advice[i].lines;
    return NULL;
}
