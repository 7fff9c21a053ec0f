#include "mutants/runtime.h"

#include "harness/base/json.h"
#include "mutants/operator_files.h"

struct runtime runtime_of(enum language language)
{
    const json_t *table = operator_file("runtimes");
    const json_t *own = json_object_get(table, language_name(language));
    const json_t *probing =
        json_object_get(table, member_text_or(own, "probed_as", language_name(language)));
    return (struct runtime){.syntax_check = json_object_get(own, "syntax_check"),
                            .probe = member_text(probing, "probe"),
                            .probed = json_object_get(probing, "probed"),
                            .prelude = json_object_get(probing, "prelude")};
}
