#include "tests/support/compiled.h"

#include "harness/base/memory.h"
#include "tests/support/values.h"

static void *lasting(void *record)
{
    static struct list all;
    list_append(&all, record);
    return record;
}

const struct facts *facts_of(const char *text)
{
    struct facts *facts = lasting(allocate(sizeof *facts));
    facts_add_json(facts, yaml(text));
    return facts;
}

const struct promises *promises_of(const char *settings)
{
    struct promises *promises = lasting(allocate(sizeof *promises));
    *promises = promises_read(yaml(settings));
    return promises;
}

const struct script_case *case_of(const json_t *settings, const char *block)
{
    return lasting(case_compile(settings, yaml(block)));
}
