#include "harness/drivers/request.h"

#include "harness/base/json.h"
#include "harness/base/record.h"

static const struct field request_fields[] = {
    FIELD(struct request_template, method),
    FIELD(struct request_template, path),
    FIELD(struct request_template, headers),
    FIELD(struct request_template, json),
    FIELD(struct request_template, form),
    FIELD(struct request_template, body),
    FIELD(struct request_template, is_tool),
    FIELD(struct request_template, run),
    {0},
};

static const struct field carrier_fields[] = {
    FIELD(struct key_carrier, header), FIELD(struct key_carrier, quoted),
    FIELD(struct key_carrier, json),   FIELD(struct key_carrier, form),
    FIELD(struct key_carrier, placed), {0},
};

struct request_template request_template_from_json(const json_t *request)
{
    struct request_template template = {0};
    record_read(request_fields, request, &template);
    if (template.is_tool)
        template.tool = json_string_value(json_at(template.json, "/params/name"));
    return template;
}

struct key_carrier key_carrier_from_json(const json_t *carrier)
{
    struct key_carrier place = {0};
    record_read(carrier_fields, carrier, &place);
    return place;
}
