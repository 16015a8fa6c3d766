/* hcl/pass/hardware/calls.h - makes each function fit to be one Verilog module.
 *
 * A module's wires to a tensor depend on how that is built, so a function gets a copy for each
 * layout of its arguments. A slice that is no window on the same memories, such as a row of an
 * array of registers, is passed as the whole tensor and its subscripts. So are slices of one tensor
 * that are both written, which can then share its one write port. A table is not passed: the copy
 * names it. */
#ifndef HCL__PASS_HARDWARE_CALLS_H
#define HCL__PASS_HARDWARE_CALLS_H

#include "../../hw/homes.h"
#include "../../schedule/inline_calls.h"
#include "../lowering.h"

typedef struct {
    const hcl__program *program;
    hcl__program result;
    hcl__hardware hardware; /* of the result */
    hcl__map streams;       /* the parameters of the top function that are sequential */
    hcl__map copies; /* a function and its arguments' layouts, as text -> the copy's symbol */
} hcl__specialiser;

static bool hcl__must_pass_whole(const hcl__specialiser *s, hcl__ir call, hcl__ir ref) {
    hcl__home home = hcl__home_of(&s->hardware, ref->symbol);
    int writers = 0;
    for (int i = 0; i < call->count; i++)
        writers +=
            call->kids[i]->symbol == ref->symbol && hcl__own_access(call->kids[i]) & HCL__WRITES;
    bool must = ref->symbol->table || writers > 1;
    for (int d = 0; d < ref->count; d++)
        must |= ref->kids[d]->op != HCL__CONST && (hcl__medium_of(home) == HCL__IN_REGISTERS ||
                                                   hcl__banks_along(&home.memory, d) > 1);
    return must;
}

/* A copy of a function in the making, and the call of it. */
typedef struct {
    hcl__symbols params;
    hcl__nodes arguments;
    hcl__map slices; /* parameter of the original -> the REF that it stands for in the copy */
    hcl__map wholes; /* tensor -> its place among the arguments, counted from 1 */
    hcl__text key;
} hcl__specialisation;

static void hcl__pass_on(hcl__ctx *ctx, hcl__specialiser *s, hcl__specialisation *copy,
                         hcl__sym param, hcl__ir argument) {
    HCL__APPEND(ctx, copy->params, param);
    HCL__APPEND(ctx, copy->arguments, argument);
    hcl__write(ctx, &copy->key, ";%s%s", hcl__type_name(ctx, param->type),
               hcl__bracketed(ctx, param->dims, param->rank));
    if (param->kind != HCL__TENSOR_SYMBOL)
        return;
    hcl__pass_home(ctx, &s->hardware, argument, param);
    hcl__home home = hcl__home_of(&s->hardware, param);
    hcl__write(ctx, &copy->key, " %d %d %d", (int)hcl__medium_of(home), (int)home.memory.storage,
               hcl__get(&s->streams, home.tensor) != NULL);
    for (int d = 0; d < param->rank && hcl__medium_of(home) == HCL__IN_RAM; d++)
        hcl__write(ctx, &copy->key, " %d/%" PRId64, (int)home.memory.dims[d].kind,
                   hcl__banks_along(&home.memory, d));
}

/* Returns what the copy has in place of the parameter. */
static hcl__ir hcl__pass_whole(hcl__ctx *ctx, hcl__specialiser *s, hcl__specialisation *copy,
                               hcl__sym param, hcl__ir ref) {
    hcl__sym tensor = ref->symbol;
    int *place = HCL__RECORD(ctx, &copy->wholes, tensor, int);
    if (tensor->table) {
        hcl__write(ctx, &copy->key, ";table %d", tensor->id);
    } else if (*place) {
        hcl__ir *passed = &copy->arguments.at[*place - 1];
        *passed = hcl__ref(ctx, tensor, (*passed)->as.access | ref->as.access, 0, NULL);
        hcl__write(ctx, &copy->key, ";as %d", *place);
        tensor = copy->params.at[*place - 1];
    } else {
        hcl__symbol *whole = hcl__derive(ctx, param);
        whole->rank = tensor->rank;
        memcpy(whole->dims, tensor->dims, sizeof whole->dims);
        hcl__pass_on(ctx, s, copy, whole, hcl__with_kids(ctx, ref, 0, NULL));
        *place = copy->params.count;
        tensor = whole;
    }
    hcl__ir subscripts[HCL_MAX_RANK];
    for (int d = 0; d < ref->count; d++) {
        hcl__ir index = subscripts[d] = ref->kids[d];
        if (index->op == HCL__CONST) {
            hcl__write(ctx, &copy->key, "[%" PRId64 "]", hcl__int_saturated(index->range.lo));
            continue;
        }
        hcl__sym own =
            hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, hcl__format(ctx, "%s_slice", param->name),
                            hcl__format_of_type(index->type));
        hcl__pass_on(ctx, s, copy, own, index);
        subscripts[d] = hcl__var(ctx, own);
    }
    return hcl__with_address(ctx, ref, tensor, ref->count, subscripts);
}

static hcl__ir hcl__call_copies(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__specialiser *s = env;
    if (node->op == HCL__ALLOC)
        hcl__find_homes(ctx, &s->hardware, node);
    node = hcl__map_kids(ctx, node, hcl__call_copies, s);
    if (node->op != HCL__CALL)
        return node;
    const hcl__function *callee = hcl__function_of(s->program, node->symbol);
    hcl__specialisation copy = {0};
    hcl__substitution with = {.fresh = true};
    hcl__write(ctx, &copy.key, "%d", node->symbol->id);
    HCL__EACH(i, callee->params) {
        hcl__sym param = callee->params.at[i];
        hcl__ir argument = node->kids[i];
        if (param->kind == HCL__TENSOR_SYMBOL && hcl__must_pass_whole(s, node, argument)) {
            hcl__put(ctx, &copy.slices, param, hcl__pass_whole(ctx, s, &copy, param, argument));
        } else {
            hcl__put(ctx, &with.symbols, param, hcl__derive(ctx, param));
            hcl__pass_on(ctx, s, &copy, hcl__get(&with.symbols, param), argument);
        }
    }
    hcl__sym symbol = hcl__get(&s->copies, copy.key.chars);
    if (!symbol) {
        symbol = hcl__derive(ctx, callee->symbol);
        hcl__ir body = hcl__substitute_all(ctx, callee->body, &with);
        body = hcl__call_copies(ctx, hcl__redirect_to_slices(ctx, body, &copy.slices), s);
        HCL__APPEND(ctx, s->result.functions, (hcl__function){symbol, copy.params, body});
        hcl__put(ctx, &s->copies, copy.key.chars, symbol);
    }
    return hcl__make(ctx, (hcl__node){.op = HCL__CALL,
                                      .symbol = symbol,
                                      .site = node->site,
                                      .count = copy.arguments.count,
                                      .kids = copy.arguments.at});
}

/* Requires ports that are marked as sequential, and arrays that are not flat. */
static hcl__program hcl__with_one_layout_a_function(hcl__ctx *ctx, hcl__program program) {
    hcl__specialiser s = {.program = &program, .result = program, .copies.by_text = true};
    hcl__function top = *hcl__top(&program);
    s.result.functions.count = s.result.functions.capacity = 0;
    HCL__EACH(i, program.ports)
        if (program.ports.at[i].is_sequential)
            hcl__put(ctx, &s.streams, top.params.at[i], &s);
    top.body = hcl__call_copies(ctx, top.body, &s);
    HCL__APPEND(ctx, s.result.functions, top);
    return s.result;
}

static hcl__program hcl__specialise_calls(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    return lowering->target.backend == HCL__VERILOG ? hcl__with_one_layout_a_function(ctx, program)
                                                    : program;
}

#endif
