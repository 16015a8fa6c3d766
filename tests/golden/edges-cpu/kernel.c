// The kernel of edges, for a processor. Written by hcl: change the generator, not this file.
#define _POSIX_C_SOURCE 200809L

#include <stddef.h>
#include <stdint.h>

// Of kernel-threads.h, which comes last, since the system's macros could take a tensor's name.
static inline _Noreturn void assertion_failed(const char *message);
static inline void *hcl_array(int index, size_t bytes, const char *failure);
static inline void hcl_parallel_for(void (*task)(void *const *, int64_t, int64_t),
                                    void *const *shared, int64_t first, int64_t end);

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "kernel-vectors.h"

static void out_task(const uint8_t *restrict img, uint8_t *restrict out) {
    uint8_t blur[684];
    // blur
    for (int y = 0; y < 18; y++) {
        for (int x = 0; x < 2; x++) {
            hcl_storen_u8x32(&blur[38 * y + 16 * x],
                    hcl_pack_one_u8x32((hcl_load_u8_as_u16x16(&img[40 * y + 16 * x]) +
                    (hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 1]) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 40]) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 42]) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 81])) * hcl_all_u16x16(2) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 2]) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 41]) * hcl_all_u16x16(4) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 80]) +
                    hcl_load_u8_as_u16x16(&img[40 * y + 16 * x + 82])) >> 4), 16);
        }
        hcl_storen_u8x32(&blur[38 * y + 22],
                hcl_pack_one_u8x32((hcl_load_u8_as_u16x16(&img[40 * y + 22]) +
                (hcl_load_u8_as_u16x16(&img[40 * y + 23]) +
                hcl_load_u8_as_u16x16(&img[40 * y + 62]) +
                hcl_load_u8_as_u16x16(&img[40 * y + 64]) +
                hcl_load_u8_as_u16x16(&img[40 * y + 103])) * hcl_all_u16x16(2) +
                hcl_load_u8_as_u16x16(&img[40 * y + 24]) +
                hcl_load_u8_as_u16x16(&img[40 * y + 63]) * hcl_all_u16x16(4) +
                hcl_load_u8_as_u16x16(&img[40 * y + 102]) +
                hcl_load_u8_as_u16x16(&img[40 * y + 104])) >> 4), 16);
    }

    // out
    for (int yi = 0; yi < 16; yi++) {
        for (int x = 0; x < 2; x++) {
            const u16x16_t gx = hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 2]) -
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x]) -
                    (hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 38]) -
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 40])) * hcl_all_u16x16(2) -
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 76]) +
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 78]);
            const u16x16_t gy = -hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x]) -
                    (hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 1]) -
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 77])) * hcl_all_u16x16(2) -
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 2]) +
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 76]) +
                    hcl_load_u8_as_u16x16(&blur[38 * yi + 16 * x + 78]);
            hcl_storen_u8x32(&out[36 * yi + 16 * x],
                    hcl_pack_one_u8x32(hcl_abs_i16x16(gx) + hcl_abs_i16x16(gy)), 16);
        }
        const u16x16_t gx = hcl_load_u8_as_u16x16(&blur[38 * yi + 22]) -
                hcl_load_u8_as_u16x16(&blur[38 * yi + 20]) -
                (hcl_load_u8_as_u16x16(&blur[38 * yi + 58]) -
                hcl_load_u8_as_u16x16(&blur[38 * yi + 60])) * hcl_all_u16x16(2) -
                hcl_load_u8_as_u16x16(&blur[38 * yi + 96]) +
                hcl_load_u8_as_u16x16(&blur[38 * yi + 98]);
        const u16x16_t gy = -hcl_load_u8_as_u16x16(&blur[38 * yi + 20]) -
                (hcl_load_u8_as_u16x16(&blur[38 * yi + 21]) -
                hcl_load_u8_as_u16x16(&blur[38 * yi + 97])) * hcl_all_u16x16(2) -
                hcl_load_u8_as_u16x16(&blur[38 * yi + 22]) +
                hcl_load_u8_as_u16x16(&blur[38 * yi + 96]) +
                hcl_load_u8_as_u16x16(&blur[38 * yi + 98]);
        hcl_storen_u8x32(&out[36 * yi + 20],
                hcl_pack_one_u8x32(hcl_abs_i16x16(gx) + hcl_abs_i16x16(gy)), 16);
    }
}

static void out_share(void *const *shared, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
        out_task(shared[0], shared[1]);
}

static void edges_stages(const uint8_t *restrict img, uint8_t *restrict out) {
    hcl_parallel_for(out_share, (void *[]){(void *)img, (void *)out}, 0, 1);
}

static void edges_entry(void *const *ports) {
    edges_stages(ports[0], ports[1]);
}

#include "kernel-threads.h"

// host.c calls these three.
struct hcl_team *edges_kernel_open(int threads) {
    return hcl_open_team(threads, 0);
}

const char *edges_kernel_run(struct hcl_team *team, void *const *ports) {
    return hcl_lead_team(team, edges_entry, ports);
}

void edges_kernel_close(struct hcl_team *team) {
    hcl_close_team(team);
}
