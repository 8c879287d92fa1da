/* The one error domain. A message names the cause and, where there is one, the next step. */
#pragma once

#include "model/base/base.h"

#include <glib.h>

#define FORESTER_ERROR (g_quark_from_static_string("forester"))

enum error_code {
    ERROR_REFUSED,     /* the server, HNC or read-only mode said no */
    ERROR_INPUT,       /* wrong usage, or a file that cannot be read */
    ERROR_UNREACHABLE, /* no answer came; a write may or may not have arrived */
    ERROR_CREDENTIAL,  /* no credential could be had, so nothing was sent */
};

/* Sets an ERROR_INPUT, and returns false. */
bool usage_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
