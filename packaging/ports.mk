# Builds for systems other than this one. docs/install.md says what each proves.
LIBRARIES := $(CURDIR)/build/libraries

# The oldest libcurl and GLib that are supported. GOAL=test runs every test with them.
GOAL ?= check
oldest: | $(AFTER_DEPS)
	.ci/deps.sh oldest
	$(MAKE) $(GOAL) BUILD=build/oldest PROGRAM=build/oldest/forester CFLAGS='-O1 -g -Werror' \
		PKG_CONFIG='env PKG_CONFIG_PATH=$(LIBRARIES)/oldest/lib/pkgconfig $(PKG_CONFIG)' \
		LDFLAGS=-Wl,-rpath,$(LIBRARIES)/oldest/lib TEST_CHOICE='-m "not unsanitized"'

ZIG = $(LIBRARIES)/zig/bin/zig
macos: | $(AFTER_DEPS)
	.ci/deps.sh macos
	packaging/macos_libraries.sh build/macos/libraries
	ZIG_GLOBAL_CACHE_DIR=build/macos/cache ZIG_LOCAL_CACHE_DIR=build/macos/cache \
	$(MAKE) BUILD=build/macos PROGRAM=build/macos/forester SYSTEM=Darwin CFLAGS='-O2 -Werror' \
		CC='$(ZIG) cc -target aarch64-macos.11.0' AR='$(ZIG) ar' \
		PKG_CONFIG='env PKG_CONFIG_LIBDIR=build/macos/libraries $(PKG_CONFIG)' PKGS=forester

.PHONY: oldest macos
