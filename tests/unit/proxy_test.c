#include "client/auth/proxy.h"

#include "assert_holds.h"
#include "client/auth/address.h"

static void no_proxy_follows_kubectls_rules(void **state)
{
    (void)state;
    static const struct {
        const char *list, *server;
        bool bypassed;
    } cases[] = {
        { "*", "https://a.test", true },
        { "x.test, A.test ", "https://a.TEST", true },
        { "a.test", "https://api.a.test", true },
        { "a.test", "https://data.test", false },
        { ".a.test", "https://api.a.test", true },
        { ".a.test", "https://a.test", false },
        { "*.a.test", "https://api.a.test", true },
        { "*.a.test", "https://a.test", false },
        { "a.test:6443", "https://a.test:6443", true },
        { "a.test:6443", "https://a.test", false },
        { "a.test:443", "https://a.test", true },
        { "192.0.2.1", "https://192.0.2.1:6443", true },
        { "192.0.2.1:1", "https://192.0.2.1:6443", false },
        { "2.1", "https://192.0.2.1", false },
        { "192.0.2.0/25", "https://192.0.2.127", true },
        { "192.0.2.0/25", "https://192.0.2.128", false },
        { "192.0.2.0/33", "https://192.0.2.0", false },
        { "0.0.0.0/0", "https://a.test", false },
        { "0.0.0.0/0", "https://[2001:db8::1]", false },
        { "2001:db8::/32", "https://[2001:db8::1]", true },
        { "2001:db8:0::1", "https://[2001:db8::1]", true },
        { "[2001:db8::1]:443", "https://[2001:db8::1]", true },
        { "[2001:db8::1]:80", "https://[2001:db8::1]", false },
        { ",:,[]:,/,:443", "https://a.test", false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GUri) server = address_parse(cases[i].server);
        if (proxy_is_bypassed(cases[i].list, server) != cases[i].bypassed)
            fail_msg("NO_PROXY=%s is wrong about %s", cases[i].list, cases[i].server);
    }
}

/* The proxy's URL, "none", or the error, under these variables alone. */
static char *choice(const char *url, const char *configured, const char *variables)
{
    g_auto(GStrv) names = g_listenv(), pairs = g_strsplit_set(variables, " =", 0);
    for (char **name = names; *name; name++)
        if (strcasestr(*name, "_proxy"))
            g_unsetenv(*name);
    for (char **pair = pairs; *pair; pair += 2)
        g_setenv(pair[0], pair[1], TRUE);
    g_autoptr(GUri) server = address_parse(url), proxy = NULL;
    g_autoptr(GError) error = NULL;
    if (!proxy_choose(server, configured, &proxy, &error))
        return g_strdup(error->message);
    return proxy ? g_uri_to_string(proxy) : g_strdup("none");
}

static void the_proxy_is_chosen_as_kubectl_chooses_it(void **state)
{
    (void)state;
    static const struct {
        const char *server, *configured, *variables, *expected;
    } cases[] = {
        { "https://a.test", NULL, "", "none" },
        { "https://a.test", NULL, "HTTPS_PROXY=big:1 https_proxy=small:2", "http://big:1" },
        { "https://a.test", NULL, "HTTPS_PROXY= https_proxy=https://small", "https://small:443" },
        { "https://a.test", NULL, "HTTP_PROXY=p ALL_PROXY=p", "none" },
        { "http://a.test", NULL, "HTTP_PROXY=p HTTPS_PROXY=q", "http://p:80" },
        { "https://a.test", NULL, "HTTPS_PROXY=p no_proxy=a.test", "none" },
        { "https://a.test", NULL, "HTTPS_PROXY=p NO_PROXY=b.test no_proxy=a.test", "http://p:80" },
        { "https://localhost", NULL, "HTTPS_PROXY=p", "none" },
        { "https://127.8.0.1", NULL, "HTTPS_PROXY=p", "none" },
        { "https://[::1]", NULL, "HTTPS_PROXY=p", "none" },
        { "https://localhost", "socks5://u:a%40b@p", "HTTPS_PROXY=q NO_PROXY=*", "socks5h://u:a%40b@p:1080" },
        { "https://a.test", "ftp://u:hush@p", "", "proxy-url is not an http://, https:// or socks5:// URL" },
        { "https://a.test", NULL, "HTTPS_PROXY=http://", "HTTPS_PROXY is not an http://, https:// or socks5:// URL" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *chosen = choice(cases[i].server, cases[i].configured, cases[i].variables);
        assert_string_equal(chosen, cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_proxy_follows_kubectls_rules),
        cmocka_unit_test(the_proxy_is_chosen_as_kubectl_chooses_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
