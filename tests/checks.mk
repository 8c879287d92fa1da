# Tests, linters, fuzzers and the benchmark.
FUZZ_SECONDS ?= 60
# Most tests wait more than they compute. Each worker starts a cluster, so more of them are no gain.
WORKERS ?= 4
SANITIZED := CC=clang CPPFLAGS=-U_FORTIFY_SOURCE
SANITIZER_FLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
GLIB_CHECKS := G_DEBUG=fatal-criticals G_SLICE=always-malloc

UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_fuzz.c,$(wildcard tests/fuzz/*.c)))

FOLLOWER := $(BUILD)/tests/follower/follower

files = $(sort $(shell find .ci cli client docs include model packaging present tests tui -name '$(1)'))
C_FILES = $(call files,*.c)

$(UNITS): %: %.o $(UNIT_SUPPORT) $(LIBRARY)
	@$(LINK) $(call pkg,--libs cmocka)

# Some wait for timers, so more run than there are cores. Each one's output is held back until it ends.
unit: $(UNITS)
	@echo $^ | $(GLIB_CHECKS) xargs -n1 -P$(WORKERS) sh -c '$$0 >$$0.log 2>&1; status=$$?; echo $$0 | cat - $$0.log; exit $$status'

$(FOLLOWER): %: %.o $(LIBRARY)
	@$(LINK)

# Usage: $(call pytest,WORKERS)
pytest = FORESTER=$(abspath $(PROGRAM)) FOLLOWER=$(abspath $(FOLLOWER)) PYTHONPATH=tests PYTHONDONTWRITEBYTECODE= \
	$(PYTHON) -m pytest -p harness.runner -n $(1)

check: unit $(PROGRAM)
	$(call pytest,$(CORES)) -q tests/offline/test_recorded_cases.py $(PYTEST_FLAGS)

test: unit $(PROGRAM) $(FOLLOWER)
	$(call pytest,$(WORKERS)) tests $(TEST_CHOICE) $(PYTEST_FLAGS)

# clang, because gcc's UBSan ignores log_path beside ASan, and a report drawn over a screen would be missed.
IN_SANITIZED_BUILD := BUILD=build/sanitize PROGRAM=build/sanitize/forester $(SANITIZED) CFLAGS='$(SANITIZER_FLAGS)'
sanitize: | $(AFTER_DEPS)
	$(MAKE) test $(IN_SANITIZED_BUILD) TEST_CHOICE='-m "not unsanitized"'

sanitized-objects: | $(AFTER_DEPS)
	$(MAKE) objects $(IN_SANITIZED_BUILD)

LINTERS := lint-format lint-layers lint-shell lint-python lint-gcc lint-tidy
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
lint-gcc:
	$(MAKE) objects BUILD=build/$@ CC=gcc CFLAGS='-O2 -Werror -Wshadow=local'

objects: $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/main.c tests/*/*.c) $(SOURCES))

# clang-tidy also gives clang's own warnings. Its analyzer takes every function as a starting point, each with a small
# budget; `ANALYZER=` restores clang's way, which is fewer starts and longer paths. docs/development.md compares them.
CLANG_WARNINGS := -Wshadow -Wreserved-identifier
ANALYZER ?= -analyzer-inlining-mode=all -analyzer-config max-nodes=10000

# A file is looked at again when it or one of its headers has changed.
TIDIED := $(C_FILES:%.c=build/tidy/%.ok)
lint-tidy: $(TIDIED)
$(TIDIED): build/tidy/%.ok: %.c .clang-tidy Makefile tests/checks.mk | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(CLANG_WARNINGS) $(ANALYZER:%=-Xclang %) -fno-caret-diagnostics $(TIDY_FLAGS)
	@$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@touch $@
-include $(wildcard $(TIDIED:.ok=.d))

# The tests may use all of glibc.
TEST_FLAGS := -D_GNU_SOURCE
$(BUILD)/tests/%.o build/tidy/tests/%.ok: SOURCE_FLAGS += $(TEST_FLAGS)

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
STEPS_TIMER := $(BUILD)/tests/bench/steps_timer
YAML_BASELINE := $(BUILD)/tests/bench/yaml_baseline
$(PLAN_TIMER) $(STEPS_TIMER) $(YAML_BASELINE): %: %.o $(LIBRARY)
	@$(LINK)

bench: $(PROGRAM) $(PLAN_TIMER) $(STEPS_TIMER) $(YAML_BASELINE)
	.ci/deps.sh bench
	FORESTER=$(abspath $(PROGRAM)) PLAN_TIMER=$(abspath $(PLAN_TIMER)) STEPS_TIMER=$(abspath $(STEPS_TIMER)) \
		YAML_BASELINE=$(abspath $(YAML_BASELINE)) \
		PYTHONPATH=tests $(PYTHON) -m bench $(BENCH_FLAGS)

.PHONY: unit check test sanitize sanitized-objects lint $(LINTERS) fmt objects fuzz $(FUZZERS:%=run-fuzzer-%) bench
