/* A user's `auth-provider: oidc`: its tokens, and the kubeconfig in which they are shared with kubectl. */
#pragma once

#include "client/auth/kubeconfig.h"

struct oidc;

struct oidc *oidc_new(const struct kubeconfig_entry *user, const char *name);
void oidc_free(struct oidc *oidc);

/* The provider's `config`, with the latest tokens. */
const cJSON *oidc_config(const struct oidc *oidc);
const char *oidc_field(const struct oidc *oidc, const char *key);
bool oidc_can_renew(const struct oidc *oidc);
/* Shortly before the id-token expires, on g_get_real_time's clock; 0 without one, and G_MAXINT64 if it does not say. */
gint64 oidc_renewal_time(const struct oidc *oidc);

/* Reloads the entry from the file if another program has changed it. */
void oidc_read_again(struct oidc *oidc);
/* Either may be NULL. Stores them in the file too; returns a warning if a new refresh token could not be. */
char *oidc_take_tokens(struct oidc *oidc, const char *id_token, const char *refresh_token);
