/* Chooses a server's proxy by kubectl's rules, which are not libcurl's. */
#pragma once

#include "model/base/base.h"

/* Sets `proxy` to `configured` (the cluster's proxy-url, or NULL), else to what the environment says, else to NULL.
 * Its scheme is as libcurl spells it, and it always has a port. */
bool proxy_choose(GUri *server, const char *configured, GUri **proxy, GError **error);
/* Whether a NO_PROXY list covers the server. */
bool proxy_is_bypassed(const char *list, GUri *server);
