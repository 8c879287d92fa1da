#include "model/base/variable.h"

#include "model/base/base.h"

bool is_unresolved(const char *text)
{
    for (const char *at = text; at && (at = strpbrk(at, "${")); at++)
        if (at[1] == '{' || (at[0] == '$' && (at[1] == '(' || g_ascii_isupper(at[1]))))
            return true;
    return false;
}
