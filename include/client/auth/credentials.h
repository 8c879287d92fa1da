/* Keeps a connection's credential fresh: reads its files again, or runs its plugin, one run at a time. */
#pragma once

#include "client/auth/login.h"

/* How a credential plugin reaches the user. Every callback may be NULL. With `take_back` set, the terminal is taken to
 * be in use, and a plugin cannot open it unless it is lent. */
struct plugin_terminal {
    bool (*lend)(void *data); /* frees the terminal for a plugin; false when there is none to give */
    void (*take_back)(void *data);
    void (*show)(const char *line, void *data); /* a line of a plugin's stderr, such as a login URL; unsanitised */
    void *data;
};

struct credentials;

/* `reconciled` is called from the main loop when a plugin has given a credential or failed to. */
struct credentials *credentials_new(const struct connection *connection, struct plugin_terminal terminal,
                                    void (*reconciled)(void *data), void *data);
/* Ends a plugin that is still running, and takes the terminal back from it. */
void credentials_free(struct credentials *credentials);

/* The credential to send now, valid until the main loop goes on. NULL with no error means: ask again once reconciled.
 */
const struct credential *credentials_get(struct credentials *credentials, GError **error);
/* A number that changes whenever the credential does. */
unsigned credentials_generation(const struct credentials *credentials);
/* Records whether the server accepted that generation of the credential. */
void credentials_report(struct credentials *credentials, unsigned generation, bool accepted);
bool credentials_plugin_runs(const struct credentials *credentials);
/* Whether the OIDC id-token must be renewed before there is a credential. */
bool credentials_await_renewal(const struct credentials *credentials);
void credentials_renewed(struct credentials *credentials, const cJSON *answer, const GError *failure);
