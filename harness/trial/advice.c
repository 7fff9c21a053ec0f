#include "harness/trial/advice.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <stdio.h>
#include <string.h>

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
    {"retryable", "answers: {retryable: {status: NNN}}\n"
                  "before_each: COMMAND   # if it is a rate limit: what lifts it"},
    {"before_each", "before_each: COMMAND   # what lifts a rate limit"},
    {"reused", "answers: {reused: {status: NNN, matches: TEXT}}   # if that answer is intended"},
    {"in_flight",
     "answers: {in_flight: {status: NNN}}   # if that is how a duplicate is told to wait\n"
     "answers: {retryable: {status: NNN}}   # or if any request may be told so, when busy"},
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
    {"ignore", "ignore: [/updated_at]   # what a replay is meant to render afresh"},
    {"ignore status", "ignore: [status]   # if a replay is meant to have another status"},
    {"crowd", "crowd: 100   # as many other writes as the server can take\n"
              "before_each: COMMAND   # if it is a rate limit: what lifts it"},
    {"ignored_fields",
     "ignored_fields: [\"FIELD\"]   # if a retry is meant to be free to change it"},
    {"exec", "services:\n"
             "  store: {run: SET-UP && exec COMMAND}   # with `exec`, only COMMAND is run again"},
    {"settle", "settle: {request: GET /jobs/pending, matches: '^0$'}   # or `run:` a command"},
    {"next", "effects: {request: GET /notes, next: /next}   # or GET /notes?text={{marker}}"},
    {"instances",
     "effects: {request: GET /notes, next: /next}   # if the list is paged\n"
     "server: {instances: 1}                        # if each process has its own data"},
    {"select", "effects: {request: GET /notes, select: /items}   # where each write shows once"},
    {"services", "services:\n"
                 "  store: {use: postgres}   # or {run: COMMAND}, or {external: HOST:PORT}"},
    {"write", "key: {quoted: false}                # if the key must not be in quotes\n"
              "setup: {request: POST /login, capture: {token: /token}}   # if it needs a login\n"
              "answers: {success: {status: 303}}   # if that answer is its success"},
};

const char *advice_for(const char *setting)
{
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (text_is(advice[i].setting, setting))
            return advice[i].lines;
    return NULL;
}

struct advice advice_with(const char *setting, int status, const char *field)
{
    struct advice made;
    char digits[16];
    const char *lines = advice_for(setting) ? advice_for(setting) : "";
    const char *blank = field ? strstr(lines, "FIELD") : NULL;
    if (blank)
        snprintf(made.text, sizeof made.text, "%.*s%s%s", (int)(blank - lines), lines, field,
                 blank + strlen("FIELD"));
    else
        snprintf(made.text, sizeof made.text, "%s", lines);
    snprintf(digits, sizeof digits, "%03d", status);
    for (char *at = made.text; !blank && (at = strstr(at, "NNN"));)
        memcpy(at, digits, strlen("NNN"));
    return made;
}
