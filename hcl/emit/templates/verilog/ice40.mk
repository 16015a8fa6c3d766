FAMILY := ice40
PACKAGE ?= ct256
NEXTPNR ?= nextpnr-ice40
PACK ?= icepack
REMEDY := on Debian: apt install nextpnr-ice40 fpga-icestorm
BITSTREAM := build/$(NAME).bin
PLACE = --hx8k $(if $(PINS),--pcf build/pins) --asc build/placed
