/* Finds the GET in which a write's effect shows, once for each time that it was applied. */
#ifndef IDEMRIG_RUNNER_INIT_READ_BACK_H
#define IDEMRIG_RUNNER_INIT_READ_BACK_H

#include "runner/init/parents.h"

/* A GET that can be sent with the write's own parents. */
struct read_back {
    struct api_request request;
    json_t *parts;
    bool is_related; /* by its path, to the write's */
    bool is_sized;   /* the size of its pages has been chosen */
};

/* Fills `reads` with each struct read_back that may show the write, the likeliest first. */
void read_backs_list(struct parents *parents, const struct api_operation *write,
                     struct list *reads);
void read_backs_release(struct list *reads);

/* As a new request of a target file. */
json_t *read_back_render(const struct api_client *client, const struct read_back *read);

/* Its first page, as large as the server allows. Release the answer. */
struct sandbox_answer read_back_ask(struct parents *parents, struct read_back *read);

/* The markers of writes that have been made, and of one that has not. */
struct evidence {
    const json_t *never;
    const json_t *once;
    const json_t *twice;
    const char *member; /* in which they were sent */
};

enum sighting {
    SIGHTING_NONE,
    SIGHTING_LATEST,  /* the later write took the place of the earlier */
    SIGHTING_MERGED,  /* the write that was made twice shows once */
    SIGHTING_COUNTED, /* it shows twice as often as the other */
};

/*
 * With SIGHTING_COUNTED, `effect` gets the new effect, with any `select` and `next` that it needs.
 */
enum sighting read_back_look(struct parents *parents, struct read_back *read,
                             const struct evidence *evidence, json_t **effect);

/* How often an effect shows a marker, or -1 if it cannot be read. */
long read_back_count(struct parents *parents, const json_t *effect, const json_t *marker);

#endif
