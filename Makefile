# `make` leaves ./forester. docs/development.md lists the other targets.
VERSION := 0.1.0
BUILD ?= build/release
PROGRAM ?= forester
PKG_CONFIG ?= pkg-config
# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CFLAGS ?= -O2 -g

PKGS := ncursesw libcurl libcjson yaml-0.1 glib-2.0
WARNINGS := -Wall -Wextra -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
LINK_HARDENING := -pie -Wl,-z,relro,-z,now,-z,noexecstack

# pkg-config is asked only when a recipe runs, and every recipe waits for `deps` if that is among the goals.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
pkg = $(or $(shell $(PKG_CONFIG) $(1)),$(error libraries are missing; on Debian, `make deps` installs them))
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' $(WARNINGS) -Iinclude \
	$(patsubst -I%,-isystem %,$(call pkg,--cflags $(PKGS)))
ALL_CFLAGS = $(SOURCE_FLAGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LINK_HARDENING) -Wl,--as-needed $(LDFLAGS) -o $@ $^ $(call pkg,--libs $(PKGS)) $(LDLIBS)

SOURCES := $(filter-out cli/main.c,$(sort $(shell find model client present tui cli -name '*.c')))
EMBEDDED := $(wildcard themes/*.yaml docs/example-forest.yaml)
LIBRARY := $(BUILD)/libforester.a

all: $(PROGRAM)

$(PROGRAM): $(BUILD)/cli/main.o $(LIBRARY)
	$(LINK)

$(LIBRARY): $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
	@$(RM) $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo $(CC) $<
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.c: client/text/embed.sh $(EMBEDDED)
	@mkdir -p $(@D)
	client/text/embed.sh $(EMBEDDED) >$@

$(BUILD)/embedded.o: $(BUILD)/embedded.c include/client/text/embedded.h | $(AFTER_DEPS)
	@$(CC) $(ALL_CFLAGS) -c -o $@ $<

# Someone who only builds or tries the program is spared the test servers and the linters.
deps:
	.ci/deps.sh build $(if $(filter-out all demo install,$(or $(filter-out deps,$(MAKECMDGOALS)),none)),develop)

demo: $(PROGRAM)
	$(abspath $(PROGRAM)) --demo

docs: $(PROGRAM)
	docs/generate.sh

picture: $(PROGRAM)
	FORESTER=$(abspath $(PROGRAM)) PYTHONPATH=tests $(PYTHON) docs/picture.py --demo 120x36 --keys '/ s h o p Enter Escape m g l o b e x Enter' docs/screen.svg

# Keeps what takes long to fetch or fill.
clean:
	$(RM) -r $(PROGRAM) $(filter-out build/tools build/bench-data,$(wildcard build/*))

distclean:
	$(RM) -r $(PROGRAM) build

include cli/install.mk tests/checks.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)

.PHONY: all deps demo docs picture clean distclean
.DELETE_ON_ERROR:
