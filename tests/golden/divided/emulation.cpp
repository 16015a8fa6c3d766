// Calls the kernels of divided in software emulation and in C simulation. Written by hcl.

#include <ap_int.h>
#include <hls_stream.h>

#include <cstdint>
#include <cstdio>
#include <exception>

extern "C" {
void divided_load_A_kernel(void *, hls::stream<int8_t> &);
void divided_kernel(hls::stream<int8_t> &, void *);
void divided_kernel2(void *, void *, void *);
}

// Runs the launch that starts with that kernel. A stream holds any amount here, so the kernels that
// it joins run in turn.
static void launch(int first, void *const *memory) {
    (void)memory;
    switch (first) {
    case 0: {
        hls::stream<int8_t> stream_0("A_stream");
        divided_load_A_kernel(memory[0], stream_0);
        divided_kernel(stream_0, memory[1]);
        break;
    }
    case 2: {
        divided_kernel2(memory[4], memory[1], memory[5]);
        break;
    }
    }
}

extern "C" const char *divided_emulate(int first, void *const *memory) {
    static thread_local char message[1024];
    try {
        launch(first, memory);
        return nullptr;
    } catch (const std::exception &failure) {
        std::snprintf(message, sizeof message, "%s", failure.what());
        return message;
    }
}
