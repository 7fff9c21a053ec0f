#include "mutants/consequence.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "mutants/operator_files.h"

const char *consequence_of(const char *operator_name, const char *term, const char *statement)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (operator_file("consequences"), index, entry)
        if (text_has_word(member_text(entry, "operators"), operator_name) &&
            pattern_allows(entry, "term", term) && pattern_allows(entry, "statement", statement))
            return member_text(entry, "says");
    return NULL;
}
