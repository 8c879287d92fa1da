/* Objects from and to JSON. Reading is the one place that decides what is kept: a Secret's data never is. */
#pragma once

#include "model/forest/object.h"

/* NULL when the JSON lacks a name, or is something that HNC ignores. */
struct object *object_from_json(const struct resource *resource, const cJSON *json);

/* All that is known of the object; reads back as the same object. */
cJSON *object_to_json(const struct object *object);
/* What a person would commit: nothing that the server or HNC fills in. */
cJSON *object_to_manifest(const struct object *object);
/* Seconds since 1970, from a time as Kubernetes writes it; 0 for NULL or anything else. */
guint32 seconds_at(const char *timestamp);
/* As Kubernetes writes a time; NULL when it is not known. */
char *namespace_creation_time(const struct object *namespace);
/* False for resources of which only the metadata is kept. */
bool object_is_known_whole(const struct object *object);
