/* Which certificate authorities a transfer trusts. */
#pragma once

#include "client/auth/login.h"

#include <curl/curl.h>

/* The connection's own authority if it has one, otherwise the host's. */
void trust_apply(CURL *transfer, const struct connection *connection);
