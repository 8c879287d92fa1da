/* The phase in which the server checks each write with a dry run. */
#pragma once

#include "client/apply/run_state.h"

void run_ask_server(struct run *run);
