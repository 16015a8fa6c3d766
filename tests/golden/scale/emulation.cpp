// Calls the kernels of scale in software emulation and in C simulation. Written by hcl.

#include <cstdint>
#include <cstdio>
#include <exception>

extern "C" {
void scale_kernel(int32_t, void *, void *, void *, void *);
}

// Runs the launch that starts with that kernel. A stream holds any amount here, so the kernels that
// it joins run in turn.
static void launch(int first, void *const *memory) {
    (void)memory;
    switch (first) {
    case 0: {
        scale_kernel(*static_cast<int32_t *>(memory[0]), memory[1], memory[2], memory[3],
                     memory[4]);
        break;
    }
    }
}

extern "C" const char *scale_emulate(int first, void *const *memory) {
    static thread_local char message[1024];
    try {
        launch(first, memory);
        return nullptr;
    } catch (const std::exception &failure) {
        std::snprintf(message, sizeof message, "%s", failure.what());
        return message;
    }
}
