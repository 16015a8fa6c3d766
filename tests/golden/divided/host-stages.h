/* The stages of divided that run on the host. Written by hcl: change the generator, not this file. */

static inline _Noreturn void assertion_failed(const char *message);

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static void divided_stages(const int16_t *restrict squares, int16_t *restrict mean) {
    int mean_sum = 0;
    // mean
    for (int j = 0; j < 100; j++) {
        mean_sum += (int)squares[j];
    }

    mean[0] = (int16_t)(mean_sum / 100);
}

static void divided_on_host(void *const *ports) {
    divided_stages(ports[0], ports[1]);
}
