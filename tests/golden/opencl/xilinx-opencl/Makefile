# Builds scale for the platform u280. README.md explains the targets. Written by hcl.
#
# Recipes read paths from the environment, as "$$NAME", so that a path may hold any character.

NAME := scale
CFLAGS ?= -O2 -Wall -Wextra

HOST_HEADERS := $(NAME).h host-ports.h host-steps.h host-worker.h host-opencl.h host-program.h
MAIN_HEADERS := $(NAME).h command-line.h data-files.h data-values.h
# Each float operation must round on its own, as it does in hardware.
HOST_FLAGS = -std=c11 $(CFLAGS) -fno-fast-math -ffp-contract=off -fPIC -pthread

.PHONY: sw_emu host hw_emu hw run_sw_emu run_hw_emu clean
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

# ---- Software emulation: the host holds the kernels' source, for Intel's FPGA emulator ----

sw_emu: build/sw_emu/host build/sw_emu/lib$(NAME).so

run_sw_emu: sw_emu
	build/sw_emu/host $(ARGS)

build/sw_emu/host: build/sw_emu/main.o build/sw_emu/lib$(NAME).a
	$(CC) $(LDFLAGS) $^ -lOpenCL -pthread -lm -o $@

build/sw_emu/lib$(NAME).a: build/sw_emu/host.o
	$(AR) rcs $@ $^

build/sw_emu/lib$(NAME).so: build/sw_emu/host.o build/sw_emu/description.o
	$(CC) -shared $(LDFLAGS) $^ -lOpenCL -pthread -lm -o $@

build/sw_emu/host.o: host.c build/sw_emu/source.inc $(HOST_HEADERS)
	$(CC) $(HOST_FLAGS) -DKERNEL_SOURCE='"build/sw_emu/source.inc"' -c $< -o $@

build/sw_emu/source.inc: prelude.cl kernel.cl | build/sw_emu
	od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' >$@

build/sw_emu/main.o build/sw_emu/description.o: build/sw_emu/%.o: %.c $(MAIN_HEADERS) | build/sw_emu
	$(CC) -std=c11 $(CFLAGS) -fPIC -c $< -o $@

# ---- Hardware and its emulation, with Vitis up to 2023.1 or with SDAccel, and XRT ----

KERNELS := scale_kernel
CLOCK_MHZ := 300
VITIS_COMPILER ?= $(if $(shell command -v v++),v++,$(if $(shell command -v xocc),xocc,v++))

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

HOST := build/xrt
HOST_CC = $(XRT_CC)
HOST_AR = $(XRT_AR)
HOST_INCLUDES = -isystem $(XRT)/include
HOST_LIBRARIES = -L$(XRT)/lib -lOpenCL

VPP = $(VITIS_COMPILER) -t $(notdir $(@D)) --platform "$$VITIS_PLATFORM" --temp_dir $(@D)/temp \
    --log_dir $(@D)/logs --report_dir $(@D)/reports $(VPP_FLAGS)
KERNEL = $(basename $(@F))

# Each buffer gets a memory port of its own. xocc has no configuration files and no packaging.
ifeq ($(notdir $(VITIS_COMPILER)),xocc)
COMPILE_FLAGS = --kernel_frequency $(CLOCK_MHZ) --max_memory_ports $(KERNEL)
LINK_FLAGS = $(shell sed -n -e "s/^nk=\(.*\)/--nk '\1'/p" -e "s/^sp=\(.*\)/--sp '\1'/p" link.cfg)
build/hw_emu/$(NAME).xclbin build/hw/$(NAME).xclbin: %/$(NAME).xclbin: %/kernel.link.xclbin
	cp $< $@
else
COMPILE_FLAGS = --hls.clock $(CLOCK_MHZ)000000:$(KERNEL) --hls.max_memory_ports $(KERNEL)
LINK_FLAGS = --config link.cfg
endif

$(KERNELS:%=build/hw_emu/%.xo): | build/hw_emu
$(KERNELS:%=build/hw/%.xo): | build/hw
$(KERNELS:%=build/hw_emu/%.xo) $(KERNELS:%=build/hw/%.xo): kernel.cl
	$(VPP) -c -k $(KERNEL) -DHCL_SYNTHESIS $(COMPILE_FLAGS) -o $@ kernel.cl

build/%/kernel.link.xclbin: $(addprefix build/%/,$(KERNELS:=.xo)) link.cfg
	$(VPP) -l $(LINK_FLAGS) -o $@ $(filter %.xo,$^)

# ---- The host for a board, which loads a binary ----

host: $(HOST)/host $(HOST)/lib$(NAME).so

$(HOST)/host: $(HOST)/main.o $(HOST)/lib$(NAME).a
	$(HOST_CC) $(LDFLAGS) $^ $(HOST_LIBRARIES) -pthread -lm -o $@

$(HOST)/lib$(NAME).a: $(HOST)/host.o
	$(HOST_AR) rcs $@ $^

$(HOST)/lib$(NAME).so: $(HOST)/host.o $(HOST)/description.o
	$(HOST_CC) -shared $(LDFLAGS) $^ $(HOST_LIBRARIES) -pthread -lm -o $@

$(HOST)/host.o: host.c $(HOST_HEADERS) | $(HOST)
	$(HOST_CC) $(HOST_FLAGS) $(HOST_INCLUDES) -c $< -o $@

$(HOST)/main.o $(HOST)/description.o: $(HOST)/%.o: %.c $(MAIN_HEADERS) | $(HOST)
	$(HOST_CC) -std=c11 $(CFLAGS) -fPIC -c $< -o $@

build/sw_emu build/hw_emu build/hw $(HOST):
	mkdir -p $@

clean:
	rm -rf build
