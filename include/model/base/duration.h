/* Lengths of time as people type them. */
#pragma once

/* The seconds in text such as 500ms, 1.5h or 2d12h, or -1 if it is not a duration. The units are kubectl's, and d, w
 * and y for ages. Every number needs a unit. */
double duration_seconds(const char *text);
