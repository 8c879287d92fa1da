/* Finds and merges kubeconfig files as kubectl does, and resolves one context. */
#pragma once

#include "model/base/base.h"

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

    char *detour; /* "cluster NAME" or "server URL" when a flag chooses another server than the context's; or NULL */
    GStrv contexts_there; /* in that case, the contexts that use this server */

    GUri *address; /* the server, parsed, with its path still escaped */
    GUri *proxy;   /* or NULL; may hold a password */
    bool secure;   /* https */
    bool insecure; /* the server's certificate is not checked */
    bool compress;
    char *tls_server_name;
    char *authority;          /* PEM; when set, the only CA that is trusted */
    char *authority_file;     /* where it comes from, if from a file */
    GPtrArray *impersonation; /* whole header lines */
    struct login *login;      /* never NULL */
};

struct connection *connection_load(const struct kube_flags *flags, GError **error);
void connection_free(struct connection *connection);
AUTO_FREE(connection, connection_free)

/* The names of all contexts, sorted; empty when no kubeconfig can be read. */
GStrv kubeconfig_contexts(const struct kube_flags *flags);

/* The rest are the steps of connection_load. */

/* One named cluster, user or context. Its fields have the right types, and its paths are absolute. */
struct kubeconfig_entry {
    const char *file;
    const cJSON *fields; /* may be NULL */
};

struct kubeconfig {
    const char *current_context;        /* or NULL */
    GTree *clusters, *users, *contexts; /* of struct kubeconfig_entry, by name */
    GPtrArray *files, *documents;       /* what was read, which the rest points into */
    char *searched;                     /* where files were looked for, in words */
};

struct kubeconfig *kubeconfig_new(void);
void kubeconfig_free(struct kubeconfig *config);
AUTO_FREE(kubeconfig, kubeconfig_free)

/* Takes the document of the file at `path`, and adds what is not yet defined. */
bool kubeconfig_merge(struct kubeconfig *config, const char *path, cJSON *document, GError **error);
/* Reads the file at `path`, or without one the files that the environment names. */
struct kubeconfig *kubeconfig_load(const char *path, GError **error);
/* A text field, or NULL when it is absent or empty, which mean the same in a kubeconfig. */
const char *kubeconfig_text(const cJSON *fields, const char *key);

/* Picks the context and applies the flags, but opens none of the files that they name. */
struct connection *connection_resolve(const struct kubeconfig *config, const struct kube_flags *flags, GError **error);
