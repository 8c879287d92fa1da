/* A plain HTTP/1.1 server on loopback, in the test's own main loop, that gives prepared answers in order. */
#pragma once

#include "model/base/base.h"

/* Two answers that are not sent as they stand. */
#define HANG_UP "hang up"
#define SAY_NOTHING ""

struct scripted_server {
    int port;
    GPtrArray *requests; /* each as text, with its head and body */
    GQueue answers;
    GPtrArray *peers;
    int listener;
    guint source;
};

struct scripted_server *scripted_server_new(void);
void scripted_server_free(struct scripted_server *server);
/* Queues these exact bytes for the next request. With none queued, a request gets an empty 200. */
void scripted_server_send(struct scripted_server *server, const char *bytes);
/* Queues a whole answer. `headers` ends each line with CRLF. */
void scripted_server_answer(struct scripted_server *server, int status, const char *headers, const char *body);

/* Runs the main loop until the condition holds. A test that would wait for ever is ended by SIGALRM. */
#define RUN_UNTIL(condition)                                                                                           \
    for (scripted_timeout(60); !(condition) || scripted_timeout(0);)                                                   \
    g_main_context_iteration(NULL, TRUE)

/* Sets the alarm, and returns false. */
bool scripted_timeout(unsigned seconds);
