#include "runner/init/ending.h"

#include "harness/input/template.h"
#include "harness/process/secrets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum exit_status ending_refuse(struct error *error)
{
    secrets_mask_error(error);
    return status_explained(EXIT_BAD_INPUT, error);
}

bool ending_write_file(const char *path, char *text, struct error *error)
{
    FILE *file = fopen(path, "wxe");
    bool written = file && fputs(text, file) >= 0;
    written = file && fclose(file) == 0 && written;
    free(text);
    return written || error_set(error, "idemrig: cannot write %s: %s", path, strerror(errno));
}

void ending_print_variables(struct screen *screen, const json_t *draft, json_t *variables,
                            const char *heading)
{
    bool is_first = true;
    const char *name;
    json_t *origin;
    json_object_foreach (variables, name, origin) {
        char *placeholder = text_format("env.%s", name);
        bool is_used = template_uses(draft, placeholder);
        free(placeholder);
        if (is_used && is_first)
            screen_line(screen, STYLE_DOUBT, "%s", heading);
        if (is_used)
            screen_line(screen, STYLE_PLAIN, "  export %s=...   # %s", name,
                        json_string_value(origin));
        is_first &= !is_used;
    }
}

void ending_print_next(struct screen *screen, const char *path)
{
    bool is_default = text_is(path, "idemrig.yaml");
    screen_line(screen, STYLE_BOLD, "Next: idemrig check%s%s", is_default ? "" : " ",
                is_default ? "" : path);
}
