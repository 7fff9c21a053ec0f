/*
 * How a list is paged. A check makes thousands of writes, so an effect that read only the first
 * page would soon stop seeing them.
 */
#ifndef IDEMRIG_RUNNER_INIT_PAGING_H
#define IDEMRIG_RUNNER_INIT_PAGING_H

#include "runner/init/sandbox.h"
#include "runner/openapi/sample.h"

/* The query parameter of a GET that sets the size of a page, or NULL. */
const struct slot *paging_size(const struct sample *sample);

/* An effect's `next` as a new value, if the page names its successor by a link or a cursor. */
json_t *paging_next(const struct sample *sample, const struct sandbox_answer *page);

/*
 * The same for a list that goes on after the id of its last item, as with `starting_after`. `list`
 * points to the items, of which a full page has `size`.
 */
json_t *paging_after_last(const struct sample *sample, const struct sandbox_answer *page,
                          const char *list, json_int_t size);

#endif
