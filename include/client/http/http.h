/* Authenticated requests to one API server, driven by GLib's default main context. Nothing here blocks. */
#pragma once

#include "client/auth/credentials.h"
#include "client/http/request.h"

struct http;
struct http_call;

/* Borrows the connection. With `read_only`, anything but a GET ends with ERROR_REFUSED and is never sent. */
struct http *http_new(const struct connection *connection, bool read_only, struct plugin_terminal terminal);
/* Drops the calls under way without calling them back. */
void http_free(struct http *http);

/* Copies the request. The call is valid until its `done` starts or it is cancelled. */
struct http_call *http_send(struct http *http, const struct http_request *request);
/* Ends a call without calling it back. Accepts NULL. */
void http_cancel(struct http_call *call);
/* Closes every connection; calls already sent end, from the main loop, with ERROR_UNREACHABLE and `why`. */
void http_reset(struct http *http, const char *why);
/* True while calls wait for a credential plugin, which may be waiting for a person. */
bool http_awaits_credential(const struct http *http);
/* `start_renewal` is called when calls wait for a new OIDC id-token. They go on with http_renewed, which takes the
 * provider's answer or the failure. */
void http_renew_by(struct http *http, void (*start_renewal)(void *data), void *data);
void http_renewed(struct http *http, const cJSON *answer, const GError *failure);
