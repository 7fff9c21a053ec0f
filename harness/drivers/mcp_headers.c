#include "harness/drivers/mcp_headers.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/drivers/mcp_rpc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ENCODED_START "=?base64?"
#define ENCODED_END "?="

static bool is_plain(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] < ' ' || text[i] > '~')
            return false;
    return !size || (text[0] != ' ' && text[size - 1] != ' ' && !text_starts(text, ENCODED_START));
}

/* A new string. What a header could not carry as it is goes in base64. */
static json_t *header_value(const json_t *value)
{
    char *written = json_to_text(value);
    const char *text = json_is_string(value) ? json_string_value(value) : written;
    size_t size = json_is_string(value) ? json_string_length(value) : strlen(written);
    char *encoded = is_plain(text, size) ? NULL : base64_encode(text, size);
    json_t *header =
        encoded ? json_sprintf(ENCODED_START "%s" ENCODED_END, encoded) : json_string(text);
    free(encoded);
    free(written);
    return header;
}

/* The server chose the name, and one with a line break would add a header of its own. */
static bool is_header_name(const char *name)
{
    for (const char *at = name; at && *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
            return false;
    return name && *name;
}

static void repeat_arguments(struct message *message, const json_t *schema, const json_t *arguments)
{
    const char *name;
    json_t *property;
    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        const json_t *value = json_object_get(arguments, name);
        const char *header = member_text(property, "x-mcp-header");
        if (json_is_object(value)) {
            repeat_arguments(message, property, value);
        } else if (value && !json_is_null(value) && is_header_name(header)) {
            char *whole = text_format("Mcp-Param-%s", header);
            message_set_header(message, whole, header_value(value));
            free(whole);
        }
    }
}

void mcp_add_headers(struct message *message, const json_t *tools)
{
    json_t *request = rpc_parse(buffer_text(&message->body), message->body.size);
    const json_t *name = json_at(request, "/params/name");
    message_set_header(message, "MCP-Protocol-Version", json_string(STATELESS_REVISION));
    message_set_header(message, "Mcp-Method", json_string(member_text(request, "method")));
    if (json_is_string(name)) {
        const json_t *tool = json_find_where(tools, "name", json_string_value(name));
        message_set_header(message, "Mcp-Name", header_value(name));
        repeat_arguments(message, json_object_get(tool, "inputSchema"),
                         json_at(request, "/params/arguments"));
    }
    json_decref(request);
}
