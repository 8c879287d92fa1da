/* Asks an OIDC provider for a new id-token, as kubectl does: finds its token endpoint, and sends the refresh token. */
#pragma once

#include "client/http/http.h"

struct renewal;

/* Does so whenever the client's id-token runs out. Borrows both, and must be freed with the client. */
struct renewal *renewal_new(struct http *customer, const struct connection *connection);
void renewal_free(struct renewal *renewal);
