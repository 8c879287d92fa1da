/* The Kubernetes API's paths and error replies. */
#pragma once

#include "client/http/http.h"
#include "model/forest/resource.h"

#define ACCEPT_METADATA "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
#define ACCEPT_METADATA_LIST "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
#define ACCEPT_TABLE "application/json;as=Table;g=meta.k8s.io;v=v1"

enum { REQUEST_TIMEOUT_MS = 15000 };

/* `namespace` and `name` may be NULL; both are escaped. */
GString *api_path(const struct resource *resource, const char *namespace, const char *name);
void api_add_query(GString *path, const char *key, const char *value);

bool reply_is_ok(const struct http_reply *reply);
/* The body of a successful reply, if it is JSON. */
cJSON *reply_json(const struct http_reply *reply);
/* What went wrong, in the server's words if it gave any. A proxy's page is never quoted. */
char *reply_complaint(const struct http_reply *reply);
