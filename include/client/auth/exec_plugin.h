/* Kubernetes' protocol for credential plugins: what a plugin is told, and what its answer means. */
#pragma once

#include "client/auth/credential.h"
#include "client/auth/kubeconfig.h"

enum interactivity { INTERACTIVE_NEVER, INTERACTIVE_IF_AVAILABLE, INTERACTIVE_ALWAYS };

struct exec_config {
    char *api_version;
    GStrv argv;
    GStrv environment;  /* ours, with the kubeconfig's additions */
    char *install_hint; /* or NULL */
    enum interactivity interactivity;
    cJSON *cluster_info; /* NULL unless the plugin is told of the cluster */
    unsigned wait_ms;    /* how long it may run without the terminal */
};

/* From a user's `exec` and the cluster's fields. */
struct exec_config *exec_config_new(const cJSON *exec, const cJSON *cluster, GError **error);
void exec_config_free(struct exec_config *config);

/* The whole environment for one run of the connection's plugin. */
GStrv exec_plugin_environment(const struct exec_config *config, const struct connection *connection, bool interactive);
/* Fills in an empty credential, and its expiry on g_get_real_time's clock (G_MAXINT64 for none). */
bool exec_plugin_read(const struct exec_config *config, const GString *output, struct credential *credential,
                      gint64 *expiry, GError **error);
