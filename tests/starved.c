/* Runs a command again and again, and each time refuses a later allocation of the library's.
 *
 *     starved STEP FOLDER WORDS...
 *
 * Link with --wrap=calloc. Each run prints its status, a hash of the folder, and the first free
 * file descriptor. The last run is the one that was refused nothing. */
#define _POSIX_C_SOURCE 200809L
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static long countdown;

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    return --countdown ? __real_calloc(count, size) : NULL;
}

HCL_DESIGN(design) {
    HCL_PARAM(N, 2);
    HCL_INPUT(A, hcl_uint(8), N);
    HCL_COMPUTE(B, hcl_uint(8), (i, N)) {
        HCL_YIELD(A[i] + 1);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(B, "i");
    }
}

static unsigned long hash_of_folder(const char *path) {
    unsigned long sum = 0;
    DIR *folder = opendir(path);
    for (struct dirent *entry; (entry = readdir(folder));) {
        char text[4096];
        snprintf(text, sizeof text, "%s/%s", path, entry->d_name);
        FILE *file = fopen(text, "rb");
        unsigned long hash = 1;
        for (int c; (c = getc_unlocked(file)) != EOF;)
            hash = hash * 131 + (unsigned long)c;
        fclose(file);
        sum += hash;
    }
    closedir(folder);
    return sum;
}

static void print_state(int status, const char *folder) {
    int descriptor = dup(0);
    close(descriptor);
    printf("\nstate %d %lx %d\n", status, hash_of_folder(folder), descriptor);
}

int main(int argc, char **argv) {
    print_state(0, argv[2]);
    for (long refused = 1; countdown <= 0; refused += strtol(argv[1], NULL, 10)) {
        countdown = refused;
        print_state(hcl_main("design", design, argc - 2, argv + 2), argv[2]);
    }
    return 0;
}
