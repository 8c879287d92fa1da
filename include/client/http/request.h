/* A request to an API server, and its reply. */
#pragma once

#include "model/base/base.h"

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
    const char *body;         /* of a write; NULL means {} */
    int timeout_ms;           /* for the whole exchange, counted from when a credential is at hand; 0 for none */
    /* If set, takes a 2xx body piece by piece, beginning with an empty piece when the headers are in. Returning
     * false ends the call with an error. It must not call into this module. */
    bool (*stream)(const char *bytes, size_t length, void *data);
    /* Called once, never from inside http_send. It may send, cancel and reset, but not free the client. */
    void (*done)(const struct http_reply *reply, void *data);
    void *data;
};
