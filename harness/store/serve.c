/* The adapter's end of the store protocol. */
#include "harness/store/dispatch.h"

#include <stdlib.h>

static bool answer_line(const struct idemrig_subject *subject, void *self, const char *line,
                        FILE *replies, struct error *error)
{
    json_error_t syntax;
    json_t *request = json_loads(line, 0, &syntax);
    if (!request)
        return error_set(error, "it is not JSON: %s", syntax.text);
    json_t *reply = store_dispatch(subject, self, request, error);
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
