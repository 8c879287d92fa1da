/* Asks a server which resources it offers. */
#pragma once

#include "client/http/http.h"
#include "model/forest/resource.h"

struct discovery;

/* Calls `done` once, with the catalog's named groups replaced if the server could be asked. */
struct discovery *discovery_start(struct http *http, struct rest_mapper *rest_mapper,
                                  void (*done)(bool succeeded, void *data), void *data);
/* Has the core group read too, for a caller that may miss nothing. A REST mapper knows what that stores today. */
void discovery_add_core(struct discovery *discovery);
void discovery_free(struct discovery *discovery);

/* Offers the resource that a CustomResourceDefinition defines. */
void rest_mapper_add_definition(struct rest_mapper *rest_mapper, const cJSON *definition);
