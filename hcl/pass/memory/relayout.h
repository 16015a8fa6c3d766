/* hcl/pass/memory/relayout.h - moves tensors into another shape, or into a tensor for each bank.
 *
 *     A[i]   =>   i % 2 == 0 ? A_0[i / 2] : A_1[i / 2]
 *
 * The choice disappears where the subscript shows the bank. A module that is passed such a tensor
 * takes its banks instead, and is copied if its calls differ in that. Requires no CLEAR. */
#ifndef HCL__PASS_MEMORY_RELAYOUT_H
#define HCL__PASS_MEMORY_RELAYOUT_H

#include "../../analysis/divide.h"
#include "../../hw/homes.h"

typedef struct {
    hcl__sym whole;      /* the tensor in its new shape */
    int asked_from;      /* the first dimension that a reshape was asked to change */
    hcl__memory banking; /* of that shape; its site is the request's */
    hcl__symbols banks;  /* in row-major order; `whole` itself if there is one */
} hcl__layout;

static int64_t hcl__product_from(const int64_t *dims, int first, int rank) {
    int64_t product = 1;
    for (int d = first; d < rank; d++)
        product *= dims[d];
    return product;
}

/* ---- Banks ---- */

/* A bank holds the subscripts first + step * i, for i below `extent`. */
typedef struct {
    int64_t first, step, extent;
} hcl__bank_share;

static hcl__bank_share hcl__share_of_bank(const hcl__layout *layout, int dim, int64_t bank) {
    int64_t banks = hcl__banks_along(&layout->banking, dim), extent = layout->whole->dims[dim];
    if (layout->banking.dims[dim].kind == HCL__CYCLIC)
        return (hcl__bank_share){bank, banks, hcl__ceil_div(extent - bank, banks)};
    int64_t size = hcl__ceil_div(extent, banks);
    return (hcl__bank_share){bank * size, 1, hcl__min64(size, extent - bank * size)};
}

/* A bank has no subscript for a dimension of which it holds one place. */
static bool hcl__banks_keep_dim(const hcl__layout *layout, int dim) {
    int64_t banks = hcl__banks_along(&layout->banking, dim);
    return banks == 1 || banks < layout->whole->dims[dim];
}

static int64_t hcl__banks_from(const hcl__layout *layout, int first) {
    int64_t banks = 1;
    for (int d = first; d < layout->whole->rank; d++)
        banks *= hcl__banks_along(&layout->banking, d);
    return banks;
}

static int64_t hcl__bank_digit(const hcl__layout *layout, int64_t index, int dim) {
    return index / hcl__banks_from(layout, dim + 1) % hcl__banks_along(&layout->banking, dim);
}

static hcl__sym hcl__new_bank(hcl__ctx *ctx, const hcl__layout *layout, int64_t index) {
    hcl__symbol *bank = hcl__derive(ctx, layout->whole);
    memset(bank->dims, 0, sizeof bank->dims);
    bank->rank = 0;
    for (int d = 0; d < layout->whole->rank; d++) {
        int64_t digit = hcl__bank_digit(layout, index, d);
        if (hcl__banks_along(&layout->banking, d) > 1)
            bank->name = hcl__format(ctx, "%s_%" PRId64, bank->name, digit);
        if (hcl__banks_keep_dim(layout, d))
            bank->dims[bank->rank++] = hcl__share_of_bank(layout, d, digit).extent;
    }
    return bank;
}

static hcl__layout *hcl__new_layout(hcl__ctx *ctx, hcl__sym tensor, int rank, const int64_t *dims,
                                    hcl__memory banking) {
    hcl__symbol *whole = hcl__derive(ctx, tensor);
    whole->rank = rank;
    for (int d = 0; d < HCL_MAX_RANK; d++)
        whole->dims[d] = d < rank ? dims[d] : 0;
    hcl__layout *layout = HCL__NEW(ctx, hcl__layout, 1);
    *layout = (hcl__layout){.whole = whole, .banking = banking};
    int64_t count = hcl__banks_from(layout, 0);
    for (int64_t i = 0; i < count; i++)
        HCL__APPEND(ctx, layout->banks, count > 1 ? hcl__new_bank(ctx, layout, i) : whole);
    return layout;
}

/* ---- Where an access now goes ---- */

static bool hcl__is_shaped(hcl__sym tensor, int rank, const int64_t *dims) {
    return tensor->rank == rank && !memcmp(tensor->dims, dims, (size_t)rank * sizeof *dims);
}

/* How many subscripts the access has in the new shape. */
static int hcl__new_subscript_count(hcl__ctx *ctx, const hcl__layout *layout, hcl__ir access) {
    hcl__sym old = access->symbol, whole = layout->whole;
    if (access->op != HCL__REF)
        return whole->rank;
    if (hcl__is_shaped(old, whole->rank, whole->dims))
        return access->count;
    int64_t slice = hcl__product_from(old->dims, access->count, old->rank);
    if (hcl__product_from(whole->dims, layout->asked_from, whole->rank) == slice)
        return layout->asked_from;
    for (int count = whole->rank; count >= 0; count--)
        if (hcl__product_from(whole->dims, count, whole->rank) == slice)
            return count;
    hcl__fail(ctx, layout->banking.site,
              "cannot reshape '%s' to %s: line %d passes %" PRId64 " of its elements to a module, "
              "and they would no longer be a slice" HCL__HELP
              "choose last extents whose product is %" PRId64 ", or use hcl_inline on the module",
              old->name, hcl__bracketed(ctx, whole->dims, whole->rank), access->site.line, slice,
              slice);
}

typedef struct {
    const hcl__layout *layout;
    int count;
    hcl__ir bank[HCL_MAX_RANK], offset[HCL_MAX_RANK];
} hcl__banked_place;

static void hcl__reshape_subscripts(hcl__ctx *ctx, hcl__banked_place *place, hcl__ir access) {
    hcl__sym old = access->symbol, whole = place->layout->whole;
    int count = hcl__subscript_count(access), kept = 0;
    for (; kept < count && kept < place->count && old->dims[kept] == whole->dims[kept]; kept++)
        place->offset[kept] = access->kids[kept];
    hcl__affine flat = {0};
    for (int d = kept; d < count; d++)
        hcl__add_scaled(ctx, &flat, access->kids[d], hcl__product_from(old->dims, d + 1, count));
    hcl__ir rest = hcl__affine_expr(ctx, flat);
    for (int d = place->count - 1; d > kept; d--)
        hcl__divide_subscript(ctx, rest, whole->dims[d], &rest, &place->offset[d]);
    if (kept < place->count)
        place->offset[kept] = rest;
}

static hcl__banked_place hcl__banked_place_of(hcl__ctx *ctx, const hcl__layout *layout,
                                              hcl__ir access) {
    for (int d = 0; d < hcl__subscript_count(access); d++)
        if (access->kids[d]->traits & HCL__SPEAKS)
            hcl__fail(ctx, layout->banking.site,
                      "cannot lay out '%s' anew: a subscript at line %d calls a module that prints "
                      "or asserts, and would be evaluated more than once" HCL__HELP
                      "name the subscript with HCL_LET",
                      access->symbol->name, access->site.line);
    hcl__banked_place place = {.layout = layout,
                               .count = hcl__new_subscript_count(ctx, layout, access)};
    hcl__reshape_subscripts(ctx, &place, access);
    for (int d = 0; d < place.count; d++) {
        hcl__bank_share share = hcl__share_of_bank(layout, d, 0);
        if (hcl__banks_along(&layout->banking, d) == 1)
            place.bank[d] = hcl__const(ctx, 0);
        else if (share.step > 1)
            hcl__divide_subscript(ctx, place.offset[d], share.step, &place.offset[d],
                                  &place.bank[d]);
        else
            hcl__divide_subscript(ctx, place.offset[d], share.extent, &place.bank[d],
                                  &place.offset[d]);
    }
    return place;
}

/* ---- The rewrite ---- */

typedef struct {
    hcl__map layouts;   /* tensor -> its hcl__layout */
    hcl__map functions; /* function symbol -> the function as it was */
    hcl__map copies;    /* a module and the layouts of its parameters, as text -> its new symbol */
    hcl__program result;
} hcl__relayout;

static hcl__ir hcl__access_in_bank(hcl__ctx *ctx, const hcl__banked_place *place, hcl__ir access,
                                   int64_t index) {
    hcl__ir subscripts[HCL_MAX_RANK];
    int count = 0;
    for (int d = 0; d < place->count; d++)
        if (hcl__banks_keep_dim(place->layout, d))
            subscripts[count++] = place->offset[d];
    return hcl__with_address(ctx, access, place->layout->banks.at[index], count, subscripts);
}

/* A load or store, or the REF at `position` of a call, whose bank is being chosen. */
typedef struct {
    const hcl__relayout *relayout;
    hcl__ir user;
    int position;
    hcl__banked_place place;
} hcl__bank_chooser;

static hcl__ir hcl__pass_banks(hcl__ctx *ctx, const hcl__relayout *r, hcl__ir call, int end);

/* `index` counts over the dimensions that have subscripts. */
static hcl__ir hcl__use_bank(hcl__ctx *ctx, const hcl__bank_chooser *c, int64_t index) {
    if (c->user->op != HCL__CALL)
        return hcl__access_in_bank(ctx, &c->place, c->user, index);
    int64_t banks = hcl__banks_from(c->place.layout, c->place.count);
    hcl__nodes kids = {0};
    for (int i = 0; i < c->user->count; i++) {
        hcl__ir kid = c->user->kids[i];
        if (i != c->position)
            HCL__APPEND(ctx, kids, kid);
        for (int64_t k = 0; i == c->position && k < banks; k++)
            HCL__APPEND(ctx, kids, hcl__access_in_bank(ctx, &c->place, kid, index * banks + k));
    }
    return hcl__pass_banks(ctx, c->relayout, hcl__with_kids(ctx, c->user, kids.count, kids.at),
                           c->position);
}

static hcl__ir hcl__choose_bank(hcl__ctx *ctx, const hcl__bank_chooser *c, int dim, int64_t index);

/* A short choice tests each bank in turn, and a long one halves them. */
static hcl__ir hcl__choose_among(hcl__ctx *ctx, const hcl__bank_chooser *c, int dim, int64_t base,
                                 int64_t first, int64_t last) {
    if (first == last)
        return hcl__choose_bank(ctx, c, dim + 1, base + first);
    int64_t middle = last - first < 8 ? first : (first + last) / 2;
    hcl__ir test = middle == first ? hcl__binary_const(ctx, HCL__EQ, c->place.bank[dim], first)
                                   : hcl__binary_const(ctx, HCL__LE, c->place.bank[dim], middle);
    hcl__ir low = hcl__choose_among(ctx, c, dim, base, first, middle);
    hcl__ir high = hcl__choose_among(ctx, c, dim, base, middle + 1, last);
    return hcl__is_statement(c->user) ? hcl__if(ctx, test, low, high)
                                      : hcl__select(ctx, test, low, high);
}

static hcl__ir hcl__choose_bank(hcl__ctx *ctx, const hcl__bank_chooser *c, int dim, int64_t index) {
    if (dim == c->place.count)
        return hcl__use_bank(ctx, c, index);
    int64_t banks = hcl__banks_along(&c->place.layout->banking, dim);
    hcl__range range = c->place.bank[dim]->range;
    int64_t last = hcl__max64(hcl__min64(hcl__int_saturated(range.hi), banks - 1), 0);
    int64_t first = hcl__min64(hcl__max64(hcl__int_saturated(range.lo), 0), last);
    return hcl__choose_among(ctx, c, dim, index * banks, first, last);
}

/* Rewrites the arguments before `end`, last first, so that the others keep their positions. */
static hcl__ir hcl__pass_banks(hcl__ctx *ctx, const hcl__relayout *r, hcl__ir call, int end) {
    for (int i = end - 1; i >= 0; i--) {
        hcl__ir kid = call->kids[i];
        const hcl__layout *layout = kid->op == HCL__REF ? hcl__get(&r->layouts, kid->symbol) : NULL;
        if (layout) {
            hcl__bank_chooser chooser = {r, call, i, hcl__banked_place_of(ctx, layout, kid)};
            return hcl__choose_bank(ctx, &chooser, 0, 0);
        }
    }
    return call;
}

/* Names the operands of a store to one of several banks, which every branch would repeat. */
static hcl__ir hcl__store_to_banks(hcl__ctx *ctx, const hcl__relayout *r, const hcl__layout *layout,
                                   hcl__ir store) {
    hcl__nodes block = {0};
    for (int i = 0; layout->banks.count > 1 && i < store->count; i++) {
        hcl__ir kid = store->kids[i];
        bool is_value = i == store->count - 1;
        if (hcl__is_pure(kid) && (!is_value || !kid->count))
            continue;
        hcl__symbol *held =
            hcl__new_holder(ctx, HCL__VALUE_SYMBOL, is_value ? "element" : "place", kid);
        held->is_buffer = true;
        HCL__APPEND(ctx, block, hcl__let(ctx, held, kid));
        store = hcl__with_kid(ctx, store, i, hcl__var(ctx, held));
    }
    hcl__bank_chooser chooser = {r, store, 0, hcl__banked_place_of(ctx, layout, store)};
    HCL__APPEND(ctx, block, hcl__choose_bank(ctx, &chooser, 0, 0));
    return hcl__block(ctx, block);
}

static hcl__ir hcl__relay(hcl__ctx *ctx, hcl__ir node, void *env);

/* The layout that a parameter takes from its argument, or NULL if it stays as it is. */
static const hcl__layout *hcl__layout_of_slice(hcl__ctx *ctx, const hcl__relayout *r, hcl__ir ref,
                                               hcl__sym param) {
    const hcl__layout *passed = ref->op == HCL__REF ? hcl__get(&r->layouts, ref->symbol) : NULL;
    if (!passed)
        return NULL;
    int count = hcl__new_subscript_count(ctx, passed, ref), rank = passed->whole->rank - count;
    const int64_t *dims = passed->whole->dims + count;
    if (hcl__banks_from(passed, count) == 1 && hcl__is_shaped(param, rank, dims))
        return NULL;
    hcl__memory banking = {.site = passed->banking.site};
    for (int d = 0; d < rank; d++)
        banking.dims[d] = passed->banking.dims[count + d];
    hcl__layout *layout = hcl__new_layout(ctx, param, rank, dims, banking);
    layout->asked_from = (int)hcl__max64(passed->asked_from - count, 0);
    return layout;
}

static hcl__function hcl__relay_function(hcl__ctx *ctx, hcl__relayout *r, hcl__function function) {
    hcl__symbols params = {0};
    HCL__EACH(i, function.params) {
        const hcl__layout *layout = hcl__get(&r->layouts, function.params.at[i]);
        for (int k = 0; k < (layout ? layout->banks.count : 1); k++)
            HCL__APPEND(ctx, params, layout ? layout->banks.at[k] : function.params.at[i]);
    }
    return (hcl__function){function.symbol, params, hcl__relay(ctx, function.body, r)};
}

/* Makes, once, the form of the callee that suits the call's arguments. */
static hcl__sym hcl__callee_for_layouts(hcl__ctx *ctx, hcl__relayout *r, hcl__ir call) {
    const hcl__function *callee = hcl__get(&r->functions, call->symbol);
    hcl__text key = {0};
    bool changes = false;
    hcl__write(ctx, &key, "%d", call->symbol->id);
    HCL__EACH(i, callee->params) {
        const hcl__layout *own = hcl__layout_of_slice(ctx, r, call->kids[i], callee->params.at[i]);
        hcl__put(ctx, &r->layouts, callee->params.at[i], own);
        changes |= own != NULL;
        for (int d = 0; own && d < own->whole->rank; d++)
            hcl__write(ctx, &key, " %d:%" PRId64 "/%d/%" PRId64, i, own->whole->dims[d],
                       own->banking.dims[d].kind == HCL__CYCLIC,
                       hcl__banks_along(&own->banking, d));
    }
    hcl__sym known = hcl__get(&r->copies, key.chars);
    if (known)
        return known;
    hcl__function copy = hcl__relay_function(ctx, r, *callee);
    if (changes) {
        copy.symbol = hcl__derive(ctx, copy.symbol);
        copy.body = hcl__instantiate(ctx, copy.body, NULL, NULL);
    }
    HCL__APPEND(ctx, r->result.functions, copy);
    hcl__put(ctx, &r->copies, key.chars, copy.symbol);
    return copy.symbol;
}

static hcl__ir hcl__relay(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__relayout *r = env;
    node = hcl__map_kids(ctx, node, hcl__relay, r);
    if (node->op == HCL__CALL) {
        node = hcl__with_symbol(ctx, node, hcl__callee_for_layouts(ctx, r, node));
        return hcl__pass_banks(ctx, r, node, node->count);
    }
    const hcl__layout *layout = node->symbol ? hcl__get(&r->layouts, node->symbol) : NULL;
    if (!layout || node->op == HCL__REF)
        return node;
    if (node->op == HCL__ALLOC)
        return hcl__with_symbol(ctx, node, layout->whole);
    if (node->op == HCL__STORE)
        return hcl__store_to_banks(ctx, r, layout, node);
    hcl__bank_chooser chooser = {r, node, 0, hcl__banked_place_of(ctx, layout, node)};
    return hcl__choose_bank(ctx, &chooser, 0, 0);
}

/* `layouts` has tables, allocated tensors and parameters of the top function; only the last may
 * have banks, and the caller gives those their ports. A module that nothing calls is dropped. */
static hcl__program hcl__apply_layouts(hcl__ctx *ctx, hcl__program program, hcl__map layouts) {
    hcl__relayout r = {.layouts = layouts, .copies.by_text = true};
    r.result.arguments = program.arguments;
    r.result.ports = program.ports;
    r.result.tables = hcl__map_tables(ctx, program.tables, hcl__relay, &r);
    HCL__EACH(i, program.functions)
        hcl__put(ctx, &r.functions, program.functions.at[i].symbol, &program.functions.at[i]);
    hcl__function top = hcl__relay_function(ctx, &r, *hcl__top(&program));
    HCL__APPEND(ctx, r.result.functions, top);
    return r.result;
}

#endif
