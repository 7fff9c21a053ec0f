/* A target file in the making from an OpenAPI file, and how it is shown. */
#ifndef IDEMRIG_RUNNER_INIT_API_DRAFT_H
#define IDEMRIG_RUNNER_INIT_API_DRAFT_H

#include "reports/screen.h"
#include "runner/init/api_write.h"

struct api_draft {
    json_t *settings;   /* all but `writes` and `key`. Borrowed. */
    struct list writes; /* of struct api_write */
};

/* The file with those of the writes that go into a target, and no comments on them. The caller
 * frees. */
char *api_draft_trial_text(const struct api_draft *draft);

/* The whole file. The caller frees. */
char *api_draft_text(const struct api_draft *draft);

/* Lists the writes by what became of them. */
void api_draft_print(const struct api_draft *draft, struct screen *screen, bool shows_secrets);

size_t api_draft_count(const struct api_draft *draft, enum write_state state);

#endif
