#include "client/auth/login.h"

#include "assert_holds.h"
#include "client/auth/exec_plugin.h"
#include "client/text/yaml.h"

#define SERVER "server: https://a.test"
#define EXEC "exec: {apiVersion: client.authentication.k8s.io/v1beta1, "
/* "-----BEGIN X-----END " */
#define PEM "LS0tLS1CRUdJTiBYLS0tLS1FTkQg"

static struct connection *resolve_text(const char *text, struct kube_flags flags, GError **error)
{
    g_autoptr(kubeconfig) config = kubeconfig_new();
    cJSON *document = yaml_read("test", text, strlen(text), NULL);
    assert_non_null(document);
    if (!kubeconfig_merge(config, "/kube/config", document, error))
        return NULL;
    return connection_resolve(config, &flags, error);
}

static struct connection *resolve(const char *cluster, const char *user, struct kube_flags flags, GError **error)
{
    g_autofree char *text = g_strdup_printf("current-context: c\n"
                                            "contexts: [{name: c, context: {cluster: k, user: u, namespace: ns}}]\n"
                                            "clusters: [{name: k, cluster: {%s}}]\n"
                                            "users: [{name: u, user: {%s}}]\n",
                                            cluster, user);
    return resolve_text(text, flags, error);
}

static struct connection *accept_these(const char *cluster, const char *user, struct kube_flags flags)
{
    g_autoptr(GError) error = NULL;
    struct connection *result = resolve(cluster, user, flags, &error);
    assert_string_equal(error ? error->message : "", "");
    return result;
}

static void mistakes_are_named_without_quoting_secrets(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        { "", "", "cluster \"k\" in /kube/config: it has no server" },
        { "server: 'ftp://u:hush@a.test'", "", "not a URL" },
        { "server: 'https://a b'", "", "not a URL" },
        { SERVER ", insecure-skip-tls-verify: 'true'", "", "/kube/config:3: insecure-skip-tls-verify must be true or" },
        { SERVER ", insecure-skip-tls-verify: true, certificate-authority: ca", "", "remove one" },
        { SERVER ", certificate-authority: ca, certificate-authority-data: " PEM, "", "remove one" },
        { SERVER ", certificate-authority-data: DATA+OMITTED", "", "not the base64 of a whole PEM file" },
        { SERVER ", tls-server-name: a.test/x", "", "must be a host name" },
        { SERVER, "token: [hush]", "/kube/config:4: token must be text" },
        { SERVER, "token: \"hush\\r\\nHost: x\"", "user \"u\" in /kube/config: the token is blank or has a line" },
        { SERVER, "token: hush, username: a", "remove one" },
        { SERVER, "client-certificate: crt", "needs client-key" },
        { SERVER, "client-certificate: crt, client-key-data: hush", "client-key-data is not" },
        { SERVER, "as: ' '", "blank" },
        { SERVER, "as: a, as-groups: [\"b\\nX: y\"]", "control character" },
        { SERVER, "as-groups: [a]", "needs a user too" },
        { SERVER, "auth-provider: {name: gcp}", "gke-gcloud-auth-plugin" },
        { SERVER, "auth-provider: {name: azure}", "kubelogin" },
        { SERVER, "auth-provider: {name: oidc}", "no id-token" },
        { SERVER, "auth-provider: {name: oidc}, exec: {}", "remove one" },
        { SERVER, EXEC "}", "no command" },
        { SERVER, EXEC "command: c, args: [1]}", "args must be a list of text" },
        { SERVER, EXEC "command: c, env: [{value: hush}]}", "needs a name" },
        { SERVER, "exec: {command: c, apiVersion: client.authentication.k8s.io/v1alpha1}", "v1 or v1beta1" },
        { SERVER, "exec: {command: c, apiVersion: client.authentication.k8s.io/v1}", "interactiveMode must be" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(resolve(cases[i][0], cases[i][1], (struct kube_flags){ 0 }, &error));
        assert_holds(error->message, cases[i][2]);
        assert_null(strstr(error->message, "hush"));
    }
}

static void what_is_missing_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "[]", "not a kubeconfig" },
        { "kind: Namespace", "not a kubeconfig" },
        { "# empty", "defines no context" },
        { "contexts: [{name: b}, null, {name: a}]", "sets no current-context; choose one with --context: a, b" },
        { "{current-context: x, contexts: [{name: a}]}", "no context \"x\"" },
        { "{current-context: a, contexts: [{name: a}]}", "names no cluster" },
        { "{current-context: a, contexts: [{name: a, context: {cluster: k}}]}", "no cluster \"k\"" },
        { "users:\n- name: a\n- name: a\n", "/kube/config:3: the user \"a\" is defined twice" },
        { "users:\n- name: 7\n", "/kube/config:2: name must be text" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(resolve_text(cases[i][0], (struct kube_flags){ 0 }, &error));
        assert_holds(error->message, cases[i][1]);
    }
}

static void a_server_is_shown_without_its_password(void **state)
{
    (void)state;
    struct connection *result = accept_these("server: 'https://me:hush@[::1]:1/a/'", "", (struct kube_flags){ 0 });
    assert_string_equal(result->server, "https://[::1]:1/a");
    assert_string_equal(result->context, "c");
    assert_string_equal(result->user, "u");
    assert_string_equal(result->namespace, "ns");
    connection_free(result);
}

static void plain_http_gets_no_credential(void **state)
{
    (void)state;
    struct connection *result =
        accept_these("server: 'a.test:8001'", "tokenFile: t, as: me", (struct kube_flags){ .token = "hush" });
    assert_string_equal(result->server, "http://a.test:8001");
    assert_null(result->login->given.authorization);
    assert_null(result->login->token_file);
    assert_string_equal(result->as, "me");
    connection_free(result);
}

static void flags_replace_what_the_file_says(void **state)
{
    (void)state;
    struct kube_flags flags = {
        .server = "https://b.test", .token = "flag", .certificate_authority = "ca", .as_groups = (char *[]){ "g", NULL }
    };
    struct connection *result = accept_these(SERVER ", tls-server-name: c.test, insecure-skip-tls-verify: true",
                                             "tokenFile: t, as: me, as-groups: [other]", flags);
    assert_string_equal(result->server, "https://b.test");
    assert_null(result->tls_server_name);
    assert_false(result->insecure);
    assert_string_equal(result->authority_file, "ca");
    assert_null(result->login->token_file);
    assert_string_equal(result->login->given.authorization, "Bearer flag");
    assert_int_equal(result->impersonation->len, 2);
    assert_string_equal(result->impersonation->pdata[1], "Impersonate-Group: g");
    connection_free(result);
}

static void compression_is_for_distant_servers(void **state)
{
    (void)state;
    static const struct {
        const char *cluster;
        bool compress;
    } cases[] = {
        { SERVER, true },
        { SERVER ", disable-compression: true", false },
        { "server: https://localhost", false },
        { "server: https://localhost, proxy-url: 'socks5://bastion.test'", true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct connection *result = accept_these(cases[i].cluster, "", (struct kube_flags){ 0 });
        assert_int_equal(result->compress, cases[i].compress);
        connection_free(result);
    }
}

static void only_a_command_with_a_slash_is_a_path(void **state)
{
    (void)state;
    static const char *const cases[][2] = { { EXEC "command: ../bin/login}", "/bin/login" },
                                            { EXEC "command: login, args: null}", "login" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct connection *result = accept_these(SERVER, cases[i][0], (struct kube_flags){ 0 });
        assert_string_equal(result->login->exec->argv[0], cases[i][1]);
        connection_free(result);
    }
}

int main(void)
{
    g_setenv("NO_PROXY", "*", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_named_without_quoting_secrets),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(a_server_is_shown_without_its_password),
        cmocka_unit_test(plain_http_gets_no_credential),
        cmocka_unit_test(flags_replace_what_the_file_says),
        cmocka_unit_test(compression_is_for_distant_servers),
        cmocka_unit_test(only_a_command_with_a_slash_is_a_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
