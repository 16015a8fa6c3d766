// Feeds operands to the units of test_verilog_units.py under random enables, and saves the results.
//
//     bench OPERANDS RESULTS LATENCY COUNT...
//
// Each word of the top module's `results` has a latency, and a count of the cases that it is kept
// for. The clock `brief_clk` stops after the least count.
#include "Vunits.h"

#include <cstdio>
#include <vector>

enum { STAGES = 96 };

struct column {
    int latency;
    std::vector<uint32_t> results;
};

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
    std::vector<column> columns;
    long least = INT32_MAX, most = 0, next = 0;
    for (int i = 3; i < argc; i += 2) {
        long count = atol(argv[i + 1]);
        columns.push_back({atoi(argv[i]), std::vector<uint32_t>(count)});
        least = std::min(least, count), most = std::max(most, count);
    }
    long cases[STAGES + 1]; // at the inputs, and in the registers of each stage; -1 for none
    std::fill(cases, cases + STAGES + 1, -1);
    for (long finished = 0; finished < most; finished += cases[STAGES] >= 0) {
        // The stages below `held` wait, and those after them run on.
        int held = next_random() % 8 ? 0 : (int)(next_random() % (next_random() % 2 ? 8 : STAGES));
        unsigned __int128 enables = 0;
        for (int k = STAGES; k-- > held;) {
            cases[k + 1] = k > held ? cases[k] : held || next == most ? -1 : next++;
            enables |= (unsigned __int128)(cases[k + 1] >= 0 || finished % 2) << k;
        }
        memcpy(&top.en, &enables, sizeof top.en);
        cases[0] = held ? -1 : cases[1];
        if (cases[0] < 0 || fread(&top.operands, sizeof top.operands, 1, in) != 1)
            for (size_t i = 0; i < sizeof top.operands / 4; i++)
                top.operands[i] = next_random();
        for (int clock = 0; clock < 2; clock++) {
            top.clk = clock;
            top.brief_clk = clock && finished < least;
            top.eval();
        }
        for (size_t i = 0; i < columns.size(); i++) // a result that waits is read again
            if ((size_t)cases[columns[i].latency] < columns[i].results.size())
                columns[i].results[cases[columns[i].latency]] = top.results[i];
    }
    for (const column &c : columns)
        fwrite(c.results.data(), 4, c.results.size(), out);
    return ferror(out) || fclose(out) != 0;
}
