#include "client/auth/proxy.h"

#include "client/auth/address.h"
#include "model/base/error.h"

#include <arpa/inet.h>

struct ip {
    unsigned char bytes[16];
    unsigned bits;
};

static bool read_ip(const char *text, struct ip *ip)
{
    ip->bits = inet_pton(AF_INET, text, ip->bytes) == 1 ? 32 : inet_pton(AF_INET6, text, ip->bytes) == 1 ? 128 : 0;
    return ip->bits > 0;
}

/* `network` is an IP address, with or without a prefix length. */
static bool network_holds(const char *network, const struct ip *host)
{
    g_auto(GStrv) parts = g_strsplit(network, "/", 2);
    struct ip base;
    guint64 prefix = host->bits;
    if (!parts[0] || !read_ip(parts[0], &base) || base.bits != host->bits ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, host->bits, &prefix, NULL)))
        return false;
    for (unsigned bit = 0; bit < prefix; bit++)
        if ((base.bytes[bit / 8] ^ host->bytes[bit / 8]) & (0x80U >> bit % 8))
            return false;
    return true;
}

/* "a.com" matches itself and its subdomains; ".a.com" and "*.a.com" only the subdomains. */
static bool domain_holds(const char *domain, const char *host)
{
    if (g_str_has_prefix(domain, "*."))
        domain++;
    g_autofree char *suffix = g_strconcat(*domain == '.' ? "" : ".", domain, NULL);
    return *domain && (same(domain, host) || g_str_has_suffix(host, suffix));
}

/* Cuts a ":port" and brackets off the entry, and returns what is left; NULL if it names another port. */
static const char *host_for_port(char *entry, int port)
{
    char *colon = strrchr(entry, ':');
    bool bracketed = colon && *entry == '[' && colon[-1] == ']';
    if (!colon || (!bracketed && colon != strchr(entry, ':')))
        return entry;
    if (colon[1] && !g_ascii_string_to_signed(colon + 1, 10, port, port, NULL, NULL))
        return NULL;
    colon[bracketed ? -1 : 0] = '\0';
    return bracketed ? entry + 1 : entry;
}

bool proxy_is_bypassed(const char *list, GUri *server)
{
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(server), -1);
    g_autofree char *lower = g_ascii_strdown(list, -1);
    g_auto(GStrv) entries = g_strsplit(lower, ",", 0);
    struct ip ip;
    bool numeric = read_ip(host, &ip);
    for (char **entry = entries; *entry; entry++) {
        if (same(g_strstrip(*entry), "*"))
            return true;
        const char *pattern = host_for_port(*entry, address_port(server));
        if (pattern && (numeric ? network_holds(pattern, &ip) : domain_holds(pattern, host)))
            return true;
    }
    return false;
}

/* The variable in capitals, or else in lower case; NULL when both are unset or empty. */
static const char *variable(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *value = g_getenv(name);
    if (!value || !*value)
        value = g_getenv(lower);
    return value && *value ? value : NULL;
}

static GUri *read_proxy(const char *text, const char *origin, GError **error)
{
    g_autoptr(GUri) given = address_parse(text);
    const char *scheme = given ? g_uri_get_scheme(given) : NULL;
    /* kubectl's socks5 leaves name lookups to the proxy, which libcurl spells socks5h. */
    if (same(scheme, "socks5"))
        scheme = "socks5h";
    if (!same(scheme, "http") && !same(scheme, "https") && !same(scheme, "socks5h")) {
        /* The text is not quoted, as it may hold a password. */
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "%s is not an http://, https:// or socks5:// URL", origin);
        return NULL;
    }
    return g_uri_build(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(given), g_uri_get_host(given),
                       address_port(given), "", NULL, NULL);
}

bool proxy_choose(GUri *server, const char *configured, GUri **proxy, GError **error)
{
    const char *name = same(g_uri_get_scheme(server), "https") ? "HTTPS_PROXY" : "HTTP_PROXY";
    const char *inherited = variable(name), *bypass = variable("NO_PROXY");
    *proxy = NULL;
    if (configured)
        *proxy = read_proxy(configured, "proxy-url", error);
    else if (inherited && !address_is_loopback(server) && !(bypass && proxy_is_bypassed(bypass, server)))
        *proxy = read_proxy(inherited, name, error);
    else
        return true;
    return *proxy != NULL;
}
