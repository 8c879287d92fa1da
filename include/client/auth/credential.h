/* The credential that a request is sent with. It must never be shown or logged. */
#pragma once

#include "model/base/base.h"

/* Any part may be NULL. */
struct credential {
    char *authorization;     /* the header's value */
    char *certificate, *key; /* PEM */
};

void credential_copy(struct credential *to, const struct credential *from);
void credential_clear(struct credential *credential);
/* Makes it a bearer token, trimmed. False, with no change, when the token is empty or is not valid in a header. */
bool credential_set_token(struct credential *credential, const char *token);
