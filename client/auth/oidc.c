#include "client/auth/oidc.h"

#include "client/text/input.h"
#include "model/base/json.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RENEW_EARLY_S = 10 };

struct oidc {
    char *file, *user;
    cJSON *stored;  /* as it was last read from the file */
    cJSON *current; /* differs from that if the file could not be written */
};

static const cJSON *config_of(const struct kubeconfig_entry *user)
{
    return user ? json_get(json_get(user->fields, "auth-provider"), "config") : NULL;
}

static void take_config(struct oidc *oidc, const cJSON *config)
{
    cJSON_Delete(oidc->stored);
    cJSON_Delete(oidc->current);
    oidc->stored = cJSON_Duplicate(config, true);
    oidc->current = cJSON_Duplicate(config, true);
}

struct oidc *oidc_new(const struct kubeconfig_entry *user, const char *name)
{
    struct oidc *oidc = g_new(struct oidc, 1);
    *oidc = (struct oidc){ .file = g_strdup(user->file), .user = g_strdup(name) };
    take_config(oidc, config_of(user));
    return oidc;
}

void oidc_free(struct oidc *oidc)
{
    if (!oidc)
        return;
    take_config(oidc, NULL);
    g_free(oidc->file);
    g_free(oidc->user);
    g_free(oidc);
}

const cJSON *oidc_config(const struct oidc *oidc)
{
    return oidc->current;
}

const char *oidc_field(const struct oidc *oidc, const char *key)
{
    return kubeconfig_text(oidc->current, key);
}

bool oidc_can_renew(const struct oidc *oidc)
{
    return oidc_field(oidc, "refresh-token") && oidc_field(oidc, "idp-issuer-url") && oidc_field(oidc, "client-id");
}

/* A JWT's second part is its claims, in base64 with - and _ and without padding. */
gint64 oidc_renewal_time(const struct oidc *oidc)
{
    if (!oidc_field(oidc, "id-token"))
        return 0;
    g_auto(GStrv) parts = g_strsplit(oidc_field(oidc, "id-token"), ".", 3);
    g_autofree char *padded = g_strconcat(parts[1] ? parts[1] : "", "===", NULL);
    padded[strlen(padded) / 4 * 4] = '\0';
    gsize length = 0;
    g_autofree guchar *text = g_base64_decode(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), &length);
    g_autoptr(cJSON) claims = cJSON_ParseWithLength((const char *)text, length);
    const cJSON *expiry = json_get(claims, "exp");
    if (!cJSON_IsNumber(expiry))
        return G_MAXINT64;
    return ((gint64)CLAMP(expiry->valuedouble, 0, G_MAXUINT32) - RENEW_EARLY_S) * G_USEC_PER_SEC;
}

/* A pipe, such as a shell's <(...), can be read only once. */
static bool has_file(const struct oidc *oidc)
{
    return g_file_test(oidc->file, G_FILE_TEST_IS_REGULAR);
}

void oidc_read_again(struct oidc *oidc)
{
    g_autoptr(kubeconfig) file = has_file(oidc) ? kubeconfig_load(oidc->file, NULL) : NULL;
    const cJSON *config = file ? config_of(g_tree_lookup(file->users, oidc->user)) : NULL;
    if (cJSON_IsObject(config) && !cJSON_Compare(config, oidc->stored, true))
        take_config(oidc, config);
}

/* Replaces the value in place, so that comments and layout stay. A JSON string is YAML too. */
static bool replace_value(const struct oidc *oidc, GString *text, const char *key)
{
    const char *old = kubeconfig_text(oidc->stored, key);
    g_autofree char *escaped = old ? g_regex_escape_string(old, -1) : NULL;
    g_autofree char *pattern =
        old ? g_strdup_printf("\\b%s[\"']?\\s*:\\s*\\K([\"']?)%s\\1(?![^\\s,}])", key, escaped) : NULL;
    g_autoptr(GRegex) regex = old ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    if (!regex || !g_regex_match(regex, text->str, 0, NULL))
        return false;
    g_autofree char *quoted = json_print(json_get(oidc->current, key));
    g_autofree char *replaced = g_regex_replace_literal(regex, text->str, -1, 0, quoted, 0, NULL);
    if (replaced)
        g_string_assign(text, replaced);
    return replaced != NULL;
}

static bool rewrite(const struct oidc *oidc)
{
    g_autofree char *path = realpath(oidc->file, NULL);
    struct stat status;
    bool writable = path && stat(path, &status) == 0 && access(path, W_OK) == 0;
    g_autoptr(GString) text = writable ? input_read_file(path, NULL) : NULL;
    if (!text || !replace_value(oidc, text, "refresh-token"))
        return false;
    replace_value(oidc, text, "id-token");
    if (!g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                  (int)(status.st_mode & 0777), NULL))
        return false;
    return chown(path, status.st_uid, status.st_gid) == 0 || status.st_uid == geteuid(); /* as under sudo */
}

/* Under the lock that kubectl takes. */
static bool store(const struct oidc *oidc)
{
    g_autofree char *lock = g_strconcat(oidc->file, ".lock", NULL);
    int held = has_file(oidc) ? open(lock, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0) : -1;
    if (held < 0)
        return false;
    bool stored = rewrite(oidc);
    close(held);
    unlink(lock);
    return stored;
}

static void set_field(cJSON *config, const char *key, const char *value)
{
    if (!value || !*value)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(config, key);
    json_add_text(config, key, value);
}

char *oidc_take_tokens(struct oidc *oidc, const char *id_token, const char *refresh_token)
{
    set_field(oidc->current, "id-token", id_token);
    set_field(oidc->current, "refresh-token", refresh_token);
    bool rotated = !same(oidc_field(oidc, "refresh-token"), kubeconfig_text(oidc->stored, "refresh-token"));
    if (store(oidc)) {
        set_field(oidc->stored, "refresh-token", oidc_field(oidc, "refresh-token"));
        set_field(oidc->stored, "id-token", kubeconfig_text(oidc->stored, "id-token") ? id_token : NULL);
        return NULL;
    }
    return rotated ? g_strdup_printf("the new OIDC refresh-token could not be stored in %s, so the next command may "
                                     "need a new login",
                                     oidc->file)
                   : NULL;
}
