// Stands in for XRT's library, and runs the kernel that it is compiled with: -DKERNEL=name -include
// kernel.cpp. It decodes arguments by the kernel's own signature, and keeps the device's memory
// apart from the host's, so that a wrong type or a missing transfer gives a wrong result.
//
// It logs each call to stderr. The function that XRT_DOUBLE_FAILS names fails.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <vector>

#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

namespace {

struct Buffer {
    std::vector<char> host, device;
    unsigned bank;
    char *pages = host.data(); // or else the user's
};

template <class... Params> std::tuple<Params...> parameters_of(void (*)(Params...));
decltype(parameters_of(KERNEL)) arguments;

// Arguments of one type are in one bank, since two of them may share a buffer.
template <class T> unsigned bank_of(T) {
    return sizeof(std::remove_all_extents_t<std::remove_pointer_t<T>>);
}

// Calls `action` on the argument at `index`; -1 if there is none.
template <class Action> int with_argument(int index, Action action) {
    int position = 0, result = -1;
    std::apply(
        [&](auto &...each) { ((result = position++ == index ? action(each) : result), ...); },
        arguments);
    return result;
}

bool fails(const char *function) {
    std::fprintf(stderr, "%s\n", function);
    const char *chosen = std::getenv("XRT_DOUBLE_FAILS");
    return chosen && !std::strcmp(chosen, function);
}

void *open_handle(const char *function) {
    return fails(function) ? nullptr : new char;
}

int close_handle(const char *function, void *handle) {
    delete static_cast<char *>(handle);
    return -fails(function);
}

template <class T> int decode(T &argument, va_list values) {
    if constexpr (std::is_pointer_v<T>) {
        auto *buffer = static_cast<Buffer *>(va_arg(values, xrtBufferHandle));
        argument = reinterpret_cast<T>(buffer->device.data());
        return buffer->bank == bank_of(argument) ? 0 : -1;
    } else if constexpr (std::is_floating_point_v<T>) {
        argument = T(va_arg(values, double));
    } else if constexpr (sizeof(T) == 4) {
        argument = T(va_arg(values, uint32_t));
    } else {
        static_assert(sizeof(T) == 8, "XRT passes no other scalar");
        argument = T(va_arg(values, uint64_t));
    }
    return 0;
}

} // namespace

#define TEXT_OF(word) #word
#define NAME_OF(macro) TEXT_OF(macro)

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
    return uuid[15] == 7 && !std::strcmp(name, NAME_OF(KERNEL)) ? open_handle(__func__) : nullptr;
}

int xrtKernelArgGroupId(xrtKernelHandle, int argument) {
    return fails(__func__) ? -1 : with_argument(argument, [](auto each) { return bank_of(each); });
}

xrtBufferHandle xrtBOAlloc(xrtDeviceHandle, size_t bytes, xrtBufferFlags, xrtMemoryGroup bank) {
    if (fails(__func__))
        return nullptr;
    return new Buffer{std::vector<char>(bytes, 0x5a), std::vector<char>(bytes, 0x3c), bank};
}

xrtBufferHandle xrtBOAllocUserPtr(xrtDeviceHandle, void *pages, size_t bytes, xrtBufferFlags,
                                  xrtMemoryGroup bank) {
    if (fails(__func__) || reinterpret_cast<uintptr_t>(pages) % 4096)
        return nullptr;
    return new Buffer{{}, std::vector<char>(bytes, 0x3c), bank, static_cast<char *>(pages)};
}

void *xrtBOMap(xrtBufferHandle buffer) {
    return fails(__func__) ? nullptr : static_cast<Buffer *>(buffer)->pages;
}

int xrtBOSync(xrtBufferHandle handle, xclBOSyncDirection direction, size_t bytes, size_t offset) {
    auto *buffer = static_cast<Buffer *>(handle);
    bool sends = direction == XCL_BO_SYNC_BO_TO_DEVICE;
    if (fails(sends ? "xrtBOSync:to" : "xrtBOSync:from") || offset + bytes > buffer->device.size())
        return -1;
    std::memcpy((sends ? buffer->device.data() : buffer->pages) + offset,
                (sends ? buffer->pages : buffer->device.data()) + offset, bytes);
    return 0;
}

xrtRunHandle xrtRunOpen(xrtKernelHandle) {
    return open_handle(__func__);
}

int xrtRunSetArg(xrtRunHandle, int index, ...) {
    va_list values;
    va_start(values, index);
    int status = with_argument(index, [&](auto &each) { return decode(each, values); });
    va_end(values);
    return fails(__func__) ? -1 : status;
}

int xrtRunStart(xrtRunHandle) {
    return -fails(__func__);
}

// The results appear only now, as they would on a board.
ert_cmd_state xrtRunWait(xrtRunHandle) {
    std::apply(KERNEL, arguments);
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
