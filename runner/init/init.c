#include "runner/init/init.h"

#include "runner/cli/outputs.h"
#include "runner/init/draft_programs.h"
#include "runner/init/ending.h"
#include "runner/init/from_curl.h"
#include "runner/init/from_openapi.h"

#include <sys/stat.h>

static bool check_free(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return error_set(error, "idemrig: %s exists, and init never overwrites a file", path);
    return outputs_check_writable(path, error);
}

enum exit_status command_init(const struct invocation *invocation)
{
    const struct options *options = invocation->options;
    struct error error;
    json_auto_t *draft =
        check_free(options->target, &error) ? draft_programs(invocation, &error) : NULL;
    if (!draft)
        return ending_refuse(&error);
    return (options->openapi ? init_from_openapi : init_from_curl)(invocation, draft);
}
