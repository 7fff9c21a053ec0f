/* Faults for the guards and the calls of a Lua script for Redis. */
#ifndef IDEMRIG_MUTANTS_LUA_H
#define IDEMRIG_MUTANTS_LUA_H

#include <jansson.h>

/*
 * `script` is a view (strings.h). Returns a new array of {"operator", "start", "end",
 * "replacement"}. It is empty for other text.
 */
json_t *lua_mutations(const char *script);

#endif
