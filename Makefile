VERSION := 0.1.0
BUILD ?= build/release
PROGRAM ?= forester
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PKGS := ncursesw libcurl libcjson yaml-0.1 glib-2.0
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_CFLAGS = -std=c11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' $(WARNINGS) -Iinclude -MMD -MP \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PKGS))) $(CPPFLAGS) $(CFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PKGS))

SOURCES := $(filter-out cli/main.c,$(wildcard model/*.c model/*/*.c client/*.c tui/*.c tui/*/*.c cli/*.c))
EMBEDDED := $(wildcard themes/*.yaml docs/example-forest.yaml)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

$(PROGRAM): $(BUILD)/cli/main.o $(BUILD)/libforester.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/libforester.a: $(OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -c -o $@ $<

$(BUILD)/embedded.o: client/embed.sh $(EMBEDDED)
	@mkdir -p $(@D)
	client/embed.sh $(EMBEDDED) | $(CC) -Iinclude $(CFLAGS) -x c -c -o $@ -

$(UNITS): %: %.o $(UNIT_SUPPORT) $(BUILD)/libforester.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

unit: $(UNITS)
	set -e; for unit in $^; do $$unit; done

.PHONY: unit
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
