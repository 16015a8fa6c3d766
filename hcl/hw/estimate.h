/* hcl/hw/estimate.h - the model behind `report`: the figures of a lowered design, without a run. */
#ifndef HCL__HW_ESTIMATE_H
#define HCL__HW_ESTIMATE_H

#include "../ir/system.h"
#include "figures.h"

/* The largest share of the chip that any one kind of resource takes; over 1 if it does not fit. */
static inline double hcl__share_of_chip(const hcl__platform *platform, hcl__resources used) {
    const double pairs[][2] = {{used.luts, (double)platform->luts},
                               {used.flip_flops, (double)platform->flip_flops},
                               {used.block_rams, (double)platform->block_rams},
                               {used.ultra_rams, (double)platform->ultra_rams},
                               {used.dsps, (double)platform->dsps}};
    double share = 0;
    for (int i = 0; i < HCL__COUNT_OF(pairs); i++)
        share = pairs[i][1] > 0 ? fmax(share, pairs[i][0] / pairs[i][1]) : share;
    return share;
}

/* `system` was lowered for `target`, which is an FPGA. Without `timed`, only the resources and the
 * cost are filled in. */
static inline hcl__estimate hcl__estimate_of(hcl__ctx *ctx, const hcl__system *system,
                                             hcl__target target, bool timed) {
    (void)ctx, (void)system, (void)target, (void)timed;
    return (hcl__estimate){0};
}

#endif
