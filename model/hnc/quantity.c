#include "model/hnc/quantity.h"

#include "model/base/base.h"
#include "model/base/error.h"

#define DIGITS "0123456789"
#define ONE ((nanos)1000000000)
#define LARGEST (G_MAXINT64 * ONE)

enum { NANO_PLACES = 9, SIMPLE_DIGITS = 9 };

/* By powers of 1000 from nano, and of 1024 from one. */
static const char *const decimal_suffixes[] = { "n", "u", "m", "", "k", "M", "G", "T", "P", "E" };
static const char *const binary_suffixes[] = { "", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei" };

struct scale {
    gint64 tens;
    int kibis;
    bool exponent;
};

static bool parse_suffix(const char *suffix, struct scale *scale)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(decimal_suffixes); i++)
        if (*suffix == *decimal_suffixes[i] && same(suffix, decimal_suffixes[i])) {
            scale->tens = 3 * i - NANO_PLACES;
            return true;
        }
    for (int i = 0; i < (int)G_N_ELEMENTS(binary_suffixes); i++)
        if (*suffix == *binary_suffixes[i] && same(suffix, binary_suffixes[i])) {
            scale->kibis = i;
            return true;
        }
    scale->exponent = true;
    return g_ascii_tolower(*suffix) == 'e' &&
           g_ascii_string_to_signed(suffix + 1, 10, G_MININT32, G_MAXINT32, &scale->tens, NULL);
}

/* On the digits themselves, since a fraction may be longer than any integer type holds. */
static void multiply_by_1024(GString *digits)
{
    int carry = 0;
    g_string_prepend(digits, "0000");
    for (size_t i = digits->len; i-- > 0; carry /= 10) {
        carry += (digits->str[i] - '0') * 1024;
        digits->str[i] = (char)('0' + carry % 10);
    }
}

/* digits × 10^shift, rounded up as Kubernetes does so that a little never becomes nothing. Stops past LARGEST. */
static nanos shift_digits(const GString *digits, gint64 shift)
{
    size_t kept = (size_t)CLAMP((gint64)digits->len + shift, 0, (gint64)digits->len);
    nanos value = 0;
    for (size_t i = 0; i < kept && value <= LARGEST; i++)
        value = value * 10 + (digits->str[i] - '0');
    for (; shift > 0 && value > 0 && value <= LARGEST; shift--)
        value *= 10;
    return value + (kept + strspn(digits->str + kept, "0") < digits->len);
}

static nanos scale_digits(const char *whole, size_t whole_length, const char *fraction, size_t fraction_length,
                          struct scale scale)
{
    g_autoptr(GString) digits = g_string_new_len(whole, (gssize)whole_length);
    g_string_append_len(digits, fraction, (gssize)fraction_length);
    for (int i = 0; i < scale.kibis; i++)
        multiply_by_1024(digits);
    return shift_digits(digits, scale.tens + NANO_PLACES - (gint64)fraction_length);
}

/* Nearly all are short integers, which no suffix can overflow, and the tree reads those of every quota. */
static nanos scale_integer(const char *digits, size_t length, struct scale scale)
{
    nanos value = 0;
    for (size_t i = 0; i < length; i++)
        value = value * 10 + (digits[i] - '0');
    for (gint64 thousands = (scale.tens + NANO_PLACES) / 3; thousands > 0; thousands--)
        value *= 1000;
    return value << 10 * scale.kibis;
}

bool quantity_parse(const char *text, struct quantity *quantity, GError **error)
{
    const char *whole = text + (*text == '-' || *text == '+');
    size_t whole_length = strspn(whole, DIGITS);
    const char *fraction = whole + whole_length + (whole[whole_length] == '.');
    size_t fraction_length = strspn(fraction, DIGITS);

    /* Kubernetes reads a bare "Gi" as 0, which nobody means. */
    struct scale scale = { 0 };
    if (whole_length + fraction_length == 0 || !parse_suffix(fraction + fraction_length, &scale)) {
        g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, "must be a quantity such as 4, 500m or 1.5Gi");
        return false;
    }

    bool is_simple = !fraction_length && whole_length <= SIMPLE_DIGITS && !scale.exponent;
    nanos value = is_simple ? scale_integer(whole, whole_length, scale)
                            : scale_digits(whole, whole_length, fraction, fraction_length, scale);
    value = MIN(value, LARGEST);
    *quantity = (struct quantity){ .value = *text == '-' ? -value : value,
                                   .binary = scale.kibis > 0,
                                   .exponent = scale.exponent };
    return true;
}

static GString *digits_of(nanos number)
{
    GString *text = g_string_new(NULL);
    for (; number > 0 || !text->len; number /= 10)
        g_string_prepend_c(text, (char)('0' + number % 10));
    return text;
}

char *quantity_format(struct quantity quantity)
{
    if (quantity.value == 0)
        return g_strdup("0");
    nanos number = quantity.value < 0 ? -quantity.value : quantity.value;
    bool binary = quantity.binary && number >= 1024 * ONE && number % ONE == 0;
    int step = binary ? 1024 : 1000;
    int last = (int)(binary ? G_N_ELEMENTS(binary_suffixes) : G_N_ELEMENTS(decimal_suffixes)) - 1;
    int power = 0;
    for (number /= binary ? ONE : 1; power < last && number % step == 0; number /= step)
        power++;

    GString *text = digits_of(number);
    if (quantity.value < 0)
        g_string_prepend_c(text, '-');
    if (quantity.exponent && !binary && 3 * power != NANO_PLACES)
        g_string_append_printf(text, "e%d", 3 * power - NANO_PLACES);
    else
        g_string_append(text, binary ? binary_suffixes[power] : decimal_suffixes[power]);
    return g_string_free(text, false);
}

/* The largest unit in which it is at least 1 and has at most three places. Nobody counts pods in k. */
static const char *unit_for(struct quantity measure, nanos *size)
{
    bool binary = measure.binary && measure.value % ONE == 0;
    const char *const *suffixes = binary ? binary_suffixes : decimal_suffixes;
    size_t count = binary ? G_N_ELEMENTS(binary_suffixes) : G_N_ELEMENTS(decimal_suffixes);
    const char *suffix = "";
    *size = ONE;
    nanos unit = binary ? ONE : 1;
    for (size_t i = 0; i < count && unit <= measure.value; i++, unit *= binary ? 1024 : 1000) {
        if (measure.value * 1000 % unit == 0 && !same(suffixes[i], "k")) {
            suffix = suffixes[i];
            *size = unit;
        }
    }
    return suffix;
}

char *quantity_format_like(struct quantity quantity, struct quantity measure)
{
    nanos unit = 0;
    const char *suffix = unit_for(measure.value > 0 ? measure : quantity, &unit);
    nanos thousandths = MAX(ABS(quantity.value) * 1000 / unit, quantity.value != 0);
    GString *text = digits_of(thousandths / 1000);
    g_string_prepend(text, quantity.value < 0 ? "-" : "");
    int fraction = (int)(thousandths % 1000);
    int places = 3;
    for (; fraction && fraction % 10 == 0; fraction /= 10)
        places--;
    if (fraction)
        g_string_append_printf(text, ".%0*d", places, fraction);
    g_string_append(text, quantity.value ? suffix : "");
    return g_string_free(text, false);
}
