/* hcl/pass/place/parts.h - makes a whole program of each part's statements.
 *
 * A tensor that several parts use becomes an argument of each. */
#ifndef HCL__PASS_PLACE_PARTS_H
#define HCL__PASS_PLACE_PARTS_H

#include "../../ir/system.h"
#include "sides.h"

typedef struct {
    const hcl__placement *placement;
    const hcl__program *whole;
    hcl__system system;
} hcl__divider;

/* The parts that use a tensor lie from `first` to `last`. */
typedef struct {
    int first, last;
    bool on_both_sides;
} hcl__part_span;

static hcl__part_span hcl__parts_using(const hcl__placement *p, const hcl__symbol_users *usage) {
    hcl__part_span span = {INT32_MAX, -1, false};
    HCL__EACH(i, usage->users) {
        int part = p->parts[usage->users.at[i].statement];
        span.on_both_sides |= i && (part ^ span.last) & 1;
        span.first = (int)hcl__min64(span.first, part);
        span.last = (int)hcl__max64(span.last, part);
    }
    return span;
}

static void hcl__find_passed_tensors(hcl__ctx *ctx, hcl__divider *d) {
    const hcl__placement *p = d->placement;
    HCL__EACH(i, p->usage.all) {
        const hcl__symbol_users *usage = p->usage.all.at[i];
        hcl__part_span span = hcl__parts_using(p, usage);
        if (usage->declared < 0 || span.first >= span.last)
            continue;
        HCL__APPEND(ctx, d->system.tensors, usage->symbol);
        if (span.on_both_sides && !hcl__get(&p->moves, usage->symbol))
            hcl__notice(ctx, usage->symbol->site,
                        "'%s' crosses between host and device too, since both use it",
                        usage->symbol->name);
    }
}

/* The tensor as one part's argument. What it holds on entry matters if anything came before. */
static hcl__sym hcl__as_argument(hcl__ctx *ctx, const hcl__placement *p, hcl__use use, int part) {
    hcl__sym tensor = use.symbol;
    if (tensor->kind == HCL__VALUE_SYMBOL)
        return tensor;
    bool enters =
        tensor->is_input || hcl__parts_using(p, hcl__get(&p->usage.by_symbol, tensor)).first < part;
    bool leaves = use.access & HCL__WRITES;
    if (tensor->is_input == enters && tensor->is_output == leaves)
        return tensor;
    hcl__symbol *argument = hcl__derive(ctx, tensor);
    argument->is_input = enters;
    argument->is_output = leaves;
    return argument;
}

static hcl__ir hcl__statements_of_part(hcl__ctx *ctx, const hcl__placement *p, int part) {
    hcl__nodes body = {0};
    HCL__EACH(i, p->block) {
        hcl__ir statement = p->block.at[i];
        hcl__part_span span = {p->parts[i], p->parts[i], false};
        if (statement->op == HCL__ALLOC)
            span = hcl__parts_using(p, hcl__get(&p->usage.by_symbol, statement->symbol));
        if (span.first == part && span.last == part)
            HCL__APPEND(ctx, body, statement);
    }
    return hcl__block(ctx, body);
}

static void hcl__add_part(hcl__ctx *ctx, hcl__divider *d, int number) {
    hcl__ir body = hcl__statements_of_part(ctx, d->placement, number);
    if (hcl__is_empty(body))
        return;
    hcl__part part = {.program = hcl__copy_program(ctx, *d->whole), .on_host = !(number & 1)};
    hcl__function *top = &part.program.functions.at[part.program.functions.count - 1];
    hcl__uses uses = hcl__free_uses(ctx, body);
    hcl__map used = {0};
    HCL__EACH(i, uses)
        hcl__put(ctx, &used, uses.at[i].symbol, &uses.at[i]);
    hcl__substitution with = {0};
    top->params = (hcl__symbols){0};
    part.program.ports.count = 0;
    HCL__EACH(i, d->system.tensors) {
        const hcl__use *use = hcl__get(&used, d->system.tensors.at[i]);
        if (!use)
            continue;
        hcl__sym argument = hcl__as_argument(ctx, d->placement, *use, number);
        hcl__put(ctx, &with.symbols, use->symbol, argument);
        HCL__APPEND(ctx, top->params, argument);
        HCL__APPEND(ctx, part.tensors, i);
        HCL__APPEND(ctx, part.program.ports, hcl__whole_port(top->params, top->params.count - 1));
    }
    part.program.arguments = top->params;
    top->body = hcl__substitute_all(ctx, body, &with);
    HCL__APPEND(ctx, d->system.parts, part);
}

static hcl__system hcl__divide_into_parts(hcl__ctx *ctx, const hcl__program *whole,
                                          const hcl__placement *p) {
    hcl__divider d = {p, whole, {.arguments = whole->arguments, .tensors = whole->arguments}};
    d.system.tensors.capacity = 0; /* so that appending copies the list */
    hcl__find_passed_tensors(ctx, &d);
    int last = 0;
    HCL__EACH(i, p->block)
        last = (int)hcl__max64(last, p->parts[i]);
    for (int number = 0; number <= last; number++)
        hcl__add_part(ctx, &d, number);
    if (d.system.parts.count == 1 && !d.system.parts.at[0].on_host)
        return hcl__undivided(ctx, *whole);
    return d.system;
}

#endif
