/* A plan under review, as text, Markdown or manifests. */
#pragma once

#include "cli/command.h"
#include "client/apply/run.h"

/*  If a question follows, the plan is shown where that will be. */
void show_plan(const struct options *options, const struct run *run, bool asks);
enum exit_status print_manifests(const struct run *run);
