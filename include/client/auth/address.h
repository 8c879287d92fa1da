/* The URLs of servers and proxies. */
#pragma once

#include "model/base/base.h"

/* Reads a URL, which is http if it has no scheme, and leaves its parts escaped. NULL unless it has a valid host. */
GUri *address_parse(const char *text);
/* Whether the text could be a host name or an IP address. */
bool address_is_host(const char *text);
/* The port, or the scheme's usual one. */
int address_port(GUri *address);
bool address_is_loopback(GUri *address);
/* The URL without user, password, query or trailing slash, and with `host` in place of its own unless that is NULL. */
char *address_text(GUri *address, const char *host);
/* "host:port", with an IPv6 host in brackets. */
char *address_join(const char *host, int port);
