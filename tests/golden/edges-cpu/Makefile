# Builds edges for this computer's processor. README.md explains the targets. Written by hcl.

NAME := edges
CFLAGS ?= -O2 -Wall -Wextra
# Which processors the kernel may run on: by default, those like this one.
KERNEL_FLAGS ?= -O3 -march=native

HOST_HEADERS := $(NAME).h host-ports.h host-steps.h host-worker.h host-cpu.h
MAIN_HEADERS := $(NAME).h command-line.h data-files.h data-values.h
# Each float operation must round on its own, as it does in hardware.
EXACT_FLOATS := -fno-fast-math -ffp-contract=off -fno-math-errno

.PHONY: cpu run_cpu clean
.DELETE_ON_ERROR:
.SUFFIXES:

cpu: build/cpu/host build/cpu/lib$(NAME).so

run_cpu: cpu
	build/cpu/host $(ARGS)

build/cpu/host: build/cpu/main.o build/cpu/lib$(NAME).a
	$(CC) $(LDFLAGS) $^ -pthread -lm -o $@

build/cpu/lib$(NAME).a: build/cpu/kernel.o build/cpu/host.o
	$(AR) rcs $@ $^

build/cpu/lib$(NAME).so: build/cpu/kernel.o build/cpu/host.o build/cpu/description.o
	$(CC) -shared $(LDFLAGS) $^ -pthread -lm -o $@

build/cpu/kernel.o: kernel.c kernel-threads.h kernel-vectors.h | build/cpu
	$(CC) -std=c11 $(CFLAGS) $(KERNEL_FLAGS) $(EXACT_FLOATS) -fPIC -pthread -c $< -o $@

build/cpu/host.o: host.c $(HOST_HEADERS) | build/cpu
	$(CC) -std=c11 $(CFLAGS) -fPIC -pthread -c $< -o $@

build/cpu/main.o build/cpu/description.o: build/cpu/%.o: %.c $(MAIN_HEADERS) | build/cpu
	$(CC) -std=c11 $(CFLAGS) -fPIC -c $< -o $@

build/cpu:
	mkdir -p $@

clean:
	rm -rf build
