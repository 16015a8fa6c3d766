/* Preloaded by benchmark_calls.py into a caller and every program that it starts. Counts, in the
 * file that CALL_COUNTS names, the bytes that go through memcpy and the programs that start. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BY_CALLER, BY_OTHERS, PROGRAMS, COUNTS };

static _Atomic long long *counts;
static int copier;

__attribute__((constructor)) static void start_counting(void) {
    const char *path = getenv("CALL_COUNTS");
    int file = path ? open(path, O_RDWR) : -1;
    void *memory = mmap(NULL, COUNTS * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        abort();
    close(file);
    counts = memory;
    copier = counts[PROGRAMS]++ ? BY_OTHERS : BY_CALLER;
}

/* Needs -fno-builtin, or the compiler would have it call itself. */
void *memcpy(void *restrict to, const void *restrict from, size_t bytes) {
    if (counts)
        counts[copier] += (long long)bytes;
    return memmove(to, from, bytes);
}
