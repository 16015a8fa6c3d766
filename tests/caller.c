/* Calls designs through hcl_run as its input tells it to, so that test_calling.py can watch. */
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 3000, THREADS = 4 };

/* A `place` far out of range crashes it, an even `spin` hangs it, and a `spin` of 7 is refused. */
HCL_DESIGN(tally) {
    HCL_PARAM(GAIN, 3);
    HCL_INPUT(place, hcl_uint(32));
    HCL_INPUT(spin, hcl_uint(8));
    HCL_INPUT(A, hcl_int(32), SIZE);
    HCL_INPUT(total, hcl_int(64));
    HCL_COMPUTE(B, hcl_int(32), (i, SIZE)) {
        HCL_YIELD(GAIN * A[i]);
    }
    HCL_STAGE(add) {
        HCL_DO(total += 1);
        HCL_VAR(v, hcl_uint(8), spin);
        HCL_IF(spin == 2) {
            HCL_PRINT("spinning\n");
        }
        HCL_WHILE(v != 1) {
            HCL_DO(v += 2);
        }
        HCL_ASSERT(spin != 7, "not seven");
        HCL_DO(total += A[place] + v);
    }
    HCL_OUTPUT(total, B);
}

typedef struct {
    hcl_design *design;
    int32_t gain, a[SIZE], b[SIZE];
    int64_t total;
    int calls;
} user;

static hcl_mode mode = HCL_SW_EMU;

static user *new_user(int gain) {
    user *u = calloc(1, sizeof *u);
    char param[32];
    snprintf(param, sizeof param, "GAIN=%d", gain);
    u->design =
        hcl_build("tally", tally, &(hcl_build_options){.params = (const char *[]){param, NULL}});
    u->gain = gain;
    return u;
}

static void free_user(user *u) {
    hcl_free(u->design);
    free(u);
}

/* Says what became of the arrays. */
static const char *call(user *u, uint32_t place, uint8_t spin, hcl_run_options options) {
    u->calls++;
    for (int i = 0; i < SIZE; i++)
        u->a[i] = u->calls * 1000 + i, u->b[i] = -1;
    int64_t before = u->total;
    options.mode = mode;
    hcl_run(u->design, (void *[]){&place, &spin, u->a, &u->total, u->b}, &options);
    bool right = place < SIZE && u->total == before + u->a[place] + 2, kept = u->total == before;
    for (int i = 0; i < SIZE; i++) {
        right = right && u->b[i] == u->gain * u->a[i];
        kept = kept && u->b[i] == -1;
    }
    return right ? "right" : kept ? "untouched" : "wrong";
}

static void *call_own_designs(void *gain) {
    int right = 0;
    for (int design = 0; design < 3; design++) {
        user *u = new_user(*(int *)gain);
        for (uint32_t i = 0; i < 20; i++)
            right += !strcmp(call(u, i, 1, (hcl_run_options){0}), "right");
        free_user(u);
    }
    *(int *)gain = right;
    return NULL;
}

static void call_from_threads(void) {
    pthread_t threads[THREADS];
    int values[THREADS];
    for (int i = 0; i < THREADS; i++) {
        values[i] = 3 + i % 2;
        pthread_create(&threads[i], NULL, call_own_designs, &values[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        printf("%d ", values[i]);
    }
}

static void call_from_a_copy(user *u) {
    pid_t copy = fork();
    if (copy == 0) {
        printf("%s", call(u, 0, 1, (hcl_run_options){0}));
        free_user(u);
        fflush(stdout);
        _exit(0);
    }
    waitpid(copy, NULL, 0);
}

/* "run PLACE SPIN REPEAT TIMEOUT_MS" */
static void obey_run(user *u, char *words) {
    long numbers[4];
    for (int i = 0; i < 4; i++)
        numbers[i] = strtol(words, &words, 10);
    hcl_run_options options = {.repeat = (int)numbers[2], .timeout = (double)numbers[3] / 1000};
    const char *outcome = call(u, (uint32_t)numbers[0], (uint8_t)numbers[1], options);
    printf("%s %s", outcome, hcl_error(u->design) ? hcl_error(u->design) : "");
}

int main(int argc, char **argv) {
    mode = argc > 1 ? (hcl_mode)strtol(argv[1], NULL, 10) : mode;
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    user *u = new_user(3);
    for (char line[80]; fgets(line, sizeof line, stdin); puts("\ndone")) {
        if (!strncmp(line, "run", 3)) {
            obey_run(u, line + 3);
        } else if (!strcmp(line, "cycles\n")) {
            printf("%lld", (long long)hcl_cycles(u->design));
        } else if (!strcmp(line, "threads\n")) {
            call_from_threads();
        } else if (!strcmp(line, "fork\n")) {
            call_from_a_copy(u);
        } else {
            free_user(u);
            u = new_user(3);
        }
    }
    free_user(u);
    return 0;
}
