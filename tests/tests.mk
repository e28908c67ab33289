# These install what they need first, and say what:
#   make run               build and start the engine
#   make test              the C tests, pytest, and the UCI cases in $(SHARED) if it is there
#   make test-sanitizers   the C and protocol tests, under the address, undefined and thread sanitizers
#   make test-neon         the Arm build against this machine's, under emulation
#   make test-windows      glissade.exe against this machine's build, under Wine
#   make test-slurm        glissade-cluster under a Slurm of its own; it needs root
#   make benchmark         this machine's speed figures and their plot, in $(BUILD)/benchmark; tactics and mates
#   make lint              formatting, clang-tidy, ruff and mypy
# These are parts of them, and install nothing:
#   make check-unit UNIT_TESTS="test_fen test_table", check-python, check-uci-cases

SHARED ?= ../shared
PYTHON ?= $(firstword $(wildcard .venv/bin/python) python3)
SETUP = CC='$(CC)' tools/setup.sh
# What setup has installed is detected only by a make that starts afterwards.
MAKEFLAGS += --no-print-directory

.PHONY: run benchmark test test-sanitizers test-neon test-windows test-slurm lint test-programs \
	check-unit check-python check-uci-cases check-format check-tidy check-python-style

run:
	@$(SETUP) build
	@$(MAKE) -s all </dev/null >&2
	@$(abspath $(EXE))

benchmark:
	@$(SETUP) build test
	@$(MAKE) -s -j$$(nproc) all
	@tools/build_peer.sh || echo "Going on without the peer."
	@$(PYTHON) tools/benchmark.py $(abspath $(EXE)) -o $(BUILD)/benchmark --overwrite \
		$(addprefix --suite ,$(wildcard $(addprefix $(SHARED)/data/suites/,hard.epd mates.epd))) $(BENCHMARK_FLAGS)
	@$(SETUP) plot
	@$(MAKE) -s $(BUILD)/benchmark/speedup.svg

$(BUILD)/benchmark/speedup.svg: $(BUILD)/benchmark/speedup.json
	$(PYTHON) tools/plot_speedup.py $< $@ --overwrite && echo "The plot is $@"

test:
	@$(SETUP) build test
	@$(MAKE) -s test-programs
	@$(MAKE) -s check-unit
	@$(MAKE) -s check-python
	@$(MAKE) -s check-uci-cases

# ---- The test programs

TEST_BUILD := $(BUILD)/tests
ALL_UNIT_TESTS := $(patsubst tests/unit/%.c,%,$(wildcard tests/unit/test_*.c))
UNIT_TESTS ?= $(ALL_UNIT_TESTS)
SIMULATED := $(TEST_BUILD)/glissade-simulated
SYZYGY_PROBE := $(TEST_BUILD)/syzygy-probe
FAULTY := $(if $(filter 1,$(CUDA)),$(TEST_BUILD)/glissade-faulty)
EMULATED := $(TEST_BUILD)/gpu/emulated
EMULATED_DRIVER := $(if $(filter 1,$(CUDA)),$(EMULATED)/libcuda.so.1)
SUPPORT := $(TEST_BUILD)/support.a
WARP_SCENARIOS := $(TEST_BUILD)/support/scenarios_on_a_warp.o

TEAM_MODEL := $(BUILD)/team-model
# Its tests are left out under the sanitizers, where it is slow to build.
TESTED_TEAM_MODEL := $(if $(SANITIZE),,$(TEAM_MODEL))

TUNING_PROGRAM := $(if $(SANITIZE)$(TUNING),,$(TEST_BUILD)/glissade-tuning)

TUNING_ARCH ?= $(firstword $(CUDA_ARCHS))

$(TUNING_PROGRAM): FORCE
	@$(MAKE) tuning EXE=$(TEST_BUILD)/glissade BUILD=$(TEST_BUILD) CFLAGS='$(CFLAGS) -O1' \
		$(if $(TUNING_ARCH),CUDA_ARCHS=$(TUNING_ARCH))

test-programs: all $(TUNING_PROGRAM) $(SIMULATED) $(SYZYGY_PROBE) $(FAULTY) $(EMULATED_DRIVER) $(TESTED_TEAM_MODEL) $(UNIT_TESTS:%=$(TEST_BUILD)/%)

# Test code takes longer to optimise than to run.
$(TEST_BUILD)/%.o: private COMPILE += -O1

$(WARP_SCENARIOS): tests/support/scenarios.c $(CONFIGURATION)
	@mkdir -p $(@D)
	$(COMPILE) -DSIMULATED_LANES -c $< -o $@

$(SUPPORT): $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_main.c %/scenarios.c,$(wildcard tests/support/*.c)))
	rm -f $@ && $(AR) rcs $@ $^

$(TEST_BUILD)/test_warp: $(TEST_BUILD)/support/scenarios.o $(WARP_SCENARIOS)

$(TEST_BUILD)/test_cards: $(BUILD)/cluster/cards.o
$(TEST_BUILD)/test_cube: $(BUILD)/cluster/transport/cube.o
$(TEST_BUILD)/test_root_results: $(BUILD)/cluster/root_results.o

$(ALL_UNIT_TESTS:%=$(TEST_BUILD)/%): $(TEST_BUILD)/%: $(TEST_BUILD)/unit/%.o $(ENGINE_OBJECTS) $(SUPPORT)
	$(LINK) $(filter %.o,$^) $(SUPPORT) $(LIBRARIES) -lcmocka -o $@

PROTOCOL_OBJECTS := $(call OBJECTS_IN,uci/protocol) $(addprefix $(BUILD)/uci/common/,console.o lines.o) \
	$(ENGINE_OBJECTS)

$(SIMULATED): $(TEST_BUILD)/support/simulated_main.o $(TEST_BUILD)/support/simulated_device.o \
		$(PROTOCOL_OBJECTS)
	$(LINK) $^ $(LIBRARIES) -o $@

$(SYZYGY_PROBE): $(TEST_BUILD)/support/syzygy_main.o $(ENGINE_OBJECTS)
	$(LINK) $^ $(LIBRARIES) -o $@

$(TEST_BUILD)/glissade-faulty: $(TEST_BUILD)/gpu/fault_main.o $(TEST_BUILD)/gpu/faults.o \
		$(GPU_OBJECTS) $(PROTOCOL_OBJECTS)
	$(LINK) $^ $(LIBRARIES) -o $@

$(KERNELS)/faults.fatbin: tests/gpu/faults.cu $(KERNELS)/configuration
	$(COMPILE_MODULE)
$(TEST_BUILD)/gpu/faults.o: $(KERNELS)/faults.fatbin
$(TEST_BUILD)/gpu/faults.o $(EMULATED)/driver.o: $(GPU_HEADERS)
$(TEST_BUILD)/gpu/faults.o $(EMULATED)/driver.o: private COMPILE += $(GPU_FLAGS)

EMULATED_MODULES := $(patsubst %,$(EMULATED)/module_%.o,$(MODULES) faults)
$(EMULATED)/%.o: private COMPILE += -fPIC
$(EMULATED)/coroutine.o: tests/support/coroutine.c $(CONFIGURATION)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@
$(EMULATED_MODULES): $(EMULATED)/module_%.o: tests/gpu/emulated/module.cu $(CONFIGURATION)
	@mkdir -p $(@D)
	$(CXX) -x c++ -std=c++17 -I. -DMODULE_$* -DPLAIN_VECTORS -DCHECK_INVARIANTS -O1 -fPIC -MMD -MP -c $< -o $@
$(EMULATED)/libcuda.so.1: $(EMULATED_MODULES) $(addprefix $(EMULATED)/,driver.o grid.o coroutine.o)
	$(CXX) -shared -pthread $^ -ldl -o $@

# The model runs the search's own code, so that must be vectorised as the engine's is.
$(BUILD)/tools/team_model/model.o: private COMPILE += -march=native
$(TEAM_MODEL): $(call OBJECTS_IN,tools/team_model) \
		$(BUILD)/uci/common/flags.o $(BUILD)/uci/commands/positions.o $(PROTOCOL_OBJECTS)
	$(LINK) $^ $(LIBRARIES) -o $@

# ---- Running them

check-unit: $(UNIT_TESTS:%=$(TEST_BUILD)/%)
	@failed=; for program in $^; do echo "$$program"; $$program || failed="$$failed $$program"; done; \
		test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

check-python: all $(TUNING_PROGRAM) $(SIMULATED) $(SYZYGY_PROBE) $(FAULTY) $(EMULATED_DRIVER) $(TESTED_TEAM_MODEL)
	GLISSADE=$(abspath $(EXE)) GLISSADE_SIMULATED=$(abspath $(SIMULATED)) \
		GLISSADE_FAULTY=$(abspath $(FAULTY)) GLISSADE_SHARED=$(abspath $(SHARED)) \
		GLISSADE_CLUSTER_PROGRAM=$(abspath $(CLUSTER_EXE)) GLISSADE_TEAM_MODEL=$(abspath $(TEAM_MODEL)) \
		GLISSADE_SYZYGY_PROBE=$(abspath $(SYZYGY_PROBE)) GLISSADE_TUNING=$(abspath $(TUNING_PROGRAM)) \
		GLISSADE_EMULATED_DRIVER=$(abspath $(EMULATED_DRIVER)) \
		GLISSADE_SANITIZED=$(if $(SANITIZE),1,0) $(PYTHON) -m pytest -q $(PYTEST_FLAGS)

RUN_CASES = $(PYTHON) $(SHARED)/uci/run_cases.py $(SHARED)/uci/cases.jsonl

check-uci-cases: all $(SIMULATED)
ifeq ($(wildcard $(SHARED)/uci/run_cases.py),)
	@echo "Skipped the UCI cases: $(SHARED)/uci is not there."
else
	@printf 'UCI cases, cpu: ' && $(RUN_CASES) $(abspath $(EXE)) --backend cpu
	@printf 'UCI cases, simulated gpu: ' && $(RUN_CASES) $(abspath $(SIMULATED)) --backend gpu
	@printf 'UCI cases, simulated hybrid: ' && $(RUN_CASES) $(abspath $(SIMULATED)) --backend hybrid
	@$(if $(CLUSTER_EXE),printf 'UCI cases on 3 ranks: ' && $(RUN_CASES) $(abspath $(CLUSTER_EXE)) -n 3)
endif

# ---- Other builds

# The tools' and the packaging's tests would show a sanitizer nothing more.
PROTOCOL_TESTS_ONLY := $(addprefix --ignore=tests/,tools test_training.py test_packaging.py \
	analysis/test_report_page.py)
SANITIZED_PYTESTS ?= $(PROTOCOL_TESTS_ONLY)
THREADED_UNIT_TESTS := test_nearest test_analyst test_device_faults test_devices test_moves test_search test_selfplay
SANITIZED_GOALS ?= check-unit check-python
SANITIZED = $(MAKE) -s CUDA=0 CFLAGS=-O1 BUILD=$(BUILD)/$(1) EXE=$(BUILD)/$(1)/glissade \
	PYTEST_FLAGS='$(SANITIZED_PYTESTS)' $(SANITIZED_GOALS)

.PHONY: test-address-sanitizer test-thread-sanitizer
test-sanitizers:
	@$(SETUP) build test
	@$(MAKE) test-address-sanitizer test-thread-sanitizer

test-address-sanitizer:
	+@$(call SANITIZED,address) SANITIZE=address,undefined

test-thread-sanitizer:
	+@TSAN_OPTIONS=halt_on_error=1 $(call SANITIZED,thread) SANITIZE=thread UNIT_TESTS='$(THREADED_UNIT_TESTS)'

ARM_EXE := $(BUILD)/arm/glissade

test-neon:
	@$(SETUP) build neon
	@$(MAKE) -s all
	@$(MAKE) -s CC=aarch64-linux-gnu-gcc CUDA=0 SQLITE=0 ARCHIVE=0 MPI=0 CFLAGS='$(CFLAGS) -O1' \
		BUILD=$(BUILD)/arm EXE=$(ARM_EXE)
	@QEMU_LD_PREFIX=/usr/aarch64-linux-gnu tests/neon.sh $(abspath $(EXE)) $(ARM_EXE)

test-windows:
	@$(SETUP) build test windows wine
	@$(MAKE) -s all windows
	@GLISSADE_WINDOWS=$(abspath $(WINDOWS_EXE)) $(MAKE) -s check-python PYTEST_FLAGS=tests/test_windows.py

test-slurm:
	@$(SETUP) build test slurm
	@tests/slurm.sh $(MAKE) -s check-python PYTEST_FLAGS=tests/test_slurm.py

# ---- Lint

C_FILES = $(shell find engine gpu uci tests tools cluster -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
# Headers are checked where they are included. clang-tidy cannot parse the CUDA toolkit's headers,
# so for .cu files nvcc's own warnings serve.
# The host's side of a card needs the toolkit's header.
CARD_SOURCES := $(filter-out %/absent.c,$(wildcard gpu/*.c)) tests/gpu/faults.c tests/gpu/emulated/driver.c
TIDY_SOURCES := $(filter-out $(if $(GPU_FLAGS),,$(CARD_SOURCES)),$(filter %.c,$(C_FILES)))
# One run for each folder, as starting clang-tidy costs half of what a file does.
TIDY_TARGETS := $(patsubst %/,tidy/%,$(sort $(dir $(TIDY_SOURCES))))
TIDY_SOURCES_IN = $(filter $(wildcard $(1)*.c),$(TIDY_SOURCES))
# The default, 225000, takes minutes on the inlined search.
ANALYZER_STEPS ?= 20000
TIDY = clang-tidy --quiet $(1) -- $(SOURCE_FLAGS) $(MPI_FLAGS) $(WARNINGS) -fno-caret-diagnostics \
	-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)

lint:
	@$(SETUP) build test lint mingw
	@$(MAKE) -s -k check-format check-python-style check-tidy

check-format:
	clang-format --dry-run --Werror $(C_FILES)

check-python-style:
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

.PHONY: $(TIDY_TARGETS)
# The last run sees what the others do not: the simulated lanes, and the values of the square masks.
check-tidy: $(TIDY_TARGETS)
	$(call TIDY,tests/support/scenarios.c) -DSIMULATED_LANES

$(TIDY_TARGETS): tidy/%: $(GPU_HEADERS)
	$(call TIDY,$(call TIDY_SOURCES_IN,$*/)) -DOMIT_MASK_VALUES $(GPU_FLAGS) \
		$(if $(filter engine/base/windows,$*),--target=$(WINDOWS_TARGET) $(SYSTEM_FLAGS_windows)) \
		$(if $(filter engine/cpu,$*),-DCPU_CODE=CPU_CODE_avx2 $(VARIANT_FLAGS_avx2))

-include tests/fuzz/fuzz.mk
