// Software emulation puts this before kernel.cl; hardware builds do not. Written by hcl.

// Intel's emulator would pass over a misspelt pragma in silence.
#ifdef cl_intel_channels
#pragma clang diagnostic error "-Wunknown-pragmas"
#pragma clang diagnostic error "-Wunknown-attributes"
#else
#pragma clang diagnostic ignored "-Wunknown-attributes"
#endif

#line 1 "kernel.cl"
