/* The adapter's end of the store protocol: idemrig_serve. The header is idemrig/check.h. */
#include "harness/base/json.h"
#include "harness/store/wire.h"

#include <stdlib.h>

/* A new object, without an "id". NULL if the request is not a valid one. */
static json_t *reply_to(const struct idemrig_subject *subject, void *self, const json_t *request,
                        struct error *error)
{
    if (member_is(request, "op", "hello"))
        return json_pack("{sIsIss}", "lease", (json_int_t)subject->store->lease, "retention",
                         (json_int_t)subject->store->retention, "result", "ok");
    struct store_call call;
    json_t *json = NULL;
    if (call_from_json(request, &call, error)) {
        struct store_reply reply = store_call_make(&call, subject, self);
        json = reply_to_json(&reply);
        record_release_parts(&reply.record);
    }
    answer_release_parts(&call.answer);
    return json;
}

static bool answer_line(const struct idemrig_subject *subject, void *self, const char *line,
                        FILE *replies, struct error *error)
{
    json_error_t syntax;
    json_t *request = json_loads(line, 0, &syntax);
    if (!request)
        return error_set(error, "it is not JSON: %s", syntax.text);
    json_t *reply = reply_to(subject, self, request, error);
    json_object_set(reply, "id", json_object_get(request, "id"));
    bool sent = reply && json_dumpf(reply, replies, JSON_COMPACT) == 0 &&
                fputc('\n', replies) != EOF && fflush(replies) == 0;
    if (reply && !sent)
        error_set(error, "the reply could not be written");
    json_decref(reply);
    json_decref(request);
    return sent;
}

int idemrig_serve(const struct idemrig_subject *subject, FILE *requests, FILE *replies)
{
    void *self = subject->open(subject->context);
    if (!self) {
        fputs("idemrig: the store could not be opened\n", stderr);
        return EXIT_FAILURE;
    }
    struct error error;
    char *line = NULL;
    size_t capacity = 0;
    size_t number = 0;
    bool answered = true;
    for (; answered && getline(&line, &capacity, requests) >= 0; number++)
        answered = answer_line(subject, self, line, replies, &error);
    if (!answered)
        fprintf(stderr, "idemrig: request on line %zu: %s\n", number, error.text);
    free(line);
    if (subject->close)
        subject->close(self);
    return answered && !ferror(requests) ? EXIT_SUCCESS : EXIT_FAILURE;
}
