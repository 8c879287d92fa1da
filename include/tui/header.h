/* The top bar: the context, the state of the connection and of HNC, the mode, and the counts. */
#pragma once

#include "tui/canvas.h"
#include "tui/session.h"

void header_draw(const struct session *session, struct rect area);
