/* The details' own requests to the server. */
#pragma once

#include "client/api/inventory.h"
#include "client/api/originals.h"
#include "tui/app.h"

/* For another namespace or tab. */
void detail_reads_forget(struct detail_reads *reads);
void detail_reads_clear(struct detail_reads *reads);
/* Why the server's objects are not those on screen, or NULL if they are. */
const char *why_not_on_server(const struct app *app, const struct ns *ns);
/* NULL until they arrive, which changes the session's revision. */
const struct originals *detail_originals(struct app *app, const struct ns *ns);
/* Likewise. They are read once, and again after detail_reads_forget. */
const struct inventory *detail_inventory(struct app *app, const struct ns *ns);
/* The YAML of the marked namespaces, or of the one under the cursor. */
void detail_copy_yaml(struct app *app);
