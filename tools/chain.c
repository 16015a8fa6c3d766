// A chain of stages, for tools/benchmark.py. It ends by printing its peak memory.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <string.h>

enum { LENGTH = 4096, MOST_STAGES = 2000 };

static hcl_tensor smooth(hcl_tensor in, int length) {
    HCL_BIND(in);
    HCL_COMPUTE(step, hcl_uint(16), (x, length)) {
        HCL_YIELD((3 * in[x] + in[x + 1] + 2) >> 2);
    }
    return step;
}

HCL_DESIGN(chain) {
    HCL_PARAM(STAGES, 100);
    HCL_INPUT(samples, hcl_uint(16), LENGTH);
    hcl_tensor steps[MOST_STAGES + 1] = {samples};
    int count = STAGES < 1 ? 1 : STAGES > MOST_STAGES ? MOST_STAGES : STAGES;
    for (int i = 1; i <= count; i++)
        steps[i] = smooth(steps[i - 1], LENGTH - i);
    HCL_OUTPUT(steps[count]);

    HCL_SCHEDULE(streamed) {
        for (int i = 1; i <= count; i++) {
            if (i < count)
                hcl_stream(steps[i]);
            hcl_reuse_at(steps[i - 1], steps[i], "x");
            hcl_pipeline(steps[i], "x");
        }
    }
}

int main(int argc, char **argv) {
    int status = hcl_main("chain", chain, argc, argv);
    FILE *process = fopen("/proc/self/status", "r");
    for (char line[256]; process && fgets(line, sizeof line, process);)
        if (!strncmp(line, "VmHWM:", 6))
            fputs(line, stdout);
    if (process)
        fclose(process);
    return status;
}
