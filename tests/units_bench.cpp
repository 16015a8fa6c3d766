// Feeds operands to the units of test_verilog_units.py under random enables, and saves the results.
//
// The top module has the inputs `operands` and `en`. It gives each unit RESULT_WORDS of `results`.
// usage: bench OPERANDS RESULTS LATENCY...
#include "Vunits.h"

#include <cstdio>
#include <vector>

enum { RESULT_WORDS = 4, STAGES = 96 };

static uint32_t next_random() {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1;
    return (uint32_t)(state >> 33);
}

int main(int argc, char **argv) {
    VerilatedContext context;
    context.threads(1);
    context.randReset(2);
    Vunits top(&context);
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    fseek(in, 0, SEEK_END);
    long count = ftell(in) / (long)sizeof top.operands, next = 0;
    rewind(in);
    int units = argc - 3;
    std::vector<int> latencies;
    for (int u = 0; u < units; u++)
        latencies.push_back(atoi(argv[3 + u]));
    std::vector<uint32_t> results((size_t)(units * count * RESULT_WORDS));
    long cases[STAGES + 1]; // at the inputs, and in the registers of each stage; -1 for none
    std::fill(cases, cases + STAGES + 1, -1);
    while (cases[STAGES] < count - 1) {
        // The stages below `held` wait, and those after them run on.
        int held = next_random() % 8 ? 0 : (int)(next_random() % (next_random() % 2 ? 8 : STAGES));
        unsigned __int128 enables = 0;
        for (int k = STAGES; k-- > held;) {
            cases[k + 1] = k > held ? cases[k] : held || next == count ? -1 : next++;
            enables |= (unsigned __int128)(cases[k + 1] >= 0 || next_random() % 2) << k;
        }
        memcpy(&top.en, &enables, sizeof top.en);
        cases[0] = held ? -1 : cases[1];
        if (cases[0] < 0 || fread(&top.operands, sizeof top.operands, 1, in) != 1)
            top.operands[0] = next_random(), top.operands[1] = next_random();
        for (int clock = 0; clock < 2; clock++) {
            top.clk = clock;
            top.eval();
        }
        for (int u = 0; u < units; u++) // a result that waits is read again
            if (cases[latencies[u]] >= 0)
                memcpy(&results[(size_t)(u * count + cases[latencies[u]]) * RESULT_WORDS],
                       &top.results[u * RESULT_WORDS], 4 * RESULT_WORDS);
    }
    return fwrite(results.data(), 4, results.size(), out) != results.size() || fclose(out) != 0;
}
