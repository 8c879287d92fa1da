/* What Kubernetes, HNC and common add-ons put into every namespace by themselves. */
#pragma once

#include "model/forest/resource.h"

bool is_in_every_namespace(const struct resource *resource, const char *name);
