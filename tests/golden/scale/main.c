/* Runs scale on data files; --help lists the options. Written by hcl. */
#define _XOPEN_SOURCE 700

#include "scale.h"

#include "command-line.h"

static const struct tensor tensors[] = {
    {.name = "gain", .role = INPUT, .type = "fixed(12,8)", .size = 2, .dtype = "'<f8'",
     .field_count = 1, .fields = (const struct field[]){
         {.kind = SIGNED, .bits = 12, .is_fixed = true, .fraction = 8},
     }},
    {.name = "A", .role = INPUT, .type = "int10", .dims = {2, 4}, .size = 2, .dtype = "'<i2'",
     .field_count = 1, .fields = (const struct field[]){
         {.kind = SIGNED, .bits = 10},
     }},
    {.name = "total", .role = IN_OUT, .type = "int130", .size = 24, .dtype = "'<u8'",
     .field_count = 1, .fields = (const struct field[]){
         {.kind = SIGNED, .bits = 130},
     }},
    {.name = "B", .role = OUTPUT, .type = "saturate(int10)", .dims = {2, 4}, .size = 2,
     .dtype = "'<i2'",
     .field_count = 1, .fields = (const struct field[]){
         {.kind = SIGNED, .bits = 10, .saturates = true},
     }},
};

/* A failed assertion names its own place. */
static void require(int status) {
    if (status == 0)
        return;
    const char *cause = scale_error();
    fprintf(stderr, "%s%s\n", strstr(cause, ": error: ") ? "" : "error: ", cause);
    exit(status);
}

int main(int argc, char **argv) {
    struct job job = start_job(tensors, 4, argc, argv);
    scale_device *device;
    require(scale_open(&device, job.binary, job.board));
    if (job.serves)
        require(scale_attach(device, job.arrays));
    while (prepare_round(&job, scale_kernel_ms(device)))
        require(scale_run_arrays(device, job.arrays));
    require(scale_close(device));
    finish_job(&job);
    return EXIT_SUCCESS;
}
