/* Finds and merges kubeconfig files as kubectl does, and resolves one context. */
#pragma once

#include "model/base.h"

/* kubectl's flags of the same names; NULL or false when not given. */
struct kube_flags {
    char *kubeconfig, *context, *cluster, *user, *server, *token, *as, *as_uid;
    GStrv as_groups;
    char *certificate_authority, *client_certificate, *client_key, *tls_server_name;
    gboolean insecure_skip_tls_verify;
};

/* A resolved context. */
struct connection {
    char *context;   /* never NULL, like user and server */
    char *user;      /* the kubeconfig's name for the user */
    char *as;        /* the impersonated user, or NULL */
    char *server;    /* without any user:password, so that it can be shown */
    char *namespace; /* or NULL */
};

struct connection *connection_load(const struct kube_flags *flags, GError **error);
void connection_free(struct connection *connection);
AUTO_FREE(connection, connection_free)

/* The names of all contexts, sorted; empty when no kubeconfig can be read. */
GStrv kubeconfig_contexts(const struct kube_flags *flags);
