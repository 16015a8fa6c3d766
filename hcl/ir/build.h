/* hcl/ir/build.h - shorthand for making each kind of node. */
#ifndef HCL__IR_BUILD_H
#define HCL__IR_BUILD_H

#include "make.h"

/* The `count, kids` arguments of the functions below. */
#define HCL__KIDS(...)                                                       \
    (int)(sizeof((hcl__ir[]){__VA_ARGS__}) / sizeof(hcl__ir)), (hcl__ir[]) { \
        __VA_ARGS__                                                          \
    }

static hcl__ir hcl__node_of(hcl__ctx *ctx, hcl__op op, hcl__sym symbol, int count,
                            const hcl__ir *kids) {
    return hcl__make(ctx, (hcl__node){.op = op, .symbol = symbol, .count = count, .kids = kids});
}

/* ---- Expressions ---- */

static hcl__ir hcl__unary(hcl__ctx *ctx, hcl__op op, hcl__ir a) {
    return hcl__node_of(ctx, op, NULL, 1, &a);
}

static hcl__ir hcl__binary(hcl__ctx *ctx, hcl__op op, hcl__ir a, hcl__ir b) {
    return hcl__node_of(ctx, op, NULL, HCL__KIDS(a, b));
}

static hcl__ir hcl__binary_const(hcl__ctx *ctx, hcl__op op, hcl__ir a, int64_t b) {
    return hcl__binary(ctx, op, a, hcl__const(ctx, b));
}

static hcl__ir hcl__plus(hcl__ctx *ctx, hcl__ir a, int64_t b) {
    return hcl__binary_const(ctx, b < 0 ? HCL__SUB : HCL__ADD, a, b < 0 ? -b : b);
}

static hcl__ir hcl__both(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    return hcl__binary(ctx, HCL__ANDALSO, a, b);
}

/* lo <= a && a < hi, without a test that the range of `a` settles. */
static hcl__ir hcl__between(hcl__ctx *ctx, hcl__ir a, int64_t lo, int64_t hi) {
    hcl__ir test = hcl__const(ctx, 1);
    if (hcl__int_less(a->range.lo, hcl__int_of(lo)))
        test = hcl__binary(ctx, HCL__LE, hcl__const(ctx, lo), a);
    if (!hcl__int_less(a->range.hi, hcl__int_of(hi)))
        test = hcl__both(ctx, test, hcl__binary_const(ctx, HCL__LT, a, hi));
    return test;
}

static hcl__ir hcl__select(hcl__ctx *ctx, hcl__ir test, hcl__ir if_so, hcl__ir if_not) {
    return hcl__node_of(ctx, HCL__SELECT, NULL, HCL__KIDS(test, if_so, if_not));
}

static hcl__ir hcl__zero(hcl__ctx *ctx, hcl__type type) {
    return type.kind == HCL__FLOAT ? hcl__real(ctx, type.bits, 0) : hcl__const(ctx, 0);
}

static hcl__ir hcl__var(hcl__ctx *ctx, hcl__sym value) {
    return hcl__node_of(ctx, HCL__VAR, value, 0, NULL);
}

static hcl__ir hcl__load(hcl__ctx *ctx, hcl__sym tensor, const hcl__ir *subscripts) {
    return hcl__node_of(ctx, HCL__LOAD, tensor, tensor->rank, subscripts);
}

/* Element `index`, in row-major order, of a constant tensor. */
static hcl__ir hcl__table_entry(hcl__ctx *ctx, hcl__sym table, int64_t index) {
    if (table->type.kind == HCL__FLOAT)
        return hcl__real(ctx, table->type.bits, hcl__get_real(table->type, table->table, index));
    return hcl__big_const(ctx, hcl__get_element(ctx, table->type, table->table, index));
}

static hcl__ir hcl__ref(hcl__ctx *ctx, hcl__sym symbol, unsigned access, int count,
                        const hcl__ir *subscripts) {
    return hcl__make(ctx, (hcl__node){.op = HCL__REF,
                                      .symbol = symbol,
                                      .count = count,
                                      .kids = subscripts,
                                      .as.access = access});
}

/* Gives `a` itself where the type holds it, so the result need not have that very type. */
static hcl__ir hcl__cast(hcl__ctx *ctx, hcl__type type, hcl__ir a) {
    return hcl__make(ctx, (hcl__node){.op = HCL__CAST, .type = type, .count = 1, .kids = &a});
}

static hcl__ir hcl__bitcast(hcl__ctx *ctx, hcl__type type, hcl__ir a) {
    return hcl__make(ctx, (hcl__node){.op = HCL__BITCAST, .type = type, .count = 1, .kids = &a});
}

/* TO_FLOAT if `type` is a float, else TO_INT. */
static hcl__ir hcl__convert(hcl__ctx *ctx, hcl__type type, hcl__ir a, int fraction,
                            hcl__rounding rounding) {
    return hcl__make(ctx, (hcl__node){.op = type.kind == HCL__FLOAT ? HCL__TO_FLOAT : HCL__TO_INT,
                                      .type = type,
                                      .count = 1,
                                      .kids = &a,
                                      .as.conversion = {fraction, rounding}});
}

/* The bits of a value of `type`, as an unsigned integer. */
static hcl__ir hcl__raw_bits(hcl__ctx *ctx, hcl__type type, hcl__ir a) {
    hcl__type raw = hcl__scalar_type(HCL__UINT, type.bits);
    return type.kind == HCL__FLOAT ? hcl__bitcast(ctx, raw, a) : hcl__cast(ctx, raw, a);
}

/* The value of `type` that lies in `word` from bit `low` up. */
static hcl__ir hcl__from_bits(hcl__ctx *ctx, hcl__type type, hcl__ir word, int64_t low) {
    hcl__ir shifted = hcl__binary_const(ctx, HCL__SHR, word, low);
    if (type.kind != HCL__FLOAT)
        return hcl__cast(ctx, type, shifted);
    return hcl__bitcast(ctx, type, hcl__cast(ctx, hcl__scalar_type(HCL__UINT, type.bits), shifted));
}

/* A value symbol or a variable that can hold the expression. */
static hcl__symbol *hcl__new_holder(hcl__ctx *ctx, hcl__symbol_kind kind, const char *name,
                                    hcl__ir value) {
    hcl__symbol *symbol = hcl__is_integer(value->type)
                              ? hcl__new_ranged(ctx, kind, name, value->range)
                              : hcl__new_symbol(ctx, kind, name, hcl__format_of_type(value->type));
    symbol->type.lanes = value->type.lanes;
    return symbol;
}

static hcl__symbol *hcl__new_counter(hcl__ctx *ctx, const char *name, hcl__ir lo, hcl__ir hi) {
    return hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, name, hcl__counter_range(ctx, lo, hi));
}

/* A counter for [0, extent). */
static hcl__symbol *hcl__new_index(hcl__ctx *ctx, const char *name, int64_t extent) {
    return hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, name, hcl__range_of(0, extent - 1));
}

/* ---- Statements ---- */

static hcl__ir hcl__seq(hcl__ctx *ctx, int count, const hcl__ir *statements) {
    return hcl__node_of(ctx, HCL__SEQ, NULL, count, statements);
}

static hcl__ir hcl__block(hcl__ctx *ctx, hcl__nodes statements) {
    return hcl__seq(ctx, statements.count, statements.at);
}

/* The symbol's range must hold the value whenever this runs. */
static hcl__ir hcl__let(hcl__ctx *ctx, hcl__sym symbol, hcl__ir value) {
    return hcl__node_of(ctx, HCL__LET, symbol, 1, &value);
}

static hcl__ir hcl__allocate_as(hcl__ctx *ctx, hcl__sym symbol, hcl__memory memory) {
    return hcl__make(ctx, (hcl__node){.op = HCL__ALLOC,
                                      .symbol = symbol,
                                      .as.memory = hcl__copy(ctx, &memory, sizeof memory)});
}

static hcl__ir hcl__allocate(hcl__ctx *ctx, hcl__sym symbol) {
    static const hcl__memory plain;
    return hcl__make(ctx, (hcl__node){.op = HCL__ALLOC, .symbol = symbol, .as.memory = &plain});
}

static hcl__ir hcl__clear(hcl__ctx *ctx, hcl__sym tensor) {
    return hcl__node_of(ctx, HCL__CLEAR, tensor, 0, NULL);
}

/* Wraps an integer value into the tensor's type. */
static hcl__ir hcl__store(hcl__ctx *ctx, hcl__sym tensor, const hcl__ir *subscripts,
                          hcl__ir value) {
    hcl__ir kids[HCL_MAX_RANK + 1];
    for (int d = 0; d < tensor->rank; d++)
        kids[d] = subscripts[d];
    kids[tensor->rank] = hcl__cast(ctx, tensor->type, value);
    return hcl__node_of(ctx, HCL__STORE, tensor, tensor->rank + 1, kids);
}

static hcl__ir hcl__if(hcl__ctx *ctx, hcl__ir test, hcl__ir if_so, hcl__ir if_not) {
    return hcl__node_of(ctx, HCL__IF, NULL, HCL__KIDS(test, if_so, if_not));
}

static hcl__ir hcl__when(hcl__ctx *ctx, hcl__ir test, hcl__ir body) {
    return hcl__if(ctx, test, body, hcl__nothing(ctx));
}

static const hcl__loop hcl__plain_loop;

static hcl__ir hcl__for(hcl__ctx *ctx, hcl__sym counter, hcl__ir lo, hcl__ir hi, hcl__ir body) {
    hcl__ir kids[] = {lo, hi, body};
    return hcl__make(ctx, (hcl__node){.op = HCL__FOR,
                                      .symbol = counter,
                                      .count = 3,
                                      .kids = kids,
                                      .as.loop = &hcl__plain_loop});
}

/* Runs the counter over its whole range. */
static hcl__ir hcl__for_all(hcl__ctx *ctx, hcl__sym counter, hcl__ir body) {
    return hcl__for(ctx, counter, hcl__big_const(ctx, counter->range.lo),
                    hcl__big_const(ctx, hcl__int_plus(ctx, counter->range.hi, 1)), body);
}

static hcl__ir hcl__while(hcl__ctx *ctx, hcl__ir test, hcl__ir body) {
    hcl__ir kids[] = {test, body};
    return hcl__make(
        ctx, (hcl__node){.op = HCL__WHILE, .count = 2, .kids = kids, .as.loop = &hcl__plain_loop});
}

static hcl__ir hcl__break(hcl__ctx *ctx) {
    return hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL);
}

static hcl__ir hcl__assert(hcl__ctx *ctx, hcl__ir test, const char *text) {
    hcl__message message = {text, NULL};
    return hcl__make(ctx, (hcl__node){.op = HCL__ASSERT,
                                      .count = 1,
                                      .kids = &test,
                                      .as.message = hcl__copy(ctx, &message, sizeof message)});
}

/* Whether the value lies within the range. */
static hcl__ir hcl__lies_within(hcl__ctx *ctx, hcl__ir a, hcl__range range) {
    hcl__ir above = hcl__binary(ctx, HCL__LE, hcl__big_const(ctx, range.lo), a);
    return hcl__both(ctx, above, hcl__binary(ctx, HCL__LE, a, hcl__big_const(ctx, range.hi)));
}

/* What must run once a WITH has bound this symbol, if it has a demand. */
static hcl__ir hcl__demand_check(hcl__ctx *ctx, hcl__sym symbol) {
    ctx->site = symbol->site;
    return hcl__assert(ctx, hcl__lies_within(ctx, hcl__var(ctx, symbol), symbol->demand->legal),
                       symbol->demand->failure);
}

/* ---- Changed copies ---- */

static hcl__ir hcl__with_kids(hcl__ctx *ctx, hcl__ir node, int count, const hcl__ir *kids) {
    hcl__node draft = *node;
    draft.count = count;
    draft.kids = kids;
    return hcl__make(ctx, draft);
}

static hcl__ir hcl__with_kid(hcl__ctx *ctx, hcl__ir node, int index, hcl__ir kid) {
    if (node->kids[index] == kid)
        return node;
    hcl__ir *kids = hcl__copy(ctx, node->kids, (size_t)node->count * sizeof(hcl__ir));
    kids[index] = kid;
    return hcl__with_kids(ctx, node, node->count, kids);
}

static hcl__ir hcl__with_last(hcl__ctx *ctx, hcl__ir node, hcl__ir last) {
    return hcl__with_kid(ctx, node, node->count - 1, last);
}

static hcl__ir hcl__with_symbol(hcl__ctx *ctx, hcl__ir node, hcl__sym symbol) {
    hcl__node draft = *node;
    draft.symbol = symbol;
    return hcl__make(ctx, draft);
}

static hcl__ir hcl__with_loop(hcl__ctx *ctx, hcl__ir node, hcl__loop loop) {
    hcl__node draft = *node;
    draft.as.loop = hcl__copy(ctx, &loop, sizeof loop);
    return hcl__make(ctx, draft);
}

/* The same access, to `tensor` at `count` other subscripts. */
static hcl__ir hcl__with_address(hcl__ctx *ctx, hcl__ir access, hcl__sym tensor, int count,
                                 const hcl__ir *subscripts) {
    hcl__ir kids[HCL_MAX_RANK + 1];
    hcl__node draft = *access;
    for (int d = 0; d < count; d++)
        kids[d] = subscripts[d];
    if (access->op == HCL__STORE)
        kids[count++] = hcl__last(access);
    draft.symbol = tensor;
    draft.count = count;
    draft.kids = kids;
    return hcl__make(ctx, draft);
}

/* Whether a FOR or AXIS has constant bounds, and if so how often it runs. */
static bool hcl__const_trips(hcl__ir loop, int64_t *trips) {
    int64_t lo, hi;
    if (loop->op == HCL__WHILE || !hcl__const_value(loop->kids[HCL__LO], &lo) ||
        !hcl__const_value(loop->kids[HCL__HI], &hi))
        return false;
    uint64_t span = hi > lo ? (uint64_t)hi - (uint64_t)lo : 0;
    *trips = span > INT64_MAX ? INT64_MAX : (int64_t)span;
    return true;
}

#endif
