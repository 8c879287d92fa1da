/* Kubernetes quantities (500m, 1.5Gi, 1e3), held exactly. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Kubernetes keeps nine decimal places and magnitudes up to 2^63 - 1, which takes more than 64 bits. */
__extension__ typedef __int128 nanos;

struct quantity {
    nanos value;
    bool binary;   /* written with Ki, Mi, ... */
    bool exponent; /* written like 1e3 */
};

/* Rounds away from zero to nine places, and caps the magnitude. The error is a phrase to follow the text. */
bool quantity_parse(const char *text, struct quantity *quantity, GError **error);
/* The canonical spelling, as the API server would print it. */
char *quantity_format(struct quantity quantity);
/* In the unit that suits `measure`, which it spells exactly. Cut to three places, but a little never becomes 0. */
char *quantity_format_like(struct quantity quantity, struct quantity measure);
