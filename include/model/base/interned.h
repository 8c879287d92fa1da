/* Reference-counted strings that are stored once. Names, keys and values repeat thousands of times in a forest. */
#pragma once

#include "model/base/base.h"

/* It is const, and the build makes discarding const an error, so passing one to g_free does not compile. */
typedef const char interned;

/* All three accept NULL. */
interned *intern(const char *text);
interned *interned_ref(interned *text);
void interned_unref(interned *text);
