# Takes a kernel of scale through Vitis HLS, in build/hls/STEP. Written by hcl.
#
# vitis-run passes a script no arguments, so they come from the environment: HLS_STEP is csim,
# synth, cosim or export, HLS_KERNEL is the top function, and HLS_ARGS is the command line of the
# test bench, main.c.

set step [expr {[info exists ::env(HLS_STEP)] ? $::env(HLS_STEP) : "synth"}]
if {$step ni {csim synth cosim export}} {
    error "HLS_STEP is '$step', but must be csim, synth, cosim or export"
}

set top [expr {[info exists ::env(HLS_KERNEL)] ? $::env(HLS_KERNEL) : "scale_kernel"}]

set here [file dirname [file normalize [info script]]]
set arguments [list --dir $here]
if {[info exists ::env(HLS_ARGS)]} {
    append arguments " " $::env(HLS_ARGS)
}

file mkdir [file join $here build hls]
cd [file join $here build hls]

open_project -reset $step
set_top $top
add_files ../../kernel.cpp -cflags "-std=c++14 -ffp-contract=off"
add_files -tb ../../emulation.cpp -cflags "-std=c++14"
add_files -tb ../../host.c -cflags "-std=c11 -ffp-contract=off"
add_files -tb ../../main.c -cflags "-std=c11"

open_solution -reset solution -flow_target vitis
set_part {xcu280-fsvh2892-2L-e}
create_clock -period 300MHz

if {$step eq "csim"} {
    csim_design -ldflags "-pthread" -argv $arguments
} else {
    csynth_design
}
if {$step eq "cosim"} {
    cosim_design -ldflags "-pthread" -argv $arguments
}
if {$step eq "export"} {
    export_design -format xo
}
exit
