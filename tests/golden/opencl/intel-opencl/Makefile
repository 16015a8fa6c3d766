# Builds scale for the platform arria10. README.md explains the targets. Written by hcl.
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

# ---- Intel's FPGA SDK for OpenCL ----

export AOC_BOARD ?= pac_a10
AOCL_DEVICE ?= acl0
AOC = aoc -board="$$AOC_BOARD" -DHCL_SYNTHESIS $(AOC_FLAGS)

HOST := build/aocl
HOST_CC = $(CC)
HOST_AR = $(AR)
HOST_INCLUDES = $$(aocl compile-config)
HOST_LIBRARIES = $$(aocl link-config)

.PHONY: emulator report program run_emulator run_hw
emulator: build/emulator/$(NAME).aocx host
report: build/report/$(NAME).aocr
hw_emu: build/hw_emu/$(NAME).aocx host
hw: build/hw/$(NAME).aocx host

run_emulator: emulator
	HCL_OPENCL_PLATFORM="FPGA Emulation" $(HOST)/host --binary build/emulator/$(NAME).aocx $(ARGS)
run_hw_emu: hw_emu
	CL_CONTEXT_MPSIM_DEVICE_INTELFPGA=1 $(HOST)/host --binary build/hw_emu/$(NAME).aocx $(ARGS)
run_hw: hw
	env -u CL_CONTEXT_MPSIM_DEVICE_INTELFPGA $(HOST)/host --binary build/hw/$(NAME).aocx $(ARGS)
program: build/hw/$(NAME).aocx
	aocl program $(AOCL_DEVICE) $<

build/emulator/$(NAME).aocx: kernel.cl | build/emulator
	aoc -march=emulator $(AOC_FLAGS) $< -o $@

build/report/$(NAME).aocr: kernel.cl | build/report
	$(AOC) -rtl -report $< -o $@

build/hw_emu/$(NAME).aocx: kernel.cl | build/hw_emu
	$(AOC) -march=simulator $< -o $@

build/hw/$(NAME).aocx: kernel.cl | build/hw
	$(AOC) -v -report $< -o $@

build/emulator build/report:
	mkdir -p $@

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
