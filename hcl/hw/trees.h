/* hcl/hw/trees.h - joins the operands of an associative integer operation in a balanced tree.
 *
 *     a + 2 * b + c + 2 * d    =>    (a + c) + (b + d << 1)
 *
 * Operands of like size meet first, and a shift that both have is applied afterwards, so each
 * adder is as narrow as it can be. */
#ifndef HCL__HW_TREES_H
#define HCL__HW_TREES_H

#include "../ir/walk.h"

/* value * 2^shift; there is none if the value is NULL. */
typedef struct {
    hcl__ir value;
    int shift;
    int order; /* in which it was added, to break ties */
} hcl__branch;

typedef HCL__LIST(hcl__branch) hcl__branches;

/* Only the low `bits` bits of the result matter. */
typedef struct {
    hcl__ctx *ctx;
    hcl__op op;
    int bits;
} hcl__tree_plan;

static hcl__branch hcl__pruned_branch(hcl__tree_plan plan, hcl__branch branch) {
    int room = plan.bits - branch.shift;
    if (branch.value && room > 0 && branch.value->type.bits > room)
        branch.value = hcl__cast(plan.ctx, hcl__scalar_type(HCL__UINT, room), branch.value);
    return room > 0 ? branch : (hcl__branch){0};
}

static void hcl__add_branch(hcl__tree_plan plan, hcl__branches *all, hcl__ir value, int shift) {
    hcl__branch branch = hcl__pruned_branch(plan, (hcl__branch){value, shift, all->count});
    if (branch.value)
        HCL__APPEND(plan.ctx, *all, branch);
}

static hcl__ir hcl__shifted_branch(hcl__ctx *ctx, hcl__branch branch, int common) {
    if (!branch.value)
        return hcl__const(ctx, 0);
    return hcl__binary_const(ctx, HCL__SHL, branch.value, branch.shift - common);
}

static hcl__branch hcl__join_branches(hcl__tree_plan plan, hcl__op op, hcl__branch a,
                                      hcl__branch b) {
    if (!b.value || (!a.value && op != HCL__SUB))
        return b.value ? b : a;
    int common = a.value ? (int)hcl__min64(a.shift, b.shift) : b.shift;
    hcl__ir left = hcl__shifted_branch(plan.ctx, a, common);
    hcl__ir both = hcl__binary(plan.ctx, op, left, hcl__shifted_branch(plan.ctx, b, common));
    return hcl__pruned_branch(plan, (hcl__branch){both, common, a.order});
}

static int hcl__smaller_branch_first(const void *first, const void *second) {
    const hcl__branch *a = first, *b = second;
    int taller = a->value->type.bits + a->shift - b->value->type.bits - b->shift;
    return taller ? taller : a->shift != b->shift ? a->shift - b->shift : a->order - b->order;
}

/* Uses up the list. */
static hcl__branch hcl__tree_of(hcl__tree_plan plan, hcl__branches all) {
    while (all.count > 1) {
        qsort(all.at, (size_t)all.count, sizeof *all.at, hcl__smaller_branch_first);
        for (int i = 0; i < all.count; i += 2)
            all.at[i / 2] = hcl__join_branches(
                plan, plan.op, all.at[i], i + 1 < all.count ? all.at[i + 1] : (hcl__branch){0});
        all.count = (all.count + 1) / 2;
    }
    return all.count ? all.at[0] : (hcl__branch){0};
}

#endif
