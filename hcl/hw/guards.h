/* hcl/hw/guards.h - truths, and the choices that they make.
 *
 * A truth is a gate of one bit, or NULL for always. A guard is a chain of ANDALSO gates, so that
 * the shape of two guards can show that one implies or excludes the other. */
#ifndef HCL__HW_GUARDS_H
#define HCL__HW_GUARDS_H

#include "gates.h"

static hcl__gate *hcl__truth_of_gate(hcl__graph *g, hcl__gate *gate) {
    gate = hcl__gate_within(g, hcl__one_bit, gate);
    return hcl__gate_is(gate, 1) ? NULL : gate;
}

static hcl__gate *hcl__gate_of_truth(hcl__graph *g, hcl__gate *truth) {
    return truth ? truth : hcl__number_gate(g, 1);
}

static hcl__gate *hcl__not_gate(hcl__graph *g, hcl__gate *a) {
    if (hcl__computes(a, HCL__NOT))
        return a->operands[0];
    return hcl__truth_of_gate(
        g, hcl__compute_gate(g, HCL__NOT, hcl__one_bit, NULL, hcl__gate_of_truth(g, a), NULL));
}

/* Whether `b` holds whenever `a` does. */
static bool hcl__gate_implies(const hcl__gate *a, const hcl__gate *b) {
    for (; b && a != b; a = a->operands[0])
        if (!hcl__computes(a, HCL__ANDALSO))
            return false;
        else if (a->operands[1] == b)
            return true;
    return true;
}

/* Whether `test`, which is one term of a guard, is false whenever `guard` holds. */
static bool hcl__guard_denies(const hcl__gate *guard, const hcl__gate *test) {
    if (hcl__computes(test, HCL__NOT))
        return hcl__gate_implies(guard, test->operands[0]);
    if (!hcl__computes(test, HCL__EQ) || !hcl__is_integer_constant(test->operands[1]))
        return false;
    for (; guard; guard = hcl__computes(guard, HCL__ANDALSO) ? guard->operands[0] : NULL) {
        const hcl__gate *term = hcl__computes(guard, HCL__ANDALSO) ? guard->operands[1] : guard;
        if (hcl__computes(term, HCL__EQ) && term->operands[0] == test->operands[0] &&
            hcl__is_integer_constant(term->operands[1]) && term->operands[1] != test->operands[1])
            return true;
    }
    return false;
}

static bool hcl__guard_denies_a_term(const hcl__gate *guard, const hcl__gate *other) {
    for (; hcl__computes(other, HCL__ANDALSO); other = other->operands[0])
        if (hcl__guard_denies(guard, other->operands[1]))
            return true;
    return hcl__guard_denies(guard, other);
}

static bool hcl__gates_exclude(const hcl__gate *a, const hcl__gate *b) {
    return a && b && (hcl__guard_denies_a_term(a, b) || hcl__guard_denies_a_term(b, a));
}

static hcl__gate *hcl__and_gate(hcl__graph *g, hcl__gate *a, hcl__gate *b) {
    if (hcl__gate_implies(a, b) || hcl__gate_is(a, 0))
        return a;
    if (!a || hcl__gate_is(b, 0))
        return b;
    return hcl__compute_gate(g, HCL__ANDALSO, hcl__one_bit, NULL, a, b);
}

static bool hcl__gates_are_opposite(const hcl__gate *a, const hcl__gate *b) {
    return (hcl__computes(a, HCL__NOT) && a->operands[0] == b) ||
           (hcl__computes(b, HCL__NOT) && b->operands[0] == a);
}

/* Whether `a || b` needs no gate of its own, and if so what it comes to. */
static bool hcl__guards_unite(hcl__gate *a, hcl__gate *b, hcl__gate **united) {
    if (hcl__gate_implies(a, b) || hcl__gate_is(a, 0))
        *united = b;
    else if (hcl__gate_implies(b, a) || hcl__gate_is(b, 0))
        *united = a;
    else if (hcl__gates_are_opposite(a, b))
        *united = NULL;
    else if (hcl__computes(a, HCL__ANDALSO) && hcl__computes(b, HCL__ANDALSO) &&
             a->operands[0] == b->operands[0] &&
             hcl__gates_are_opposite(a->operands[1], b->operands[1]))
        *united = a->operands[0];
    else
        return false;
    return true;
}

static hcl__gate *hcl__or_gate(hcl__graph *g, hcl__gate *a, hcl__gate *b) {
    hcl__gate *united;
    if (hcl__guards_unite(a, b, &united))
        return united;
    return hcl__compute_gate(g, HCL__ORELSE, hcl__one_bit, NULL, a, b);
}

/* The type must hold both values. */
static hcl__gate *hcl__select_gate(hcl__graph *g, hcl__type type, hcl__gate *test, hcl__gate *if_so,
                                   hcl__gate *if_not) {
    if (!test || if_so == if_not || hcl__gate_is(test, 0))
        return test ? if_not : if_so;
    if (hcl__computes(test, HCL__NOT))
        return hcl__select_gate(g, type, test->operands[0], if_not, if_so);
    return hcl__shared_gate(g, (hcl__gate){.kind = HCL__COMPUTE_GATE,
                                           .op = HCL__SELECT,
                                           .type = type,
                                           .count = 3,
                                           .operands = {test, if_so, if_not}});
}

#endif
