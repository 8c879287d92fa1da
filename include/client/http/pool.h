/* libcurl's transfers and their shared connections, driven by GLib's default main context. Idle, it never wakes. */
#pragma once

#include <curl/curl.h>

struct pool;

/* `ended` gets each transfer that is over, already out of the pool. It may add and remove others. */
struct pool *pool_new(void (*ended)(CURL *transfer, CURLcode result));
/* Closes every connection. The pool must be empty. */
void pool_free(struct pool *pool);

void pool_add(struct pool *pool, CURL *transfer);
void pool_remove(struct pool *pool, CURL *transfer);
