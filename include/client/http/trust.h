/* Which certificate authorities a transfer trusts. */
#pragma once

#include "client/auth/login.h"

#include <curl/curl.h>

/* The connection's own authority if it has one, otherwise the host's, as SSL_CERT_FILE and SSL_CERT_DIR amend them. */
void trust_apply(CURL *transfer, const struct connection *connection);
