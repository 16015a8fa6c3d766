/* Takes the place of hcl_main in a generator, for benchmark_calls.py. It calls the design in sw_emu
 * once for each line of its input, and answers with the call's time and the kernel's, in ms. */
#include "hcl.h"

#include <stdlib.h>
#include <time.h>

int repeat_calls(const char *name, void (*body)(void *user), int argc, char **argv);

static double now_ms(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* The arguments are the platform, and then parameters. */
int repeat_calls(const char *name, void (*body)(void *user), int argc, char **argv) {
    if (argc < 2)
        return HCL_BAD_USAGE;
    hcl_build_options options = {.platform = argv[1], .params = (const char *const *)argv + 2};
    hcl_design *design = hcl_build(name, body, &options);
    int count = hcl_argument_count(design);
    void **arrays = calloc((size_t)count + 1, sizeof *arrays);
    for (int i = 0; arrays && i < count; i++)
        arrays[i] = calloc(hcl_argument_at(design, i).bytes, 1);
    for (puts("ready"); fflush(stdout) == 0 && getchar() != EOF;) {
        double start = now_ms();
        if (hcl_run(design, arrays, &(hcl_run_options){.mode = HCL_SW_EMU}) != HCL_OK)
            break;
        printf("%f %f\n", now_ms() - start, hcl_median_ms(design));
    }
    hcl_status status = hcl_status_of(design);
    if (status != HCL_OK)
        fprintf(stderr, "%s\n", hcl_error(design));
    for (int i = 0; arrays && i < count; i++)
        free(arrays[i]);
    free(arrays);
    hcl_free(design);
    return (int)status;
}
