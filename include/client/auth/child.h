/* Runs a program from the main loop, with no shell, and collects what it prints. */
#pragma once

#include "model/base/base.h"

enum child_access {
    CHILD_TERMINAL, /* it gets our stdin and stderr */
    CHILD_NO_INPUT, /* it gets neither, but can open /dev/tty */
    CHILD_DETACHED, /* it cannot reach the terminal at all */
};

struct child_order {
    GStrv argv, environment;
    enum child_access access;
    unsigned timeout_ms;                        /* 0 for none */
    void (*line)(const char *line, void *data); /* each line of stderr, unless it has the terminal */
    /* Called once, when the child is gone and no longer valid. A failure is a phrase to follow the program's name. */
    void (*done)(const GString *output, const char *failure, void *data);
    void *data;
};

struct child;

/* The error is GLib's G_SPAWN_ERROR. */
struct child *child_start(const struct child_order *order, GError **error);
/* Ends the program without calling back. Accepts NULL. */
void child_stop(struct child *child);
