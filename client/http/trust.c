#include "client/http/trust.h"

#include "client/text/input.h"

#include <unistd.h>

/* NULL if there is no such file. A libcurl that was built for another distribution looks in the wrong place. */
static const char *host_authorities(void)
{
    static const char *const places[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch, Gentoo */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* RHEL, Fedora, Amazon Linux */
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem", /* SUSE */
        "/etc/ssl/cert.pem",
    };
    const char *chosen = g_getenv("SSL_CERT_FILE");
    if (chosen && access(chosen, R_OK) == 0)
        return chosen;
    const char *built_in = curl_version_info(CURLVERSION_NOW)->cainfo;
    if (!built_in || access(built_in, R_OK) == 0)
        return built_in;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (access(places[i], R_OK) == 0)
            return places[i];
    return NULL;
}

static void add_certificates(GString *pem, const char *path)
{
    static const char begin[] = "-----BEGIN CERTIFICATE-----", end[] = "-----END CERTIFICATE-----";
    g_autoptr(GString) text = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_read_file(path, NULL) : NULL;
    for (const char *at = text ? text->str : "", *stop; (at = strstr(at, begin)) && (stop = strstr(at, end)); at = stop)
        g_string_append_printf(pem, "%.*s%s\n", (int)(stop - at), at, end);
}

/* Go trusts every file in these directories, beside the host's bundle. OpenSSL would find only those named by a hash.
 */
static const char *authorities_with(const char *directories)
{
    static GString *pem;
    if (pem)
        return pem->str;
    pem = g_string_new(NULL);
    add_certificates(pem, host_authorities());
    g_auto(GStrv) list = g_strsplit(directories, ":", -1);
    for (char **directory = list; *directory; directory++) {
        g_autoptr(GDir) entries = g_dir_open(*directory, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(*directory, name, NULL);
            add_certificates(pem, path);
        }
    }
    return pem->str;
}

static void set_files(CURL *transfer, const char *file)
{
    curl_easy_setopt(transfer, CURLOPT_CAINFO, file);
    curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO, file);
}

#if CURL_AT_LEAST_VERSION(7, 77, 0)
static void set_authority(CURL *transfer, const char *pem)
{
    struct curl_blob blob = { .data = (char *)pem, .len = strlen(pem), .flags = CURL_BLOB_COPY };
    curl_easy_setopt(transfer, CURLOPT_CAINFO_BLOB, &blob);
    curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO_BLOB, &blob);
    set_files(transfer, NULL);
}
#else
/* This libcurl reads an authority only from a file. Each authority gets an unnamed file that lasts as long as the
 * program. If it cannot be written, nothing is trusted. */
static void set_authority(CURL *transfer, const char *pem)
{
    static GHashTable *paths;
    if (!paths)
        paths = g_hash_table_new(g_str_hash, g_str_equal);
    FILE *file = g_hash_table_contains(paths, pem) ? NULL : tmpfile();
    if (file && fputs(pem, file) >= 0 && fflush(file) == 0)
        g_hash_table_insert(paths, g_strdup(pem), g_strdup_printf("/dev/fd/%d", fileno(file)));
    else if (file)
        fclose(file);
    const char *path = g_hash_table_lookup(paths, pem);
    set_files(transfer, path ? path : "/dev/null");
}
#endif

/* kubectl verifies an https:// proxy with the same authorities as the server. */
void trust_apply(CURL *transfer, const struct connection *connection)
{
    const char *directories = g_getenv("SSL_CERT_DIR");
    if (connection->authority || (directories && *directories && !connection->insecure)) {
        set_authority(transfer, connection->authority ? connection->authority : authorities_with(directories));
        /* The system's CAs stay trusted beside it until their directory is unset. */
        curl_easy_setopt(transfer, CURLOPT_CAPATH, NULL);
        curl_easy_setopt(transfer, CURLOPT_PROXY_CAPATH, NULL);
    } else if (connection->insecure) {
        curl_easy_setopt(transfer, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(transfer, CURLOPT_SSL_VERIFYHOST, 0L);
        curl_easy_setopt(transfer, CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(transfer, CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
    } else {
        set_files(transfer, host_authorities());
    }
}
