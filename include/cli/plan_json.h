#pragma once

#include "client/run/run.h"

cJSON *run_json(const struct run *run);
