/* Authenticated requests to one API server, driven by GLib's default main context. Nothing here blocks. */
#pragma once

#include "client/kubeconfig.h"

/* How a credential plugin reaches the user. Every callback may be NULL. With `take_back` set, the terminal is taken to
 * be in use, and a plugin cannot open it unless it is lent. */
struct terminal_loan {
    bool (*lend)(void *data); /* frees the terminal for a plugin; false when there is none to give */
    void (*take_back)(void *data);
    void (*show)(const char *line, void *data); /* a line of a plugin's stderr, such as a login URL; unsanitised */
    void *data;
};

/* Two answers count as errors too: a redirect (ERROR_UNREACHABLE), and a 401 that is not an admission webhook's verdict
 * (ERROR_CREDENTIAL, with `sent` false), which a GET gets only after one more try with a fresh credential. */
struct http_reply {
    int status;          /* 0 when no answer began */
    const GError *error; /* set when the exchange did not complete, whatever the status */
    bool sent;           /* false when the request was certainly not acted on */
    const char *body;    /* never NULL; empty when it was streamed */
    int retry_after;     /* seconds, or 0 */
    const char *warning; /* the texts of the server's Warning headers, one a line, or NULL */
};

struct http_request {
    const char *method;       /* NULL means GET */
    const char *path;         /* with its query, already escaped */
    const char *accept;       /* NULL means JSON */
    const char *content_type; /* NULL means JSON */
    const char *body;
    int timeout_ms; /* for the whole exchange, counted from when a credential is at hand; 0 for none */
    /* If set, takes a 2xx body piece by piece, beginning with an empty piece when the headers are in. Returning
     * false ends the call with an error. It must not call into this module. */
    bool (*stream)(const char *bytes, size_t length, void *data);
    /* Called once, never from inside http_send. It may send, cancel and reset, but not free the client. */
    void (*done)(const struct http_reply *reply, void *data);
    void *data;
};

struct http;
struct http_call;

/* Borrows the connection. With `read_only`, anything but a GET ends with ERROR_REFUSED and is never sent. */
struct http *http_new(const struct connection *connection, bool read_only, struct terminal_loan terminal);
/* Drops the calls under way without calling them back. */
void http_free(struct http *http);

/* Copies the request. The call is valid until its `done` starts or it is cancelled. */
struct http_call *http_send(struct http *http, const struct http_request *request);
/* Ends a call without calling it back. Accepts NULL. */
void http_cancel(struct http_call *call);
/* Closes every connection; calls already sent end, from the main loop, with ERROR_UNREACHABLE and `why`. */
void http_reset(struct http *http, const char *why);
/* True while calls wait for a credential plugin, which may be waiting for a person. */
bool http_awaits_credential(const struct http *http);
