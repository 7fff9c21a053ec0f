/* Finds a way to fill in an operation's request that the server takes, time after time. */
#ifndef IDEMRIG_RUNNER_INIT_ACCEPTANCE_H
#define IDEMRIG_RUNNER_INIT_ACCEPTANCE_H

#include "runner/init/parents.h"

/* A search through an operation's samples. Set the first two members, and zero the rest. */
struct acceptance {
    struct parents *parents;
    const struct api_request *request;
    size_t next_sample;
    /* The latest that was accepted. Until there is one, that which came nearest. */
    struct candidate candidate;
    bool was_taken_once;
    int status;       /* of the answer that turned that one down */
    struct error why; /* the same in words */
};

/* True for each further sample that is accepted. With no server, true once, for the first. */
bool acceptance_next(struct acceptance *search);
void acceptance_release(struct acceptance *search);

#endif
