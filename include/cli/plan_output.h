/* A plan under review, as text, Markdown or manifests. */
#pragma once

#include "cli/commands.h"
#include "present/recoverable_run.h"

/* First waits for what a deletion takes. If a question follows, the plan is shown where that will be. */
void show_plan(const struct options *options, struct recoverable_run *recoverable, bool asks);
enum exit_status print_manifests(const struct run *run);
