#include "runner/cli/invocation.h"

#include "harness/kinds/load.h"
#include "harness/process/secrets.h"
#include "runner/cli/selection.h"
#include "runner/cli/syntax.h"

#include <unistd.h>

static bool reads_target(const struct options *options)
{
    enum target_use use = command_table[options->command].target;
    if (use == TARGET_OPTIONAL)
        return options->target_given || access(options->target, F_OK) == 0;
    return use == TARGET_REQUIRED;
}

static bool load_target(struct invocation *invocation, struct error *error)
{
    const struct options *options = invocation->options;
    struct target *target = target_load(options->target, error);
    if (!target && !options->target_given && access(options->target, F_OK) != 0)
        error_set(error, "%s\n`idemrig init` writes one.", error->text);
    if (!target)
        return false;
    invocation->target = target;
    if (!options->show_secrets)
        secrets_guard(target->settings);
    return selection_narrow_writes(target, options, error);
}

bool invocation_open(struct invocation *invocation, const struct options *options,
                     struct error *error)
{
    invocation->options = options;
    invocation->screen->lists_skips = options->skips || options->strict || options->only.count;
    if (reads_target(options) && !load_target(invocation, error))
        return false;
    invocation->scenarios = scenarios_load(invocation->target, error);
    if (!invocation->scenarios)
        return false;
    return options->command != COMMAND_CHECK || json_array_size(invocation->scenarios) ||
           error_set(error, "%s has no subject to check. `idemrig mutate` runs its tests.",
                     options->target);
}

void invocation_close(struct invocation *invocation)
{
    json_decref((json_t *)invocation->scenarios);
    target_free((struct target *)invocation->target);
}

enum exit_status invocation_refuse(struct error *error)
{
    secrets_mask_error(error);
    return status_explained(EXIT_BAD_INPUT, error);
}
