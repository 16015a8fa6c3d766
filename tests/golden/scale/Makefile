# Builds scale for the platform u280. README.md explains the targets. Written by hcl.
#
# Recipes read paths from the environment, as "$$NAME", so that a path may hold any character.

NAME := scale
KERNELS := scale_kernel
CLOCK_HZ := 300000000
CFLAGS ?= -O2 -Wall -Wextra
CXXFLAGS ?= -O2

HOST_HEADERS := $(NAME).h host-ports.h host-steps.h host-worker.h
MAIN_HEADERS := $(NAME).h command-line.h data-files.h data-values.h
# Each float operation must round on its own, as it does in hardware.
EXACT := -fno-fast-math -ffp-contract=off

.PHONY: sw_emu csim synth cosim export host hw_emu hw run_sw_emu run_hw_emu clean
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

# ---- Software emulation, which needs only AMD's open headers ----

AP_INCLUDE := "$${HCL_AP_INCLUDE:-$$XILINX_HLS/include}"
NEED_HEADERS = test -f $(AP_INCLUDE)/ap_int.h || { echo "error: ap_int.h was not found; \
    set HCL_AP_INCLUDE to its folder, as README.md explains" >&2; exit 3; }
KERNEL_FLAGS = -std=c++14 $(CXXFLAGS) $(EXACT) -isystem $(AP_INCLUDE) \
    -fPIC -Wno-unknown-pragmas -Wno-unused-label
EMULATED := build/sw_emu/kernel.o build/sw_emu/emulation.o

sw_emu: build/sw_emu/host build/sw_emu/lib$(NAME).so

run_sw_emu: sw_emu
	build/sw_emu/host $(ARGS)

build/sw_emu/host: build/sw_emu/main.o build/sw_emu/lib$(NAME).a
	$(CXX) $(LDFLAGS) $^ -pthread -lm -o $@

build/sw_emu/lib$(NAME).a: $(EMULATED) build/sw_emu/host.o
	$(AR) rcs $@ $^

build/sw_emu/lib$(NAME).so: $(EMULATED) build/sw_emu/host.o build/sw_emu/description.o
	$(CXX) -shared $(LDFLAGS) $^ -pthread -lm -o $@

$(EMULATED): build/sw_emu/%.o: %.cpp | build/sw_emu
	@$(NEED_HEADERS)
	$(CXX) $(addprefix -isystem ,$(PRECOMPILED)) $(KERNEL_FLAGS) -c $< -o $@

build/sw_emu/host.o: host.c host-emulation.h $(HOST_HEADERS) | build/sw_emu
	$(CC) -std=c11 $(CFLAGS) $(EXACT) -fPIC -pthread -c $< -o $@

build/sw_emu/main.o: main.c $(MAIN_HEADERS) | build/sw_emu
	$(CC) -std=c11 $(CFLAGS) -c $< -o $@

build/sw_emu/description.o: description.c | build/sw_emu
	$(CC) -std=c11 $(CFLAGS) -fPIC -c $< -o $@

# Projects that name one folder as PRECOMPILED share a compiled ap_int.h, which g++ finds there.
ifdef PRECOMPILED
$(EMULATED): $(PRECOMPILED)/ap_int.h.gch
$(PRECOMPILED)/ap_int.h.gch: | build/sw_emu
	@$(NEED_HEADERS)
	mkdir -p $(@D)
	printf '#include <%s>\n' ap_int.h hls_stream.h >build/sw_emu/headers.h
	$(CXX) $(KERNEL_FLAGS) -x c++-header build/sw_emu/headers.h -o $@.$$$$ && mv $@.$$$$ $@
endif

# ---- One kernel alone, in Vitis HLS ----

KERNEL := scale_kernel
# Newer releases have only vitis-run, and older ones only vitis_hls.
HLS = $(if $(shell command -v vitis-run),vitis-run --mode hls --tcl,vitis_hls -f)

csim synth cosim export: export HLS_ARGS = $(ARGS)
csim synth cosim export:
	HLS_STEP=$@ HLS_KERNEL=$(KERNEL) $(HLS) hls.tcl

# ---- Hardware and its emulation, with Vitis and XRT ----

export VITIS_PLATFORM ?= xilinx_u280_gen3x16_xdma_1_202211_1
XRT := "$${XILINX_XRT:-/usr}"
XRT_CC = $(CC)
XRT_AR = $(AR)

hw_emu: build/hw_emu/$(NAME).xclbin host build/xrt/emconfig.json
hw: build/hw/$(NAME).xclbin host

.PHONY: run_hw
run_hw_emu: hw_emu
	XCL_EMULATION_MODE=hw_emu build/xrt/host --binary build/hw_emu/$(NAME).xclbin $(ARGS)
run_hw: hw
	env -u XCL_EMULATION_MODE build/xrt/host --binary build/hw/$(NAME).xclbin $(ARGS)

# XRT looks for this beside the host.
build/xrt/emconfig.json: | build/xrt
	emconfigutil --platform "$$VITIS_PLATFORM" --od $(@D)

build/%/$(NAME).xclbin: build/%/kernel.link.xclbin
	$(VPP) -p --package.out_dir $(@D)/package -o $@ $<

build/%.xo: kernel.cpp
	@mkdir -p $(@D)
	$(VPP) -c -k $(*F) --hls.clock $(CLOCK_HZ):$(*F) -o $@ $<

build/%/kernel.link.xclbin: $(foreach kernel,$(KERNELS),build/%/$(kernel).xo) link.cfg
	$(VPP) -l --config link.cfg -o $@ $(filter %.xo,$^)

VPP = v++ -t $(notdir $(@D)) --platform "$$VITIS_PLATFORM" --temp_dir $(@D)/temp \
    --log_dir $(@D)/logs --report_dir $(@D)/reports $(VPP_FLAGS)

host: build/xrt/host build/xrt/lib$(NAME).so

build/xrt/host: build/xrt/main.o build/xrt/lib$(NAME).a
	$(XRT_CC) $(LDFLAGS) $^ -L$(XRT)/lib -lxrt_coreutil -pthread -lm -o $@

build/xrt/lib$(NAME).a: build/xrt/host.o
	$(XRT_AR) rcs $@ $^

build/xrt/lib$(NAME).so: build/xrt/host.o build/xrt/description.o
	$(XRT_CC) -shared $(LDFLAGS) $^ -L$(XRT)/lib -lxrt_coreutil -pthread -lm -o $@

build/xrt/host.o: host.c host-xrt.h $(HOST_HEADERS) | build/xrt
	$(XRT_CC) -std=c11 $(CFLAGS) $(EXACT) -fPIC -pthread -DUSE_XRT -isystem $(XRT)/include \
	    -isystem $(XRT)/include/xrt -c $< -o $@

build/xrt/main.o: main.c $(MAIN_HEADERS) | build/xrt
	$(XRT_CC) -std=c11 $(CFLAGS) -c $< -o $@

build/xrt/description.o: description.c | build/xrt
	$(XRT_CC) -std=c11 $(CFLAGS) -fPIC -c $< -o $@

build/sw_emu build/xrt:
	mkdir -p $@

clean:
	rm -rf build
