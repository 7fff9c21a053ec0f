/* Puts a value into a shell command so that the shell takes it as literal text. */
#ifndef IDEMRIG_INPUT_SHELL_QUOTE_H
#define IDEMRIG_INPUT_SHELL_QUOTE_H

#include "harness/base/text.h"

/*
 * Adds `value` to `command`, quoted to suit the quotes that are open at its end. Fails where no
 * quoting is safe for a value that needs some: in `backquotes`, ${braces}, $((sums)) and comments,
 * after a backslash, and from a here-document, or a `case` within parentheses, on.
 */
bool shell_quote_add(struct buffer *command, const char *value);

#endif
