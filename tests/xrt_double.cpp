// Stands in for XRT's library, and runs the kernels that it is compiled with: -include kernel.cpp,
// and a header whose macro KERNELS lists them with the wiring of link.cfg. It decodes arguments by
// each kernel's own signature, and keeps the device's memory apart from the host's, so that a wrong
// type or a missing transfer gives a wrong result.
//
// It logs each call to stderr. The function that XRT_DOUBLE_FAILS names fails.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

namespace {

struct Buffer {
    std::vector<char> own, device;
    char *host;
    int bank;
};

struct Kernel {
    std::vector<int> wires;              // of each parameter: its bank, or its stream's number
    std::vector<std::string> from, into; // the kernels that feed its streams, and that drain them
    std::function<int(int, va_list)> set;
    std::function<void()> call;
    int started = 0, ran = 0;
};

// One parameter's value.
template <class T> struct Argument {
    T value{};
    T get(int) {
        return value;
    }
    int decode(va_list values, int bank) {
        if constexpr (std::is_pointer_v<T>) {
            auto *buffer = static_cast<Buffer *>(va_arg(values, xrtBufferHandle));
            value = reinterpret_cast<T>(buffer->device.data());
            return buffer->bank == bank ? 0 : -1;
        } else if constexpr (std::is_floating_point_v<T>) {
            value = T(va_arg(values, double));
        } else if constexpr (sizeof(T) == 4) {
            value = T(va_arg(values, uint32_t));
        } else {
            static_assert(sizeof(T) == 8, "XRT passes no other scalar");
            value = T(va_arg(values, uint64_t));
        }
        return 0;
    }
};

template <class Stream> std::map<int, Stream> streams;

// A stream, which no host can set.
template <class Stream> struct Argument<Stream &> {
    Stream &get(int number) {
        return streams<Stream>[number];
    }
    int decode(va_list, int) {
        return -1;
    }
};

template <auto function, class... Params, size_t... places>
Kernel bind(Kernel kernel, void (*)(Params...), std::index_sequence<places...>) {
    static std::tuple<Argument<Params>...> arguments;
    kernel.set = [wires = kernel.wires](int index, va_list values) {
        int status = -1;
        ((status =
              index == places ? std::get<places>(arguments).decode(values, wires[places]) : status),
         ...);
        return status;
    };
    kernel.call = [wires = kernel.wires] {
        function(std::get<places>(arguments).get(wires[places])...);
    };
    return kernel;
}

#define KERNEL(name, count, ...) \
    {#name, bind<name>({__VA_ARGS__}, name, std::make_index_sequence<count>())},
std::map<std::string, Kernel> kernels = {KERNELS};

// False if it would wait for ever, for a kernel at the other end of a stream that has not started.
bool run(Kernel &kernel) {
    for (const std::string &name : kernel.into)
        if (kernels[name].started < kernel.started)
            return false;
    for (const std::string &name : kernel.from)
        if (kernels[name].started < kernel.started || !run(kernels[name]))
            return false;
    for (; kernel.ran < kernel.started; kernel.ran++)
        kernel.call();
    return true;
}

bool fails(const char *function) {
    std::fprintf(stderr, "%s\n", function);
    const char *chosen = std::getenv("XRT_DOUBLE_FAILS");
    return chosen && !std::strcmp(chosen, function);
}

// A handle holds its kernel, if it has one.
void *open_handle(const char *function, Kernel *kernel = nullptr) {
    return fails(function) ? nullptr : new Kernel *(kernel);
}

Kernel &kernel_of(void *handle) {
    return **static_cast<Kernel **>(handle);
}

int close_handle(const char *function, void *handle) {
    delete static_cast<Kernel **>(handle);
    return -fails(function);
}

} // namespace

xrtDeviceHandle xrtDeviceOpen(unsigned index) {
    const char *mode = std::getenv("XCL_EMULATION_MODE");
    if (const char *log = std::getenv("XRT_DOUBLE_MODE_LOG")) {
        FILE *file = std::fopen(log, "w");
        std::fputs(mode ? mode : "unset", file);
        std::fclose(file);
    }
    return index == 0 ? open_handle(__func__) : nullptr;
}

int xrtDeviceLoadXclbinFile(xrtDeviceHandle, const char *) {
    return -fails(__func__);
}

int xrtDeviceGetXclbinUUID(xrtDeviceHandle, xuid_t uuid) {
    std::memset(uuid, 7, sizeof(xuid_t));
    return -fails(__func__);
}

xrtKernelHandle xrtPLKernelOpen(xrtDeviceHandle, const xuid_t uuid, const char *name) {
    return uuid[15] == 7 && kernels.count(name) ? open_handle(__func__, &kernels[name]) : nullptr;
}

int xrtKernelArgGroupId(xrtKernelHandle kernel, int argument) {
    return fails(__func__) ? -1 : kernel_of(kernel).wires.at(argument);
}

xrtBufferHandle xrtBOAlloc(xrtDeviceHandle, size_t bytes, xrtBufferFlags, xrtMemoryGroup bank) {
    if (fails(__func__))
        return nullptr;
    auto *buffer =
        new Buffer{std::vector<char>(bytes, 0x5a), std::vector<char>(bytes, 0x3c), {}, int(bank)};
    buffer->host = buffer->own.data();
    return buffer;
}

xrtBufferHandle xrtBOAllocUserPtr(xrtDeviceHandle, void *host, size_t bytes, xrtBufferFlags,
                                  xrtMemoryGroup bank) {
    if (fails(__func__) || reinterpret_cast<uintptr_t>(host) % 4096)
        return nullptr;
    return new Buffer{{}, std::vector<char>(bytes, 0x3c), static_cast<char *>(host), int(bank)};
}

void *xrtBOMap(xrtBufferHandle buffer) {
    return fails(__func__) ? nullptr : static_cast<Buffer *>(buffer)->host;
}

int xrtBOSync(xrtBufferHandle handle, xclBOSyncDirection direction, size_t bytes, size_t offset) {
    auto *buffer = static_cast<Buffer *>(handle);
    bool sends = direction == XCL_BO_SYNC_BO_TO_DEVICE;
    if (fails(sends ? "xrtBOSync:to" : "xrtBOSync:from") || offset + bytes > buffer->device.size())
        return -1;
    char *host = buffer->host + offset, *device = buffer->device.data() + offset;
    std::memcpy(sends ? device : host, sends ? host : device, bytes);
    return 0;
}

xrtRunHandle xrtRunOpen(xrtKernelHandle kernel) {
    return open_handle(__func__, &kernel_of(kernel));
}

int xrtRunSetArg(xrtRunHandle handle, int index, ...) {
    va_list values;
    va_start(values, index);
    int status = kernel_of(handle).set(index, values);
    va_end(values);
    return fails(__func__) ? -1 : status;
}

int xrtRunStart(xrtRunHandle handle) {
    kernel_of(handle).started++;
    return -fails(__func__);
}

// The results appear only now, as they would on a board.
ert_cmd_state xrtRunWait(xrtRunHandle handle) {
    if (!run(kernel_of(handle)))
        return ERT_CMD_STATE_TIMEOUT;
    return fails(__func__) ? ERT_CMD_STATE_ERROR : ERT_CMD_STATE_COMPLETED;
}

int xrtBOFree(xrtBufferHandle buffer) {
    delete static_cast<Buffer *>(buffer);
    return -fails(__func__);
}

int xrtRunClose(xrtRunHandle run) {
    return close_handle(__func__, run);
}

int xrtKernelClose(xrtKernelHandle kernel) {
    return close_handle(__func__, kernel);
}

int xrtDeviceClose(xrtDeviceHandle device) {
    return close_handle(__func__, device);
}
