/* Variables that are left in manifests. */
#pragma once

#include "model/base/base.h"

/* Whether text waits for Flux, envsubst or a template engine to fill something in. Accepts NULL. */
bool is_unresolved(const char *text);
