# `make` leaves ./forester. docs/development.md lists the other targets.
VERSION := 0.1.0
BUILD ?= build/release
PROGRAM ?= forester
PKG_CONFIG ?= pkg-config
# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CFLAGS ?= -O2 -g

CORES := $(shell getconf _NPROCESSORS_ONLN)
# These goals are safe side by side, so they use every core unless -j says otherwise.
ifeq ($(MAKELEVEL)$(filter-out all deps demo check test unit sanitize lint lint-% dist macos oldest,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(CORES)
endif

SYSTEM ?= $(shell uname -s)
PKGS := ncursesw libcurl libcjson yaml-0.1 glib-2.0
# Interned strings are const, so this keeps g_free away from them.
IS_CLANG := $(findstring clang,$(shell $(CC) --version))
CONST_IS_ERROR := -Werror=$(if $(IS_CLANG),incompatible-pointer-types-discards-qualifiers,discarded-qualifiers)
WARNINGS := -Wall -Wextra -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
INTERFACES := -D_GNU_SOURCE
HARDENING := -fPIE -fstack-protector-strong
ifeq ($(SYSTEM),Darwin)
# For SIGWINCH and the terminal's size. A file's exact time has another name there.
INTERFACES += -D_DARWIN_C_SOURCE -Dst_mtim=st_mtimespec
else
HARDENING += -fstack-clash-protection \
	$(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
LINK_HARDENING := -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed
endif

# pkg-config is asked only when a recipe runs, and every recipe waits for `deps` if that is among the goals.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
pkg = $(or $(shell $(PKG_CONFIG) $(1)),$(error libraries are missing; on Debian, `make deps` installs them))
SOURCE_FLAGS = -std=c11 $(INTERFACES) -DVERSION='"$(VERSION)"' $(WARNINGS) -Iinclude \
	$(patsubst -I%,-isystem %,$(call pkg,--cflags-only-I $(PKGS)))
ALL_CFLAGS = $(SOURCE_FLAGS) $(CONST_IS_ERROR) $(HARDENING) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) -o $@ $^ $(call pkg,--libs $(PKGS)) $(LDLIBS)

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
	.ci/deps.sh build $(if $(filter-out all demo install dist macos,$(or $(filter-out deps,$(MAKECMDGOALS)),none)),develop)

demo: $(PROGRAM)
	$(abspath $(PROGRAM)) --demo

docs: $(PROGRAM)
	docs/generate.sh

picture: $(PROGRAM)
	FORESTER=$(abspath $(PROGRAM)) PYTHONPATH=tests $(PYTHON) docs/picture.py --demo 120x36 --keys '/ s h o p Enter Escape m g l o b e x' docs/screen.svg
	FORESTER=$(abspath $(PROGRAM)) PYTHONPATH=tests $(PYTHON) docs/tutorial.py docs/pictures

# Keeps what takes long to fetch or fill.
clean:
	$(RM) -r $(PROGRAM) dist $(filter-out build/tools build/libraries build/bench-data,$(wildcard build/*))

distclean:
	$(RM) -r $(PROGRAM) dist build

include packaging/install.mk packaging/ports.mk tests/checks.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)

.PHONY: all deps demo docs picture clean distclean
.DELETE_ON_ERROR:
