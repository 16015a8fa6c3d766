/* hcl/base/shared.h - memory that another process can map.
 *
 * It has no name, so the system frees it when its last holder ends, however that happens. */
#ifndef HCL__BASE_SHARED_H
#define HCL__BASE_SHARED_H

#include "process.h"

#include <sys/mman.h>

/* Strict C11 hides these. */
int(memfd_create)(const char *, unsigned);
int(mkstemp)(char *);

/* All zero if there is none. */
typedef struct {
    int descriptor;
    char *bytes;
    size_t size;
} hcl__shared_memory;

static int hcl__open_nameless_file(void) {
#ifdef __linux__
    return memfd_create("hcl-arguments", 0);
#else
    char path[] = "/tmp/hcl-XXXXXX";
    int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
#endif
}

static void hcl__close_shared_memory(hcl__shared_memory *memory) {
    if (memory->bytes)
        munmap(memory->bytes, memory->size);
    hcl__close_descriptor(&memory->descriptor);
    *memory = (hcl__shared_memory){0};
}

/* After a failure errno says why, and the memory must still be closed. The size cannot be 0. */
static bool hcl__open_shared_memory(hcl__shared_memory *memory, size_t size) {
    int descriptor = hcl__keep_descriptor(hcl__open_nameless_file());
    *memory = (hcl__shared_memory){.descriptor = descriptor, .size = size};
    if (!descriptor || lseek(descriptor, (off_t)size - 1, SEEK_SET) < 0 ||
        write(descriptor, "", 1) != 1)
        return false;
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    memory->bytes = bytes == MAP_FAILED ? NULL : bytes;
    return memory->bytes != NULL;
}

#endif
