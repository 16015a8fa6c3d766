/* hcl/ir/system.h - a design divided between host and device: whole programs that run in turn. */
#ifndef HCL__IR_SYSTEM_H
#define HCL__IR_SYSTEM_H

#include "print.h"

/* The arguments of a part's program say what that part is given, and what it hands on. One that
 * .width packed is an array of words: its tensor's bytes, and padding after them. */
typedef struct {
    hcl__program program;
    bool on_host;
    hcl__ints tensors; /* for each of those arguments, its index among the system's tensors */
} hcl__part;

typedef struct {
    hcl__symbols arguments; /* of the design */
    hcl__symbols tensors;   /* those, then the ones that only pass from part to part */
    HCL__LIST(hcl__part) parts;
    bool is_native; /* the device is the host's own processor */
} hcl__system;

/* The program as the one part, on the device. */
static hcl__system hcl__undivided(hcl__ctx *ctx, hcl__program program) {
    hcl__system system = {.arguments = program.arguments, .tensors = program.arguments};
    hcl__part part = {.program = program};
    HCL__EACH(i, program.arguments)
        HCL__APPEND(ctx, part.tensors, i);
    HCL__APPEND(ctx, system.parts, part);
    return system;
}

static const char *hcl__system_text(hcl__ctx *ctx, const hcl__system *system) {
    hcl__text text = {0};
    HCL__EACH(i, system->parts) {
        const hcl__part *part = &system->parts.at[i];
        if (system->parts.count > 1)
            hcl__write(ctx, &text, "%s# on the %s\n", i ? "\n" : "",
                       part->on_host ? "host" : "device");
        hcl__write(ctx, &text, "%s", hcl__program_text(ctx, &part->program));
    }
    return hcl__chars(&text);
}

#endif
