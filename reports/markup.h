/* XML and HTML, in which whatever is filled in stays text. */
#ifndef IDEMRIG_REPORTS_MARKUP_H
#define IDEMRIG_REPORTS_MARKUP_H

#include "harness/base/text.h"

/*
 * As buffer_printf, for the conversions %s, %zu, %lld and %.3f. A string is escaped for element
 * content and for attributes in double quotes alike, and NULL adds nothing.
 */
void markup_add(struct buffer *page, const char *format, ...) PRINTF_LIKE(2);

/* An HTML page's start, with its styles, up to and including its heading; and its end. */
void markup_open_page(struct buffer *page, const char *command, const char *target);
void markup_close_page(struct buffer *page);

#endif
