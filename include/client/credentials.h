/* Keeps a connection's credential fresh: reads its files again, or runs its plugin, one run at a time. */
#pragma once

#include "client/http.h"
#include "client/login.h"

struct credentials;

/* `settled` is called from the main loop when a plugin has given a credential or failed to. */
struct credentials *credentials_new(const struct connection *connection, struct terminal_loan terminal,
                                    void (*settled)(void *data), void *data);
/* Ends a plugin that is still running, and takes the terminal back from it. */
void credentials_free(struct credentials *credentials);

/* The credential to send now, valid until the main loop goes on. NULL with no error means: ask again once settled. */
const struct credential *credentials_get(struct credentials *credentials, GError **error);
/* A number that changes whenever the credential does. */
unsigned credentials_edition(const struct credentials *credentials);
/* Tells whether the server took that edition. */
void credentials_report(struct credentials *credentials, unsigned edition, bool accepted);
bool credentials_plugin_runs(const struct credentials *credentials);
