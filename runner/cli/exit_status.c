#include "runner/cli/exit_status.h"

#include "reports/screen.h"

enum exit_status status_explained(enum exit_status status, const struct error *error)
{
    struct screen screen = screen_open(stderr);
    screen_block(&screen, STYLE_PLAIN, "", error->text);
    return status;
}
