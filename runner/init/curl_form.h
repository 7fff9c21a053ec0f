/* The fields of curl's -F and --form-string, as a target's `form` holds them. */
#ifndef IDEMRIG_RUNNER_INIT_CURL_FORM_H
#define IDEMRIG_RUNNER_INIT_CURL_FORM_H

#include "runner/init/curl_data.h"

/* Adds NAME=CONTENT to `form`. A file's content is copied, so that the target stands alone. */
bool curl_form_add(json_t *form, const char *field, bool is_literal, file_reader *read,
                   struct error *error);

#endif
