/* hcl/pass/flatten.h - makes every array one-dimensional, if the target asks or there are vectors.
 *
 *     A[y][x]      =>      A[W * y + x]
 *
 * A partition survives if its banks are blocks or residues of the row-major order. Failing that,
 * an array that only its own function touches is laid out with the bank as the lowest digit of
 * the subscript, which a cyclic partition then separates. Any other is dropped with a notice. */
#ifndef HCL__PASS_FLATTEN_H
#define HCL__PASS_FLATTEN_H

#include "../analysis/affine.h"
#include "../hw/homes.h"
#include "../ir/vectors.h"
#include "lowering.h"

typedef struct {
    hcl__sym flat;
    const hcl__memory *interleaved; /* the partition that decides the layout, if not row-major */
} hcl__flat_array;

typedef struct {
    hcl__map arrays; /* tensor -> its hcl__flat_array */
    hcl__map passed; /* the tensors that some call is given */
    bool has_banks;  /* a processor has none */
} hcl__flattener;

/* Whether the banks are those of a BLOCK or CYCLIC partition of the row-major order: from the
 * first or last dimension on, complete ones, then one that divides evenly, then whole ones. */
static bool hcl__banks_survive_as(hcl__sym tensor, const hcl__memory *memory, hcl__banking kind) {
    bool ended = false;
    for (int i = 0; i < tensor->rank; i++) {
        int d = kind == HCL__BLOCK ? i : tensor->rank - 1 - i;
        int64_t banks = hcl__banks_along(memory, d), extent = tensor->dims[d];
        if (banks > 1 &&
            (ended || extent % banks || (banks < extent && memory->dims[d].kind != kind)))
            return false;
        ended |= banks < extent;
    }
    return true;
}

static hcl__flat_array *hcl__add_flat_array(hcl__ctx *ctx, hcl__flattener *f, hcl__sym tensor,
                                            int64_t count) {
    hcl__symbol *flat = hcl__derive(ctx, tensor);
    memset(flat->dims, 0, sizeof flat->dims);
    flat->rank = 1;
    flat->dims[0] = count;
    hcl__flat_array *array = HCL__RECORD(ctx, &f->arrays, tensor, hcl__flat_array);
    *array = (hcl__flat_array){flat, NULL};
    return array;
}

static hcl__ir hcl__flatten_allocation(hcl__ctx *ctx, hcl__flattener *f, hcl__ir alloc) {
    hcl__sym tensor = alloc->symbol;
    const hcl__memory *old = f->has_banks ? alloc->as.memory : &(const hcl__memory){0};
    int64_t count = hcl__element_count(tensor), banks = 1, padded = 1;
    for (int d = 0; d < tensor->rank; d++) {
        int64_t along = hcl__banks_along(old, d);
        banks *= along;
        padded *= hcl__ceil_div(tensor->dims[d], along) * along;
    }
    hcl__memory memory = {.storage = old->storage, .site = old->site};
    hcl__banking kind = HCL__CYCLIC;
    bool interleaves = false;
    if (banks == 1 || banks == count) {
        kind = banks == 1 ? HCL__WHOLE : HCL__COMPLETE;
    } else if (hcl__banks_survive_as(tensor, old, HCL__BLOCK)) {
        kind = HCL__BLOCK;
    } else if (!hcl__banks_survive_as(tensor, old, HCL__CYCLIC)) {
        interleaves = !tensor->table && !hcl__get(&f->passed, tensor);
        kind = interleaves ? HCL__CYCLIC : HCL__WHOLE;
    }
    if (kind == HCL__WHOLE && banks > 1)
        hcl__notice(ctx, old->site.file ? old->site : tensor->site,
                    "the partition of '%s' has no equal on a flat array and is left out" HCL__HELP
                    "do not flatten, or partition only its first or only its last dimension",
                    tensor->name);
    memory.dims[0].kind = kind;
    memory.dims[0].banks = kind == HCL__WHOLE ? 0 : banks;
    hcl__flat_array *array = hcl__add_flat_array(ctx, f, tensor, interleaves ? padded : count);
    array->interleaved = interleaves ? old : NULL;
    return hcl__allocate_as(ctx, array->flat, memory);
}

static hcl__ir hcl__append_digit(hcl__ctx *ctx, hcl__ir number, int64_t radix, hcl__ir digit) {
    return hcl__binary(ctx, HCL__ADD, hcl__binary_const(ctx, HCL__MUL, number, radix), digit);
}

static hcl__ir hcl__row_major_subscript(hcl__ctx *ctx, hcl__ir access) {
    hcl__ir zero = hcl__const(ctx, 0), index = zero;
    for (int d = 0; d < access->symbol->rank; d++)
        index = hcl__append_digit(ctx, index, access->symbol->dims[d],
                                  d < hcl__subscript_count(access) ? access->kids[d] : zero);
    return index;
}

static hcl__ir hcl__interleaved_subscript(hcl__ctx *ctx, hcl__ir access,
                                          const hcl__memory *memory) {
    hcl__ir zero = hcl__const(ctx, 0), place = zero, bank = zero;
    int64_t all_banks = 1;
    for (int d = 0; d < access->symbol->rank; d++) {
        int64_t banks = hcl__banks_along(memory, d);
        int64_t size = hcl__ceil_div(access->symbol->dims[d], banks);
        bool in_blocks = memory->dims[d].kind == HCL__BLOCK || size == 1;
        int64_t radix = in_blocks ? size : banks;
        hcl__ir high = hcl__binary_const(ctx, HCL__DIV, access->kids[d], radix);
        hcl__ir low = radix == 1 ? zero : hcl__binary_const(ctx, HCL__MOD, access->kids[d], radix);
        place = hcl__append_digit(ctx, place, size, in_blocks ? low : high);
        bank = hcl__append_digit(ctx, bank, banks, in_blocks ? high : low);
        all_banks *= banks;
    }
    return hcl__append_digit(ctx, place, all_banks, bank);
}

static hcl__ir hcl__flatten_node(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__flattener *f = env;
    if (node->op == HCL__ALLOC && node->symbol->rank > 1)
        return hcl__flatten_allocation(ctx, f, node);
    node = hcl__map_kids(ctx, node, hcl__flatten_node, f);
    const hcl__flat_array *array = hcl__is_access(node) ? hcl__get(&f->arrays, node->symbol) : NULL;
    if (!array)
        return node;
    if (!hcl__subscript_count(node))
        return hcl__with_symbol(ctx, node, array->flat);
    hcl__ir index = array->interleaved ? hcl__interleaved_subscript(ctx, node, array->interleaved)
                                       : hcl__row_major_subscript(ctx, node);
    index = hcl__fold_all_lanes(ctx, index, NULL);
    if (index->op == HCL__RAMP)
        index = hcl__with_kid(ctx, index, 0, hcl__tidy(ctx, index->kids[0]));
    else if (index->type.lanes == 1 && !(index->traits & HCL__SPEAKS))
        index = hcl__tidy(ctx, index);
    return hcl__with_address(ctx, node, array->flat, 1, &index);
}

/* Also marks a tensor that has a subscript which prints, and so cannot be written twice. */
static void hcl__mark_passed(hcl__ctx *ctx, hcl__ir node, hcl__map *passed) {
    if (node->op == HCL__REF)
        hcl__put(ctx, passed, node->symbol, node);
    for (int i = 0; i < node->count; i++) {
        if (hcl__is_access(node) && i < hcl__subscript_count(node) &&
            node->kids[i]->traits & HCL__SPEAKS)
            hcl__put(ctx, passed, node->symbol, node);
        hcl__mark_passed(ctx, node->kids[i], passed);
    }
}

static hcl__program hcl__flatten_arrays(hcl__ctx *ctx, hcl__program program,
                                        const hcl__lowering *lowering) {
    bool is_wanted = lowering->target.flatten && lowering->target.backend != HCL__VERILOG;
    if (!is_wanted && !hcl__program_has(&program, hcl__is_vector))
        return program;
    hcl__flattener f = {.has_banks = lowering->target.backend != HCL__C};
    program = hcl__copy_program(ctx, program);
    program.tables = hcl__map_tables(ctx, program.tables, hcl__flatten_node, &f);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__symbols params = {0};
        HCL__EACH(j, function->params) {
            hcl__sym param = function->params.at[j];
            if (param->rank > 1)
                param = hcl__add_flat_array(ctx, &f, param, hcl__element_count(param))->flat;
            HCL__APPEND(ctx, params, param);
        }
        function->params = params;
        hcl__mark_passed(ctx, function->body, &f.passed);
        function->body = hcl__flatten_node(ctx, function->body, &f);
    }
    return program;
}

#endif
