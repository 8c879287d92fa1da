#include "client/auth/address.h"

#include <arpa/inet.h>

bool address_is_host(const char *text)
{
    if (g_hostname_is_ip_address(text))
        return true;
    g_autofree char *ascii = g_utf8_validate(text, -1, NULL) ? g_hostname_to_ascii(text) : NULL;
    return ascii && *ascii && !ascii[strspn(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._")];
}

GUri *address_parse(const char *text)
{
    g_autofree char *whole = g_strconcat(strstr(text, "://") ? "" : "http://", text, NULL);
    g_autoptr(GUri) address = g_uri_parse(whole, G_URI_FLAGS_ENCODED | G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!address || !g_uri_get_host(address) || !address_is_host(g_uri_get_host(address)))
        return NULL;
    return g_steal_pointer(&address);
}

int address_port(GUri *address)
{
    const char *scheme = g_uri_get_scheme(address);
    if (g_uri_get_port(address) >= 0)
        return g_uri_get_port(address);
    return same(scheme, "https") ? 443 : same(scheme, "http") ? 80 : 1080;
}

bool address_is_loopback(GUri *address)
{
    const char *host = g_uri_get_host(address);
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return g_ascii_strcasecmp(host, "localhost") == 0;
}

char *address_text(GUri *address, const char *host)
{
    char *text = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(address), NULL, host ? host : g_uri_get_host(address),
                            g_uri_get_port(address), g_uri_get_path(address), NULL, NULL);
    for (size_t length = strlen(text); text[length - 1] == '/'; length--)
        text[length - 1] = '\0';
    return text;
}

char *address_join(const char *host, int port)
{
    return strchr(host, ':') ? g_strdup_printf("[%s]:%d", host, port) : g_strdup_printf("%s:%d", host, port);
}
