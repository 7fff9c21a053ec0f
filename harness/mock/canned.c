#include "harness/mock/canned.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/requests.h"

#include <stdlib.h>

json_t *canned_new(int status, json_t *body)
{
    char *text = must(json_dumps(body, JSON_COMPACT | JSON_ENCODE_ANY));
    json_t *canned = json_pack("{si s{ss} ss}", "status", status, "headers", "Content-Type",
                               "application/json", "body", text);
    free(text);
    json_decref(body);
    return canned;
}

json_t *canned_read(struct node node, int status)
{
    struct node body = node_choice(node, (const char *const[]){"json", "body", NULL});
    int given = (int)member_integer(node.value, "status");
    status = given ? given : status;
    json_t *canned = text_is(body.name, "json") && body.value
                         ? canned_new(status, json_incref(body.value))
                         : json_pack("{si s{} ss}", "status", status, "headers", "body",
                                     body.value ? node_text(body) : "");
    json_object_update_new(json_object_get(canned, "headers"),
                           texts_read(node_member(node, "headers")));
    return canned;
}

void canned_serve(const json_t *canned, struct mock_request *request)
{
    mock_answer(request, (int)member_integer(canned, "status"), json_object_get(canned, "headers"),
                member_text(canned, "body"));
}
