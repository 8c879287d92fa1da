/* Colours as themes spell them, and as terminals number them. */
#include "present/theme.h"

#include "model/base/error.h"

#include <stdlib.h>

/* The xterm palette: 8 colours, their bright forms, a 6x6x6 cube, and 24 greys. */
enum { BLACK = 0, WHITE = 7, BRIGHT = 8, FIRST_CUBE = 16, FIRST_GREY = 232, COLORS = 256 };

static const char *const color_names[BRIGHT] = {
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"
};

struct rgb {
    int red, green, blue;
};

/* Only from FIRST_CUBE on: each terminal has its own values for those below. */
static struct rgb palette_rgb(int color)
{
    static const int levels[] = { 0, 95, 135, 175, 215, 255 };
    if (color >= FIRST_GREY) {
        int level = 8 + 10 * (color - FIRST_GREY);
        return (struct rgb){ level, level, level };
    }
    int cell = color - FIRST_CUBE;
    return (struct rgb){ levels[cell / 36], levels[cell / 6 % 6], levels[cell % 6] };
}

static int distance(struct rgb a, struct rgb b)
{
    return abs(a.red - b.red) + abs(a.green - b.green) + abs(a.blue - b.blue);
}

static int nearest_in_palette(struct rgb wanted)
{
    int nearest = FIRST_CUBE;
    for (int color = FIRST_CUBE; color < COLORS; color++)
        if (distance(palette_rgb(color), wanted) < distance(palette_rgb(nearest), wanted))
            nearest = color;
    return nearest;
}

static int find_color(const char *text)
{
    bool bright = g_str_has_prefix(text, "bright-");
    for (int color = 0; color < BRIGHT; color++)
        if (same(bright ? text + strlen("bright-") : text, color_names[color]))
            return bright ? color + BRIGHT : color;

    guint64 number = 0;
    if (*text == '#' && strlen(text) == strlen("#rrggbb") &&
        g_ascii_string_to_unsigned(text + 1, 16, 0, 0xffffff, &number, NULL))
        return nearest_in_palette((struct rgb){ (int)(number >> 16), (int)(number >> 8 & 0xff), (int)(number & 0xff) });
    return g_ascii_string_to_unsigned(text, 10, 0, COLORS - 1, &number, NULL) ? (int)number : COLOR_TERMINAL;
}

bool theme_parse_color(const char *text, short *color, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    int found = find_color(lower);
    if (found == COLOR_TERMINAL && !same(lower, "default")) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT,
                    "\"%s\" is not a colour; use a name such as red or bright-blue, 0 to 255, \"#rrggbb\" or default",
                    text);
        return false;
    }
    *color = (short)found;
    return true;
}

/* By hue rather than by distance, which would turn every soft red and green into the same grey. */
static int nearest_of_sixteen(struct rgb rgb)
{
    int high = MAX(rgb.red, MAX(rgb.green, rgb.blue));
    int low = MIN(rgb.red, MIN(rgb.green, rgb.blue));
    if (high == low)
        return high < 128 ? BLACK : high < 224 ? WHITE : WHITE + BRIGHT;
    int middle = (high + low) / 2;
    int hue = (rgb.red > middle) | (rgb.green > middle) << 1 | (rgb.blue > middle) << 2;
    return high == 255 ? hue + BRIGHT : hue;
}

short theme_fit_color(short color, int available)
{
    if (color < available)
        return color;
    if (available < BRIGHT)
        return COLOR_TERMINAL;
    int fitted = color < FIRST_CUBE ? color : nearest_of_sixteen(palette_rgb(color));
    if (fitted < available)
        return (short)fitted;
    /* Bright black is the grey of secondary text, which as black would vanish from a dark screen. */
    return (short)(fitted == BLACK + BRIGHT ? WHITE : fitted - BRIGHT);
}
