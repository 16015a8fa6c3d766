/* hcl/run/fitting.h - finds the parameters that would give an argument the shape of a file.
 *
 * An extent is any C expression of the parameters, such as H - 2 or 2 * N, so the only way to know
 * is to run the body with other values. That is the user's code, which may print, abort or never
 * end with them, and so it runs in a child process. */
#ifndef HCL__RUN_FITTING_H
#define HCL__RUN_FITTING_H

#include "../base/process.h"
#include "build.h"

#include <math.h>

enum { HCL__FITTING_SECONDS = 5, HCL__FITTING_STEPS = 64 };

/* Values for the parameters, and the shape that they give. */
typedef struct {
    int *values;
    int64_t dims[HCL_MAX_RANK];
} hcl__fit;

typedef struct {
    hcl__ctx *ctx;
    const hcl_design *design;
    hcl__sym tensor;
    const int64_t *wanted;
} hcl__fitter;

/* Fills in the shape. Returns whether the design can be built so. */
static bool hcl__try_fit(const hcl__fitter *f, hcl__fit *fit) {
    hcl__strings params = {0};
    HCL__EACH(i, f->design->params)
        HCL__APPEND(f->ctx, params,
                    hcl__format(f->ctx, "%s=%d", f->design->params.at[i].name, fit->values[i]));
    HCL__APPEND(f->ctx, params, NULL);
    hcl_build_options options = f->design->options;
    options.params = params.at;
    options.schedule = "none";
    hcl_design *other = hcl_build(f->design->name, f->design->body, &options);
    bool found = false;
    for (int i = 0; hcl_status_of(other) == HCL_OK && i < hcl_argument_count(other); i++) {
        hcl__sym tensor = other->algorithm.arguments.at[i];
        if (!strcmp(tensor->name, f->tensor->name) && tensor->rank == f->tensor->rank)
            found = memcpy(fit->dims, tensor->dims, sizeof fit->dims);
    }
    hcl_free(other);
    return found;
}

/* Moves one parameter, by the secant method, until extent `d` is right. The first step doubles it,
 * which keeps it a multiple of whatever it must be, and none does more. A step to a refused design
 * is halved. */
static bool hcl__fit_extent(const hcl__fitter *f, hcl__fit *fit, int param, int d) {
    double step = fit->values[param] ? fit->values[param] : 1;
    for (int i = 0; i < HCL__FITTING_STEPS && fit->dims[d] != f->wanted[d] && fabs(step) >= 1;
         i++) {
        hcl__fit next = {
            hcl__copy(f->ctx, fit->values, sizeof(int) * (size_t)f->design->params.count), {0}};
        bool in_range = fabs(fit->values[param] + step) < INT_MAX &&
                        (fit->values[param] <= 0 || fit->values[param] + step > 0);
        next.values[param] = in_range ? (int)(fit->values[param] + step) : 0;
        if (!in_range || !hcl__try_fit(f, &next)) {
            step = trunc(step / 2);
            continue;
        }
        if (next.dims[d] == fit->dims[d] && !i)
            return false;
        if (next.dims[d] != fit->dims[d])
            step *= (double)(f->wanted[d] - next.dims[d]) / (double)(next.dims[d] - fit->dims[d]);
        step = copysign(fmax(fmin(round(fabs(step)), fabs((double)next.values[param])), 1), step);
        *fit = next;
    }
    return fit->dims[d] == f->wanted[d];
}

/* Takes no parameter that spoils a right extent. Prefers one that moves no other, and then the
 * greatest: of H - K + 1, the size is likelier to be wrong than the window. */
static bool hcl__fit_by_some_param(const hcl__fitter *f, hcl__fit *fit, int d) {
    hcl__fit best = {0};
    double best_merit = -HUGE_VAL;
    HCL__EACH(param, f->design->params) {
        hcl__fit next = *fit;
        bool good = hcl__fit_extent(f, &next, param, d), alone = true;
        for (int e = 0; e < f->tensor->rank; e++) {
            bool harmless = next.dims[e] == fit->dims[e] || next.dims[e] == f->wanted[e];
            good &= harmless || fit->dims[e] != f->wanted[e];
            alone &= harmless;
        }
        double merit = fit->values[param] + (alone ? 0x1p32 : 0);
        if (good && merit > best_merit)
            best = next, best_merit = merit;
    }
    *fit = best;
    return best.values;
}

static _Noreturn void hcl__fit_in_child(const hcl__fitter *f, hcl__fit fit, int answer) {
    jmp_buf on_failure;
    f->ctx->on_failure = &on_failure;
    if (setjmp(on_failure))
        _exit(1);
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = 0; standard < 3; standard++)
        dup2(nowhere, standard);
    signal(SIGALRM, SIG_DFL);
    alarm(HCL__FITTING_SECONDS);
    for (int d = 0; d < f->tensor->rank; d++)
        if (!hcl__fit_by_some_param(f, &fit, d))
            _exit(1);
    _exit(write(answer, fit.values, sizeof(int) * (size_t)f->design->params.count) < 0);
}

static bool hcl__fit_by_trying(const hcl__fitter *f, hcl__fit fit) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    fflush(NULL); /* or a body that exits would write it again */
    pid_t child = fork();
    if (!child)
        hcl__fit_in_child(f, fit, ends[1]);
    close(ends[1]);
    size_t bytes = sizeof(int) * (size_t)f->design->params.count;
    bool found = read(ends[0], fit.values, bytes) == (ssize_t)bytes;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return found;
}

/* Without the body: each extent that differs must be the value of just one parameter. */
static bool hcl__fit_by_likeness(const hcl__fitter *f, hcl__fit fit) {
    for (int d = 0; d < f->tensor->rank; d++) {
        int matches = 0, match = 0;
        HCL__EACH(i, f->design->params)
            if (f->design->params.at[i].value == fit.dims[d])
                matches++, match = i;
        if (f->wanted[d] == fit.dims[d])
            continue;
        if (matches != 1 || f->wanted[d] > INT_MAX ||
            (fit.values[match] != fit.dims[d] && fit.values[match] != f->wanted[d]))
            return false;
        fit.values[match] = (int)f->wanted[d];
    }
    return true;
}

/* Such as " H=436 W=1024"; NULL if none are found. Where the ranks differ, extents of 1 do not
 * count. */
static const char *hcl__fitting_params(hcl__ctx *ctx, const hcl_design *design, hcl__sym tensor,
                                       const int64_t *dims, int rank) {
    int64_t wanted[HCL_MAX_RANK] = {0};
    hcl__fit fit = {HCL__NEW(ctx, int, design->params.count), {0}};
    bool squeezes = rank != tensor->rank, possible = design->params.count;
    int e = 0;
    for (int d = 0; d < tensor->rank; d++) {
        while (squeezes && e < rank && dims[e] == 1)
            e++;
        fit.dims[d] = tensor->dims[d];
        wanted[d] = squeezes && fit.dims[d] == 1 ? 1 : e < rank ? dims[e++] : 0;
        possible &= wanted[d] > 0;
    }
    while (e < rank)
        possible &= dims[e++] == 1;
    HCL__EACH(i, design->params)
        fit.values[i] = design->params.at[i].value;
    hcl__fitter f = {ctx, design, tensor, wanted};
    if (!possible || !(design->body ? hcl__fit_by_trying(&f, fit) : hcl__fit_by_likeness(&f, fit)))
        return NULL;
    hcl__text text = {0};
    HCL__EACH(i, design->params)
        if (fit.values[i] != design->params.at[i].value)
            hcl__write(ctx, &text, " %s=%d", design->params.at[i].name, fit.values[i]);
    return text.chars;
}

#endif
