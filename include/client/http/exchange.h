/* One attempt at a request: a libcurl transfer set up for a connection, and the answer that it collects. */
#pragma once

#include "client/auth/login.h"
#include "client/http/request.h"

#include <curl/curl.h>

struct exchange {
    const struct connection *connection;
    const struct http_request *request;
    CURL *transfer;
    struct curl_slist *headers, *route;
    void (*on_sent)(void *owner); /* called from inside libcurl */
    void *owner;

    const char *unsent; /* the rest of the request's body */
    bool sent, streaming;
    int status, retry_after;
    GString *body;
    char *warning;
    const char *stopped; /* why one of our callbacks ended the transfer */
    char detail[CURL_ERROR_SIZE];
};

/* Borrows the connection and the request, whose method must be set. */
struct exchange *exchange_new(const struct connection *connection, const struct http_request *request,
                              const struct credential *credential);
/* The transfer must be in no pool. Accepts NULL. */
void exchange_free(struct exchange *exchange);
struct exchange *exchange_of(CURL *transfer);

/* Why an exchange that libcurl ended with `result` failed, in plain words and with the next step; NULL if it did not.
 */
GError *exchange_diagnose(const struct exchange *exchange, CURLcode result);
/* Likewise for one that ran out of time. The exchange is NULL if it was never started. */
GError *exchange_diagnose_timeout(const struct connection *connection, const struct exchange *exchange, int timeout_ms);
