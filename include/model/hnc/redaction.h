#pragma once

#include "model/hnc/write.h"

/* The body of a write as it was planned, but with the values of a Secret and of environment variables hidden. */
cJSON *write_body_to_show(const struct write *write);
