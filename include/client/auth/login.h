/* How a kubeconfig's user proves who they are. Nothing in here may be shown or logged. */
#pragma once

#include "client/auth/credential.h"
#include "client/auth/kubeconfig.h"

struct login {
    struct credential given; /* as of loading */
    char *token_file, *certificate_file, *key_file;
    char *user;               /* its name in the kubeconfig */
    struct oidc *oidc;        /* or NULL; changes as its tokens are renewed */
    struct exec_config *exec; /* NULL unless a plugin is the only source */
};

/* Fills in an empty login from the user's entry and the flags. Opens no file. */
bool login_resolve(struct login *login, const struct kubeconfig_entry *user, const cJSON *cluster,
                   const struct kube_flags *flags, GError **error);
/* Sends this name and password, which may be NULL, in place of any token. */
void login_use_password(struct login *login, const char *name, const char *password);
/* Reads the token and certificate files into `given`. */
bool login_read_files(struct login *login, GError **error);
/* Reads what others may have renewed on disk into `credential`, which keeps whatever cannot be read. */
void login_read_again(const struct login *login, struct credential *credential);
/* What to do when the server does not accept this login. */
const char *login_advice(const struct login *login);
void login_free(struct login *login);

/* Certificates and keys are given by a flag, as the file `key`, or in base64 as `key`-data. Sets `file` or `pem`, or
 * neither when there is none. */
bool pem_locate(const cJSON *fields, const char *key, const char *flag, char **file, char **pem, GError **error);
/* Reads `file`, unless it is NULL, into `pem`. `key` names the field in an error. */
bool pem_read(const char *key, const char *file, char **pem, GError **error);
/* The text of a small file, such as a token's. `key` names the field in an error. */
char *login_read_file(const char *key, const char *path, GError **error);
