/*
 * The requests that an operation may take. A request's *parts* are one JSON value:
 *
 *     {"path": {"id": 7}, "query": {...}, "header": {...}, "cookie": {...}, "body": ...}
 *
 * So one pointer names any place in a request, be it for the key, the marker or a parent's id.
 */
#ifndef IDEMRIG_RUNNER_OPENAPI_REQUEST_H
#define IDEMRIG_RUNNER_OPENAPI_REQUEST_H

#include "runner/openapi/api.h"
#include "runner/openapi/sample.h"

enum body_kind { BODY_NONE, BODY_RAW, BODY_MULTIPART, BODY_FORM, BODY_JSON };

struct api_request {
    const struct api_operation *operation;
    enum body_kind body_kind;
    const char *media_type;
    const json_t *media;    /* the Media Type Object */
    json_t *schema;         /* of the parts */
    struct list samples;    /* of struct sample: different parts, the likeliest first */
    const json_t *dead_end; /* the holder of a reference that it needs, and that leads nowhere */
};

/* False if there is no sample. Release the request either way. */
bool api_request_init(struct api_request *request, const struct api *api,
                      const struct api_operation *operation);

/* Why there is no sample, or why its schema gave none. */
void api_request_explain(const struct api_request *request, const struct api *api,
                         struct error *error);
void api_request_release(struct api_request *request);

bool header_name_is_valid(const char *name);

#endif
