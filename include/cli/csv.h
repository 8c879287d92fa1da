/* CSV as RFC 4180 has it, but with plain line ends. */
#pragma once

#include "model/base/base.h"

/* Prints a row on standard output; NULL is an empty cell. One that a spreadsheet would run gets a ' in front. */
void print_csv_row(const char *const *cells, size_t count);
