/* The phases from a current forest to a plan, and through the server's dry run to its review. */
#pragma once

#include "client/apply/run_state.h"

void run_prepare(struct run *run);
void run_ask_server(struct run *run);
/* If the plan under review is the one that was agreed to. */
void run_go_ahead_if_agreed(struct run *run);
