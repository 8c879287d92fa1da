# Tests, linters, fuzzers and the benchmark.
FUZZ_SECONDS ?= 60
SANITIZED := CC=clang CPPFLAGS=-U_FORTIFY_SOURCE
SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
GLIB_CHECKS := G_DEBUG=fatal-criticals G_SLICE=always-malloc

UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_fuzz.c,$(wildcard tests/fuzz/*.c)))

FOLLOWER := $(BUILD)/tests/follower/follower

files = $(sort $(shell find .ci cli client docs include model present tests tui -name '$(1)'))
C_FILES = $(call files,*.c)

$(UNITS): %: %.o $(UNIT_SUPPORT) $(LIBRARY)
	@$(LINK) $(call pkg,--libs cmocka)

unit: $(UNITS)
	@set -e; for unit in $^; do echo $$unit; $(GLIB_CHECKS) $$unit; done

$(FOLLOWER): %: %.o $(LIBRARY)
	@$(LINK)

test: unit $(PROGRAM) $(FOLLOWER)
	FORESTER=$(abspath $(PROGRAM)) FOLLOWER=$(abspath $(FOLLOWER)) $(PYTHON) -m pytest tests $(PYTEST_FLAGS)

# clang, because gcc's UBSan ignores log_path beside ASan, and a report drawn over a screen would be missed.
sanitize: | $(AFTER_DEPS)
	$(MAKE) test BUILD=build/sanitize PROGRAM=build/sanitize/forester $(SANITIZED) CFLAGS='$(SANITIZER_FLAGS)'

LINTERS := lint-format lint-layers lint-shell lint-python lint-gcc lint-clang lint-tidy
lint: $(LINTERS)
$(LINTERS) fmt: | $(AFTER_DEPS)

fmt:
	@clang-format -i $(call files,*.[ch])

lint-format:
	@clang-format --dry-run --Werror $(call files,*.[ch])

lint-layers:
	.ci/layers.sh

lint-shell:
	shellcheck .ci/run $(call files,*.sh) $(call files,*.bash)

lint-python:
	$(PYTHON) -m flake8 tests docs
	MYPYPATH=tests $(PYTHON) -m mypy --strict --cache-dir=build/mypy \
		$(foreach file,$(call files,*.py),$(if $(filter test_%,$(notdir $(file))),,$(file)))

# gcc's plain -Wshadow objects to a variable named after its type, and g_autoptr needs those typedefs.
lint-gcc: SHADOW := -Wshadow=local
lint-clang: SHADOW := -Wshadow
lint-gcc lint-clang: lint-%:
	$(MAKE) objects BUILD=build/$@ CC=$* CFLAGS='-O2 -Werror $(SHADOW)'

objects: $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/main.c tests/*/*.c) $(SOURCES))

lint-tidy:
	@printf '%s\n' $(C_FILES) | xargs -P "$$(nproc)" -I{} clang-tidy --quiet {} -- $(SOURCE_FLAGS) -fno-caret-diagnostics

fuzz: | $(AFTER_DEPS)
	$(MAKE) $(FUZZERS:%=run-fuzzer-%) BUILD=build/fuzz $(SANITIZED) CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link'

$(FUZZERS:%=$(BUILD)/%_fuzz): $(BUILD)/%: $(BUILD)/tests/fuzz/%.o $(FUZZ_SUPPORT) $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer

# New inputs go to the first folder, so the seeds stay as they are committed.
$(FUZZERS:%=run-fuzzer-%): run-fuzzer-%: $(BUILD)/%_fuzz
	@mkdir -p $(BUILD)/corpus/$*
	$(GLIB_CHECKS) $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*)

PLAN_TIMER := $(BUILD)/tests/bench/plan_timer
$(PLAN_TIMER): %: %.o $(LIBRARY)
	@$(LINK)

bench: $(PROGRAM) $(PLAN_TIMER)
	.ci/deps.sh bench
	FORESTER=$(abspath $(PROGRAM)) PLAN_TIMER=$(abspath $(PLAN_TIMER)) PYTHONPATH=tests $(PYTHON) -m bench $(BENCH_FLAGS)

.PHONY: unit test sanitize lint $(LINTERS) fmt objects fuzz $(FUZZERS:%=run-fuzzer-%) bench
