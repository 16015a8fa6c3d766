/* Calls the accelerator scale like a function. Written by hcl.
 *
 * Each status is 0 for success, 1 for a failure, 2 for a bad argument, or 3 if there is no device.
 * One thread at a time may use a device. */
#ifndef DESIGN_scale_H
#define DESIGN_scale_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scale_device scale_device;

/* Programs the board numbered `index`, from 0, with the file `binary`, and sets aside its buffers.
 * Software emulation needs neither. After a failure, `*device` is NULL. */
int scale_open(scale_device **device, const char *binary, unsigned index);

/* Runs the design once and waits for its results.
 *
 *   input   gain: fixed(12,8)
 *   input   A: int10[2][4]
 *   in-out  total: int130
 *   output  B: saturate(int10)[2][4]
 *
 * Arrays are row-major. A value is its raw bits, extended into the smallest of 8, 16, 32 or 64
 * bits, or into little-endian 64-bit words. */
int scale_run(scale_device *device, int16_t gain, const int16_t *A, uint64_t *total, int16_t *B);

/* The same, with a pointer for each argument; a scalar is an array of one. */
int scale_run_arrays(scale_device *device, void *const *arrays);

/* Saves later runs a copy, by making these arrays the device's own buffers where their layout
 * allows. Each is NULL, or starts at a multiple of 4096 bytes and owns the rest of its last 4096.
 * They must outlast the device, and every run must be given them. Call this once at most. */
int scale_attach(scale_device *device, void *const *arrays);

/* How long the last run's kernels took, without transfers and the host's stages. */
double scale_kernel_ms(const scale_device *device);

/* Frees the device, which may be NULL, whatever the status. */
int scale_close(scale_device *device);

/* The cause of this thread's last failure. */
const char *scale_error(void);

#ifdef __cplusplus
}
#endif

#endif
