/* Finds a statement's text in the project's sources, whatever their language. */
#ifndef IDEMRIG_SOURCES_CODE_SEARCH_H
#define IDEMRIG_SOURCES_CODE_SEARCH_H

#include "harness/sources/frames.h"

/*
 * Where `code`, masked SQL or a script, is written. It has no file unless there is just one such
 * place. The source may break it over lines and strings, and spell its values in any way.
 */
struct frame code_search(const char *project, const char *code);

#endif
