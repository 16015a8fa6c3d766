// Software emulation puts this before kernel.cl; hardware builds do not. Written by hcl.

#pragma clang diagnostic error "-Wunknown-pragmas"
#pragma clang diagnostic error "-Wunknown-attributes"

// On Intel's emulator a channel stands for each of AMD's pipes.
#ifdef cl_intel_channels
#pragma OPENCL EXTENSION cl_intel_channels : enable
#define pipe channel
#define xcl_reqd_pipe_depth(words) depth(words)
#define read_pipe_block(name, word) (*(word) = read_channel_intel(name))
#define write_pipe_block(name, word) write_channel_intel(name, *(word))
#endif

// These shape only the hardware.
#define opencl_unroll_hint
#define xcl_array_partition(...)
#define xcl_loop_tripcount(...)
#define xcl_pipeline_loop(...)

#line 1 "kernel.cl"
