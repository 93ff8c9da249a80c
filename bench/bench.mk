# make bench           compile time, code and memory beside llc, on inputs that it makes itself
# make bench-clients   what users of tinygrad and Triton wait for, with and without wavelc

BENCH = $(BUILD)/bench
BENCH_PYTHON = $(VENV)-bench/bin/python
WITH_LAUNCHES = $(addprefix $(BENCH)/,tinygrad/gfx942 tinygrad/gfx1100 triton/gfx942 triton/gfx1100)
SUITES = $(WITH_LAUNCHES) $(addprefix $(BENCH)/,darktable/gfx900 darktable/gfx90a darktable/gfx1100 \
    hashcat/gfx900 hashcat/gfx942 hashcat/gfx1100)

.PHONY: bench bench-clients
bench: $(SUITES:%=%/complete)
	@$(SET_UP) time
	@$(MAKE) --silent --jobs=$$(nproc) all
	$(VENV)/bin/python bench/scoreboard.py $(BUILD)/wavelc $(SUITES) --json $(BENCH)/scores.json
	$(BENCH_PYTHON) bench/plot.py $(BENCH)/scores.json $(BENCH)/performance.png
	$(VENV)/bin/python bench/footprint.py $(BUILD)/wavelc $(SUITES)
	$(VENV)/bin/python bench/footprint.py $(BUILD)/wavelc $(BENCH)/darktable/*/ --repeat 20
	$(VENV)/bin/python tools/compare_run_time.py --build $(BUILD) $(WITH_LAUNCHES)

bench-clients: python-package
	PYTHONPATH=$(BUILD)/python $(VENV)/bin/python bench/clients.py
	PYTHONPATH=$(BUILD)/python $(VENV)/bin/python bench/triton_raw_ir.py $(BUILD)

$(VENV)-bench/requirements.txt: bench/requirements.txt
	$(INSTALL_REQUIREMENTS)

$(BENCH)/tinygrad/%/complete: bench/tinygrad_models.py $(VENV)-bench/requirements.txt | test-tools
	$(BENCH_PYTHON) bench/inputs_tinygrad.py $(BENCH)/tinygrad $* && touch $@

$(BENCH)/triton/%/complete: bench/triton_kernels.py $(VENV)-bench/requirements.txt
	$(BENCH_PYTHON) bench/inputs_triton.py $(BENCH)/triton $* && touch $@

$(BENCH)/darktable/%/complete: | test-tools $(BENCH)/packages/darktable
	$(VENV)/bin/python bench/inputs_opencl.py darktable $(BENCH)/packages/darktable $(DEVICE_LIBS) $(@D)
	@touch $@

$(BENCH)/hashcat/%/complete: | test-tools $(BENCH)/packages/hashcat-data
	$(VENV)/bin/python bench/inputs_opencl.py hashcat $(BENCH)/packages/hashcat-data $(DEVICE_LIBS) $(@D)
	@touch $@

$(BENCH)/packages/darktable:
	tools/unpack-debian.sh darktable $@ '*/darktable/kernels'

$(BENCH)/packages/hashcat-data:
	tools/unpack-debian.sh hashcat-data $@ '*/hashcat/OpenCL'
