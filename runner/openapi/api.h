/* An API as its OpenAPI file, of version 3.0 or 3.1, describes it: a list of operations. */
#ifndef IDEMRIG_RUNNER_OPENAPI_API_H
#define IDEMRIG_RUNNER_OPENAPI_API_H

#include "harness/base/list.h"
#include "runner/openapi/nouns.h"
#include "runner/openapi/references.h"

/* One method on one path. The JSON is borrowed from the file, with references followed. */
struct api_operation {
    char *name;          /* unique in the API, and fit to name a write: `orders-refunds` */
    const char *method;  /* in capitals */
    const char *path;    /* as in the file: /orders/{id}/refunds */
    char *route;         /* the same without its parameters' names or a last slash */
    struct noun noun;    /* of the route */
    char *base;          /* the path of its own `servers`, or NULL if it has none */
    const json_t *item;  /* the Path Item Object */
    const json_t *value; /* the Operation Object */
};

struct api {
    struct references *references;
    const json_t *root;
    struct list operations; /* of struct api_operation, in the file's order */
    json_t *bases;          /* an array: the path of each of `servers`, and last "" */
    char *port;             /* of the first of `servers` that names one, or NULL */
    json_t *remote_paths;   /* the remote reference that stands for each such path */
};

/* NULL, with the place of the mistake, on a bad file. */
struct api *api_load(const char *path, struct error *error);
void api_free(struct api *api);

/* The operation with this method whose `route` is the first `size` bytes of `route`, or NULL. */
const struct api_operation *api_find(const struct api *api, const char *method, const char *route,
                                     size_t size);

/* A member of an object, with references followed. Borrowed. */
const json_t *api_member(const struct api *api, const json_t *object, const char *name);

#endif
