/* The parents that the journal last shows for namespaces, from which a halted namespace's fix is suggested. */
#pragma once

#include "client/source/source.h"

/* Sets the forest's recorded_parent. The journal is read only when that is first called. */
void source_consult_journal(struct source *source);
