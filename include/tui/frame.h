/* Draws the screen: the header, the open views, the message line and the hints. */
#pragma once

#include "tui/app.h"

void app_draw(struct app *app);
