/* hcl/auto/tune/observe.h - runs the base design, for its outputs and the range of each knob.
 *
 * A PRINT goes before each store and at the start of each module, and the interpreter's watcher
 * takes its value. Held-out samples add nothing to a range. */
#ifndef HCL__AUTO_TUNE_OBSERVE_H
#define HCL__AUTO_TUNE_OBSERVE_H

#include "knobs.h"
#include "samples.h"

typedef struct {
    hcl__message message; /* first, since a PRINT leads here; with no text, unlike the user's */
    hcl__knob *knob;
    bool is_constant;
    int64_t *spent;
} hcl__range_probe;

typedef struct {
    hcl__study *study;
    hcl__map ties;
    int64_t spent; /* the most trips of loops whose length depends on data, in one run */
} hcl__observer;

static double hcl__reach_of(hcl__extremes range) {
    return fmax(-range.lo, range.hi);
}

static void hcl__see_value(hcl__knob *knob, double value, bool is_constant) {
    hcl__extremes *range = is_constant ? &knob->constants : &knob->seen;
    if (fabs(value) < 1e30 || knob->declared.kind != HCL__FLOAT)
        *range = (hcl__extremes){fmin(range->lo, value), fmax(range->hi, value)};
    else
        knob->has_sentinel |= !isnan(value);
}

static void hcl__see_print(const hcl__evidence *print, const hcl__slot *frame, int64_t spent) {
    const hcl__range_probe *probe = (const hcl__range_probe *)print->node->as.message;
    if (probe->message.text)
        return;
    hcl__type type = print->operands[0].type;
    const hcl__slot *slot = frame + print->operands[0].slot;
    *probe->spent = hcl__max64(*probe->spent, spent);
    hcl__see_value(probe->knob,
                   type.kind == HCL__FLOAT
                       ? hcl__get_real(type, slot, 0)
                       : hcl__words_to_float(&slot->bits, hcl__slots_for(type),
                                             probe->knob->declared.fraction, 64),
                   probe->is_constant);
}

/* Shows a value that `owner` takes. */
static hcl__ir hcl__probe_statement(hcl__observer *observer, hcl__sym owner, hcl__sym value,
                                    bool is_constant) {
    hcl__ctx *ctx = observer->study->ctx;
    hcl__range_probe probe = {.knob = hcl__knob_of(observer->study, &observer->ties, owner),
                              .is_constant = is_constant,
                              .spent = &observer->spent};
    if (!probe.knob)
        return hcl__nothing(ctx);
    hcl__ir shown = hcl__var(ctx, value);
    return hcl__make(ctx, (hcl__node){.op = HCL__PRINT,
                                      .count = 1,
                                      .kids = &shown,
                                      .as.message = hcl__copy(ctx, &probe, sizeof probe)});
}

static hcl__ir hcl__probe_stores(hcl__ctx *ctx, hcl__ir node, void *observer) {
    if (node->op != HCL__STORE)
        return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__probe_stores, observer)
                                       : node;
    hcl__ir stored = hcl__last(node), steps[3];
    hcl__sym value = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "stored", stored);
    steps[0] = hcl__let(ctx, value, stored);
    steps[1] = hcl__probe_statement(observer, node->symbol, value,
                                    stored->op == HCL__CONST || stored->op == HCL__REAL);
    steps[2] = hcl__with_last(ctx, node, hcl__var(ctx, value));
    return hcl__seq(ctx, 3, steps);
}

static hcl__program hcl__probed_program(hcl__observer *observer) {
    hcl__ctx *ctx = observer->study->ctx;
    hcl__program program =
        hcl__map_bodies(ctx, observer->study->base->algorithm, hcl__probe_stores, observer);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__nodes body = {0};
        HCL__EACH(j, function->params) {
            hcl__sym param = function->params.at[j];
            if (param->kind == HCL__VALUE_SYMBOL)
                HCL__APPEND(ctx, body, hcl__probe_statement(observer, param, param, false));
        }
        HCL__APPEND(ctx, body, function->body);
        function->body = hcl__block(ctx, body);
    }
    return program;
}

static void hcl__see_array(hcl__observer *observer, hcl__sym tensor, const void *array) {
    hcl__knob *knob = hcl__knob_of(observer->study, &observer->ties, tensor);
    for (int64_t i = 0, count = hcl__element_count(tensor); knob && i < count; i++) {
        hcl__int raw = hcl__get_element(observer->study->ctx, tensor->type, array, i);
        hcl__see_value(knob, hcl__real_of_raw(tensor->format, raw), false);
    }
}

/* A constant far beyond all other values starts a search for the least or greatest of them. */
static void hcl__add_constants_to_range(hcl__knob *knob) {
    double reach = hcl__reach_of(knob->seen);
    hcl__extremes constants = knob->constants;
    if (reach > 0 && hcl__reach_of(constants) > 1024 * reach) {
        knob->has_sentinel = true;
        return;
    }
    hcl__see_value(knob, constants.lo, false);
    hcl__see_value(knob, constants.hi, false);
}

static void hcl__run_base_on(hcl__observer *observer, const hcl__bytecode *bytecode, int sample) {
    hcl__study *study = observer->study;
    hcl__symbols arguments = study->base->algorithm.arguments;
    void **arrays = hcl__arrays_of_sample(study, study->base, sample);
    HCL__EACH(i, arguments)
        if (arguments.at[i]->is_input)
            hcl__see_array(observer, arguments.at[i], arrays[i]);
    hcl__interpret(study->ctx, bytecode, arrays, (hcl__eval_options){.watcher = hcl__see_print});
    HCL__EACH(i, arguments)
        if (arguments.at[i]->is_output)
            HCL__APPEND(study->ctx, *hcl__exact_arrays(study, i),
                        (hcl__sample_file){"", {arrays[i], hcl__tensor_bytes(arguments.at[i]), 0}});
}

/* Each sample's own range is taken first, to learn how much they differ. */
static void hcl__observe_sample(hcl__observer *observer, const hcl__bytecode *bytecode,
                                int sample) {
    hcl__study *study = observer->study;
    const hcl__knob *before =
        hcl__copy(study->ctx, study->knobs.at, (size_t)study->knobs.count * sizeof *before);
    HCL__EACH(k, study->knobs)
        study->knobs.at[k].seen = (hcl__extremes){0};
    hcl__run_base_on(observer, bytecode, sample);
    HCL__EACH(k, study->knobs) {
        hcl__knob *knob = &study->knobs.at[k];
        knob->reaches += hcl__reach_of(knob->seen);
        knob->samples_seen++;
        hcl__see_value(knob, before[k].seen.lo, false);
        hcl__see_value(knob, before[k].seen.hi, false);
        if (hcl__role_of_sample(study, sample) == HCL__HELD_OUT)
            *knob = before[k];
    }
}

static void hcl__observe_base(hcl__study *study) {
    hcl__observer observer = {study, hcl__tied_symbols(study->base), 0};
    hcl__program program = hcl__probed_program(&observer);
    const hcl__bytecode *bytecode = hcl__compile_program(study->ctx, &program);
    for (int sample = 0; sample < study->sample_count; sample++)
        hcl__observe_sample(&observer, bytecode, sample);
    HCL__EACH(i, program.tables) {
        hcl__sym table = program.tables.at[i]->symbol;
        hcl__see_array(&observer, table, table->table);
    }
    HCL__EACH(k, study->knobs) {
        hcl__knob *knob = &study->knobs.at[k];
        double spread =
            knob->reaches > 0 ? hcl__reach_of(knob->seen) * knob->samples_seen / knob->reaches : 1;
        knob->headroom = fmax(spread, 1.25);
        hcl__add_constants_to_range(knob);
    }
    study->loop_budget = 16 * observer.spent + 1000000;
}

#endif
