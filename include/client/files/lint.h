/* Mistakes in manifests that HNC or the API server would refuse, or accept and ignore. Each becomes a diagnostic. */
#pragma once

#include "client/files/repository.h"
#include "model/forest/diagnostic.h"

/* lint_fields.c: what one manifest shows by itself. Also fills in the rest of the struct manifest. */
void lint_manifest(struct repository *repository, struct manifest *manifest, const cJSON *json);
/* lint_config.c: the resources and modes of each HNCConfiguration. */
void lint_configs(struct repository *repository);
/* lint_forest.c: what HNC will ignore, undo or spread, given the reconciled forest that has the manifests in it. */
void lint_outcome(struct repository *repository, const struct forest *reconciled);
/* Whether it is a Namespace, one of HNC's objects, or of a kind that is propagated. */
bool matters_to_hnc(const struct forest *forest, const struct object *object);
/* lint_applying.c: what would fail when the files are applied. `implied` are the Namespaces that nothing declares. */
void lint_applying(struct repository *repository, const struct forest *reconciled, const GPtrArray *implied);

/* Moves a diagnostic to the line of a field, if that is known. */
struct diagnostic *lint_at_field(struct diagnostic *diagnostic, const cJSON *field);
