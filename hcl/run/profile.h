/* hcl/run/profile.h - the cycles that AMD's hardware emulation took.
 *
 * With its waveforms on, the simulator writes a table when it ends, into the host's current
 * folder. A row has the microseconds for which one kernel was busy, over all its runs. */
#ifndef HCL__RUN_PROFILE_H
#define HCL__RUN_PROFILE_H

#include "../ir/system.h"
#include "make.h"
#include "numeral.h"

#include <math.h>

/* How a design's kernels run, which the table does not say. */
typedef enum { HCL__ALL_AT_ONCE, HCL__ONE_BY_ONE, HCL__PARTLY_AT_ONCE } hcl__kernel_overlap;

/* On Vitis a part is one kernel, which starts together with the movers of its streams. */
static hcl__kernel_overlap hcl__overlap_of_kernels(const hcl__system *system, hcl__target target) {
    int launches = 0;
    bool streams = false;
    HCL__EACH(i, system->parts) {
        const hcl__part *part = &system->parts.at[i];
        launches += !part->on_host;
        HCL__EACH(j, part->program.ports)
            streams |= !part->on_host && part->program.ports.at[j].crossing.mode != HCL_BURST;
    }
    if (hcl__is_opencl(target.backend) || (streams && launches > 1))
        return HCL__PARTLY_AT_ONCE;
    return launches > 1 ? HCL__ONE_BY_ONE : HCL__ALL_AT_ONCE;
}

/* Adds to the environment of a host that runs in `folder`. The user's own settings come first. */
static void hcl__ask_for_profile(hcl__ctx *ctx, const char *folder, hcl__strings *environment) {
    if (hcl__setting("XRT_INI_PATH", NULL))
        return;
    hcl__write_build_file(ctx, folder, (hcl__file){"xrt.ini", "[Emulation]\ndebug_mode=batch\n"});
    hcl__add_item(ctx, environment, "XRT_INI_PATH=%s/xrt.ini", folder);
}

/* While any kernel ran; 0 if there is no table, or it cannot tell. */
static double hcl__busy_microseconds(hcl__ctx *ctx, const char *folder,
                                     hcl__kernel_overlap overlap) {
    hcl__text profile = {0};
    hcl__try_read_file(ctx, hcl__join_path(ctx, folder, "profile_kernels.csv"), &profile);
    const char *row = strstr(hcl__chars(&profile), "Compute Unit, Running Time (us)");
    double total = 0;
    for (int count = 0; row && (row = strchr(row, '\n')); count++) {
        size_t name_length = strcspn(++row, ",\n");
        if (row[name_length] != ',')
            break;
        if (count && overlap == HCL__PARTLY_AT_ONCE)
            return 0;
        double busy = fmax(hcl__leading_number(row + name_length + 1), 0);
        total = overlap == HCL__ONE_BY_ONE ? total + busy : fmax(total, busy);
    }
    return total;
}

#endif
