#pragma once

#include "client/source/source.h"

/* Says on standard error which changes to this cluster were cut short, and how to finish or reverse them. */
void report_interrupted(const struct source *source);
