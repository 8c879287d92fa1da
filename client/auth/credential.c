#include "client/auth/credential.h"

void credential_copy(struct credential *to, const struct credential *from)
{
    text_replace(&to->authorization, g_strdup(from->authorization));
    text_replace(&to->certificate, g_strdup(from->certificate));
    text_replace(&to->key, g_strdup(from->key));
}

void credential_clear(struct credential *credential)
{
    credential_copy(credential, &(struct credential){ 0 });
}

bool credential_set_token(struct credential *credential, const char *token)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(token ? token : ""));
    for (const char *at = trimmed; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    if (*trimmed)
        text_replace(&credential->authorization, g_strconcat("Bearer ", trimmed, NULL));
    return *trimmed;
}
