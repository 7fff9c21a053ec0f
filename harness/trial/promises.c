#include "harness/trial/promises.h"

#include "harness/base/json.h"

static const struct field bounds_fields[] = {
    FIELD_AS("min", struct bounds, least_ms),
    FIELD_AS("max", struct bounds, most_ms),
    {0},
};

static void read_bounds(const json_t *value, void *field)
{
    struct bounds *bounds = field;
    *bounds = (struct bounds){.kind = json_is_object(value) ? BOUNDS_FINITE : BOUNDS_ENDLESS};
    record_read(bounds_fields, value, bounds);
}

static json_t *write_bounds(const void *field)
{
    const struct bounds *bounds = field;
    if (bounds->kind == BOUNDS_FINITE)
        return record_write(bounds_fields, bounds);
    return bounds->kind == BOUNDS_ENDLESS ? json_string("endless") : NULL;
}

const struct field_type field_bounds = {read_bounds, write_bounds};

struct promises promises_read(const json_t *settings)
{
    static const struct field fields[] = {
        FIELD_OF(field_bounds, struct promises, lease),
        FIELD_OF(field_bounds, struct promises, retention),
        FIELD(struct promises, longest_key),
        FIELD(struct promises, crowd),
        {0},
    };
    struct promises promises = {.instances =
                                    json_integer_value(json_at(settings, "/server/instances")),
                                .frees_on_failure = member_is(settings, "failures", "release"),
                                .replays_reuse = member_is(settings, "reuse", "replay"),
                                .drops_jobs = member_is(settings, "jobs", "at-most-once"),
                                .is_attached = json_at(settings, "/server/url")};
    record_read(fields, settings, &promises);
    return promises;
}
