#include "harness/drivers/driver.h"

#include "harness/base/memory.h"

/* Each is defined in the file of its name. A driver needs no header, as only this table uses it. */
extern const struct driver command_subject_driver, mcp_stdio_driver, mcp_http_driver, http_driver;

/* The first that is chosen wins, so plain HTTP, which takes any program, stays last. */
static const struct driver *const drivers[] = {
    &command_subject_driver,
    &mcp_stdio_driver,
    &mcp_http_driver,
    &http_driver,
};

const struct driver *driver_choose(const json_t *program_settings)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(drivers) && !drivers[i]->is_chosen(program_settings))
        i++;
    return drivers[i];
}
