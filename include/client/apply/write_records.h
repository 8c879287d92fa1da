/* Makes the journal's records for a write. An object that it deletes is first read whole from the cluster. */
#pragma once

#include "model/hnc/write.h"
#include "model/plan/lookups.h"

enum records_state {
    RECORDS_READY, /* once no lookup is pending */
    RECORDS_STALE, /* what was read is not the forest's version, so ask again */
    RECORDS_FAILED,
};

/* Asks for those objects. */
enum records_state write_records_read(const struct write *write, const struct forest *forest, struct lookups *lookups,
                                      bool accepts_stale, char **failure);
/* A JSON array. Without `lookups`, it has what the forest knows. */
cJSON *write_records(const struct write *write, const struct forest *forest, struct lookups *lookups);
