/* hcl/run/profile.h - the cycles that AMD's hardware emulation took.
 *
 * With its waveforms on, the simulator writes a table when it ends, into the host's current
 * folder. A row has the microseconds for which one kernel was busy, over all its runs. */
#ifndef HCL__RUN_PROFILE_H
#define HCL__RUN_PROFILE_H

#include "make.h"

/* Adds to the environment of a host that runs in `folder`. The user's own settings come first. */
static void hcl__ask_for_profile(hcl__ctx *ctx, const char *folder, hcl__strings *environment) {
    if (hcl__setting("XRT_INI_PATH", NULL))
        return;
    hcl__write_build_file(ctx, folder, (hcl__file){"xrt.ini", "[Emulation]\ndebug_mode=batch\n"});
    hcl__add_item(ctx, environment, "XRT_INI_PATH=%s/xrt.ini", folder);
}

/* strtod would depend on the locale. */
static double hcl__plain_decimal(const char *text) {
    char *end = NULL;
    double value = (double)strtoll(text, &end, 10), place = 1;
    for (const char *digit = end + 1; *end == '.' && *digit >= '0' && *digit <= '9'; digit++)
        value += (*digit - '0') * (place /= 10);
    return value;
}

/* The sum over the kernels; 0 if there is no table, or if it has several that may have overlapped.
 */
static double hcl__busy_microseconds(hcl__ctx *ctx, const char *folder, bool may_overlap) {
    hcl__text profile = {0};
    hcl__try_read_file(ctx, hcl__join_path(ctx, folder, "profile_kernels.csv"), &profile);
    const char *row = strstr(hcl__chars(&profile), "Compute Unit, Running Time (us)");
    double total = 0;
    for (int count = 0; row && (row = strchr(row, '\n')); count++) {
        size_t name_length = strcspn(++row, ",\n");
        if (row[name_length] != ',')
            break;
        if (count && may_overlap)
            return 0;
        total += hcl__plain_decimal(row + name_length + 1);
    }
    return total;
}

#endif
