#include "tests/support/values.h"

#include "harness/input/document.h"

#include <stdlib.h>
#include <string.h>

json_t *kept(json_t *value)
{
    static json_t *all;
    all = all ? all : json_array();
    json_array_append_new(all, value);
    return value;
}

const char *kept_text(char *text)
{
    const json_t *value = kept(json_string_nocheck(text));
    free(text);
    return json_string_value(value);
}

json_t *yaml(const char *text)
{
    struct error error;
    struct document *document = document_parse("a test's value", text, strlen(text), &error);
    if (!document)
        fail_msg("%s", error.text);
    json_t *value = kept(json_deep_copy(document_root(document)));
    document_free(document);
    return value;
}

struct answer answer_of(int status, const char *body)
{
    return (struct answer){.status = status, .body = {(char *)body, strlen(body), 0}};
}
