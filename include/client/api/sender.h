/* The requests that are not lists or watches: writes, their read-backs, and questions to RBAC. */
#pragma once

#include "client/source/source.h"

struct sender;

/* Keeps the source's webhook_down, and raises its revision when a permission becomes known. */
struct sender *sender_new(struct http *http, struct source *source);
void sender_free(struct sender *sender);

void sender_write(struct sender *sender, const struct write *write, const struct object *current, bool dry_run,
                  api_callback done, void *data);
void sender_read(struct sender *sender, const struct object *target, api_callback done, void *data);
void sender_cancel(struct sender *sender, void *data);
enum permission sender_can_i(struct sender *sender, const char *verb, const struct resource *resource,
                             const char *namespace, const char *name);
