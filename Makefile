# make            the compiler, its libraries and the simulator, optimised, in build/
# make demo       compile an example kernel, run it on the simulator and check the result
# make test       every test; TESTS=tests/driver picks some
# make install    into PREFIX, /usr/local by default
# make lint       the formatter and the linters
# make conformance  piglit's OpenCL tests on the simulator; OPTIONS=--help says how to pick some
# make compare    FOLDER=... CPU=...: our results against llc's, on the simulator
#
# demo, test, lint and compare first install what they miss. BUILD names another folder for the
# output, and CFLAGS replaces the optimisation flags.

BUILD ?= build
# The files that list an object's headers name it by one spelling of this folder.
override BUILD := $(patsubst $(CURDIR)/%,%,$(abspath $(BUILD)))
ifeq ($(origin CFLAGS),undefined)
CFLAGS = -O2
# Loading libc would take longer than compiling a small kernel, and a wheel must bring its Jansson.
TOOL_LDFLAGS = -static
endif

INCLUDES = -Iinclude -Isrc
PROJECT_CFLAGS = -std=c11 -Wall -Wextra $(WARNINGS) -ffp-contract=off $(INCLUDES)
LIBRARY_CFLAGS = -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
PROGRAM_CFLAGS = -D_GNU_SOURCE -Isim
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections
SONAME = libwavelc.so.0

sources_in = $(sort $(wildcard $(foreach folder,$1,$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c)))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$1)

LIBRARY_OBJECTS := $(call objects_of,$(call sources_in,src))
TOOL_OBJECTS := $(call objects_of,$(call sources_in,tools/wavelc))
SIMULATOR_OBJECTS := $(call objects_of,$(call sources_in,sim src/base src/isa))
UNIT_TEST_OBJECTS := $(call objects_of,$(call sources_in,tests/unit))
FUZZ_OBJECTS := $(call objects_of,$(call sources_in,fuzz))
# Unit tests reach inside the compiler and the simulator, and share the other files of tests/unit.
INNER_OBJECTS := $(sort $(filter-out %/main.o %_test.o,\
    $(LIBRARY_OBJECTS) $(SIMULATOR_OBJECTS) $(UNIT_TEST_OBJECTS)))
UNIT_TESTS := $(patsubst %.o,%,$(filter %_test.o,$(UNIT_TEST_OBJECTS)))

.PHONY: all unit-tests clean
.DELETE_ON_ERROR:
all: $(BUILD)/wavelc $(BUILD)/libwavelc.a $(BUILD)/libwavelc.so $(BUILD)/wavelc-run
unit-tests: $(UNIT_TESTS) $(BUILD)/fuzz/mutate

$(BUILD)/src/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(LIBRARY_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(PROGRAM_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The simulator spends its time in short loops over lanes.
$(BUILD)/sim/semantics/%.o: PROGRAM_CFLAGS += -ftree-vectorize

# The library as one object in which only wavelc_* is global, so that no other name can clash.
$(BUILD)/libwavelc.o: $(LIBRARY_OBJECTS)
	@$(CC) -r -nostdlib $^ -o $@
	objcopy --localize-hidden $@

$(BUILD)/libwavelc.a: $(BUILD)/libwavelc.o
	$(AR) rcs $@ $<

$(BUILD)/libwavelc.so: $(BUILD)/libwavelc.o
	$(LINK) -shared -Wl,-soname,$(SONAME) $< -o $@
	ln -sf libwavelc.so $(BUILD)/$(SONAME)

$(BUILD)/wavelc: $(TOOL_OBJECTS) $(BUILD)/libwavelc.a
	$(LINK) $(TOOL_LDFLAGS) $^ -ljansson -o $@

$(BUILD)/tools/wavelc/report_html.o: tools/wavelc/report.html

$(BUILD)/wavelc-run: $(SIMULATOR_OBJECTS)
	@$(LINK) $(TOOL_LDFLAGS) $^ -ljansson -lm -o $@

$(BUILD)/inner.a: $(INNER_OBJECTS)
	@$(RM) $@ && $(AR) rcsTP $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/inner.a
	$(LINK) $^ -lcmocka -ljansson -lm -pthread -o $@

$(BUILD)/tests/unit/allocation_test: LDFLAGS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=free
$(BUILD)/fuzz/libfuzzer: LDFLAGS += -fsanitize=fuzzer

$(BUILD)/fuzz/mutate $(BUILD)/fuzz/libfuzzer: %: %.o $(BUILD)/fuzz/targets.o $(BUILD)/inner.a
	$(LINK) -Wl,--wrap=malloc $^ -ljansson -lm -o $@

clean:
	$(RM) -r $(BUILD)

-include $(patsubst %.o,%.d,$(LIBRARY_OBJECTS) $(TOOL_OBJECTS) $(SIMULATOR_OBJECTS) $(UNIT_TEST_OBJECTS) \
    $(FUZZ_OBJECTS))

include packaging/install.mk

# What follows is for trying and checking wavelc. Building it needs none of these tools.
VENV ?= $(HOME)/.cache/wavelc-venv
TESTS ?= tests
DEVICE_LIBS_PREFIX ?= $(HOME)/.cache/wavelc-device-libs
DEVICE_LIBS = $(DEVICE_LIBS_PREFIX)/lib/amdgcn/bitcode
CONFORMANCE_CACHE ?= $(HOME)/.cache/wavelc-conformance
PIGLIT = $(CONFORMANCE_CACHE)/piglit
# The tests that run on a list of targets take only one in so many.
TARGET_STRIDE ?= 1
SET_UP = tools/set-up.sh $(VENV)
PIP_INSTALL = $1/bin/pip install --quiet --disable-pip-version-check
# The recipe for a file in a virtual environment that stands for its prerequisite being installed.
INSTALL_REQUIREMENTS = @cmp -s $< $@ || { python3 -m venv $(@D) && \
    $(call PIP_INSTALL,$(@D)) --requirement $< && cp $< $@; }
# A sanitized library is not one to install, and Python cannot load it.
IS_SANITIZED = $(findstring -fsanitize,$(CFLAGS))
C_FILES = $(shell find include src sim fuzz tools tests examples -name '*.[ch]')
PYTHON_TOOLS = python/wavelc $(wildcard $(addsuffix /*.py,python tools examples fuzz bench conformance))
# The opcode table has no code to check, and its macros would take longer than all the other files.
TIDY_CHECKS = $(addprefix tidy/,$(filter-out %/opcode_table.c,$(filter %.c,$(C_FILES))))

.PHONY: demo test conformance fuzz scaling score check-hazards check-intrinsics compare lint format test-tools lint-tools
$(DEVICE_LIBS)/ocml.bc:
	@command -v micromamba > /dev/null || { \
	    echo "The tests need ROCm's device libraries. Install micromamba, which fetches them," \
	        "or set DEVICE_LIBS to a folder that has ocml.bc." >&2; exit 1; }
	micromamba create --quiet --yes --no-deps --prefix $(DEVICE_LIBS_PREFIX) \
	    --channel conda-forge rocm-device-libs=6.4.3

test-tools: $(DEVICE_LIBS)/ocml.bc
	@$(SET_UP) cmake groff-base pkgconf libcmocka-dev libamdhip64-dev libclc-22 g++ \
	    clang-22 clang-tools-22 llvm-14 llvm-22 llvm-22-tools lld-22
	@$(MAKE) --silent $(VENV)/test-requirements.txt

$(VENV)/test-requirements.txt: tests/requirements.txt
	$(INSTALL_REQUIREMENTS)

$(PIGLIT): | test-tools
	tools/unpack-debian.sh piglit $@.package '*/tests/cl' '*/generated_tests/cl'
	mv $@.package/usr/lib/*/piglit $@ && $(RM) -r $@.package

lint-tools:
	@$(SET_UP) libcmocka-dev clang-format-22 clang-tidy-22

demo:
	@$(SET_UP)
	@$(MAKE) --silent --jobs=$$(nproc) all
	@$(VENV)/bin/python examples/demo.py $(BUILD)

test: test-tools $(PIGLIT)
	@$(MAKE) --silent --jobs=$$(nproc) all unit-tests
	@$(if $(IS_SANITIZED),,$(MAKE) --silent python-package)
	@$(RM) $(BUILD)/results.json
	-$(VENV)/bin/lit --verbose --succinct --no-progress-bar --param build=$(BUILD) \
	    --param device_libs=$(DEVICE_LIBS) --param conformance_cache=$(CONFORMANCE_CACHE) \
	    --param cflags='$(CFLAGS)' --param stride=$(TARGET_STRIDE) \
	    $(if $(IS_SANITIZED),--filter-out installed/) --output $(BUILD)/results.json $(TESTS)
	@$(VENV)/bin/python tools/count_results.py $(BUILD)/results.json

conformance: $(PIGLIT)
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python conformance/run_piglit.py $(PIGLIT) $(DEVICE_LIBS) --build $(BUILD) \
	    --cache $(CONFORMANCE_CACHE)/cache $(CPU:%=--cpu %) $(OPTIONS)

KERNELS ?= 5000
fuzz: fuzz-kernels fuzz-readers

fuzz-kernels: test-tools
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python fuzz/differential.py --build $(BUILD) --jobs $$(nproc) --count $(KERNELS)

planted-faults: test-tools
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python fuzz/plant_faults.py --build $(BUILD)

# The corpus grows from run to run, and a finding is left in it as TARGET-crash-*.
CORPUS ?= $(BUILD)/corpus
FUZZ_SECONDS ?= 1200
FUZZ_READERS = $(addprefix fuzz-,text bitcode mir assembly loader)
.PHONY: fuzz-kernels planted-faults fuzz-readers $(FUZZ_READERS) fuzzer check-threads
fuzz-readers: $(FUZZ_READERS)

fuzzer: test-tools
	@$(SET_UP) libclang-rt-22-dev
	@$(MAKE) --silent --jobs=$$(nproc) all
	@$(MAKE) --silent --jobs=$$(nproc) BUILD=$(BUILD)/fuzzer CC=clang-22 $(BUILD)/fuzzer/fuzz/libfuzzer \
	    CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	$(VENV)/bin/python fuzz/seeds.py $(BUILD)/wavelc $(CORPUS)

$(FUZZ_READERS): fuzz-%: fuzzer
	$(BUILD)/fuzzer/fuzz/libfuzzer --target=$* -max_total_time=$(FUZZ_SECONDS) -timeout=60 \
	    -dict=$(CORPUS)/dictionary -artifact_prefix=$(CORPUS)/$*- $(CORPUS)/$*

check-threads: test-tools
	@$(MAKE) --silent --jobs=$$(nproc) BUILD=$(BUILD)/threads CFLAGS='-g1 -fsanitize=thread' \
	    $(BUILD)/threads/tests/unit/api_test $(BUILD)/threads/tests/unit/threads_test
	$(BUILD)/threads/tests/unit/api_test
	$(BUILD)/threads/tests/unit/threads_test

scaling:
	@$(SET_UP) time
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python bench/scaling.py $(BUILD)/wavelc $(CPU:%=--cpu %)

score: test-tools
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python bench/scoreboard.py $(BUILD)/wavelc $(FOLDER)

check-hazards: test-tools
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python tools/check_with_llc_passes.py --build $(BUILD) $(CPU:%=--cpu %) $(FOLDER)

check-intrinsics: test-tools $(BUILD)/wavelc
	@$(SET_UP) llvm-22-dev
	$(VENV)/bin/python tools/sweep_intrinsics.py $(BUILD)/wavelc

compare: test-tools
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python tools/compare_with_llc.py --build $(BUILD) $(CPU:%=--cpu %) $(FOLDER)

include python/package.mk bench/bench.mk

lint: lint-tools
	@clang-format-22 --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check --quiet .
	$(VENV)/bin/ruff format --quiet --check .
	$(VENV)/bin/mypy --strict --no-error-summary $(PYTHON_TOOLS)
	@$(MAKE) --silent --keep-going --jobs=$$(nproc) --output-sync $(TIDY_CHECKS)

# make tidy/src/ir/cfg.c checks one file.
tidy/%.c: %.c
	clang-tidy-22 --quiet $< -- $(PROJECT_CFLAGS) $(if $(filter src/%,$<),,$(PROGRAM_CFLAGS))

format: lint-tools
	@clang-format-22 -i $(C_FILES)
	$(VENV)/bin/ruff format --quiet .
