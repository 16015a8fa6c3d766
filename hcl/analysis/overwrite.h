/* hcl/analysis/overwrite.h - whether anything can see what a tensor held before some code ran.
 *
 * For each read it builds a truth that says "an earlier statement wrote this element", and asks for
 * a proof. To say that of a loop, it guesses from a store's subscripts which trip wrote the
 * element. The truth also says that the guess is a trip that runs and hits the element, so a wrong
 * guess loses a proof and never gives a false one. */
#ifndef HCL__ANALYSIS_OVERWRITE_H
#define HCL__ANALYSIS_OVERWRITE_H

#include "../ir/program.h"
#include "affine.h"
#include "prove.h"

typedef struct {
    hcl__ctx *ctx;
    const hcl__program *program;
    hcl__sym tensor;
    hcl__nodes earlier;            /* statements that write it, and have ended by this point */
    hcl__ir element[HCL_MAX_RANK]; /* the one in question */
    hcl__substitution trip;        /* the guessed counters, and the lets that follow from them */
    int budget;                    /* of guesses for that element */
} hcl__overwrite;

static bool hcl__clear_is_needed(hcl__ctx *ctx, const hcl__program *program,
                                 const hcl__facts *facts, hcl__sym tensor, hcl__nodes after,
                                 bool escapes);

/* Whether a call's slice may be read before it is written; or, if it `escapes`, left unwritten. */
static bool hcl__callee_sees_old(const hcl__overwrite *o, hcl__ir call, int index, bool escapes) {
    const hcl__function *callee = hcl__function_of(o->program, call->symbol);
    return hcl__clear_is_needed(o->ctx, o->program, NULL, callee->params.at[index],
                                hcl__statements(o->ctx, callee->body), escapes);
}

/* NULL if the value depends on memory. */
static hcl__ir hcl__in_guessed_trip(hcl__overwrite *o, hcl__ir expr) {
    if (!hcl__is_pure(expr) || expr->size > 200)
        return NULL;
    expr = hcl__substitute_all(o->ctx, expr, &o->trip);
    return hcl__is_pure(expr) && expr->size <= 1000 ? expr : NULL;
}

static hcl__ir hcl__either_truth(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    return hcl__is_const(b, 1) ? b : hcl__binary(ctx, HCL__ORELSE, a, b);
}

static hcl__ir hcl__both_truths(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    return hcl__is_const(b, 0) ? b : hcl__both(ctx, a, b);
}

static hcl__ir hcl__hits_element(hcl__overwrite *o, hcl__ir access) {
    hcl__ctx *ctx = o->ctx;
    hcl__ir hits = hcl__const(ctx, 1);
    for (int d = 0; d < hcl__subscript_count(access); d++) {
        hcl__ir index = hcl__in_guessed_trip(o, access->kids[d]);
        if (!index)
            return hcl__const(ctx, 0);
        if (!hcl__same_expr(index, o->element[d]))
            hits = hcl__both(ctx, hits, hcl__binary(ctx, HCL__EQ, index, o->element[d]));
    }
    return hits;
}

static bool hcl__declared_at(hcl__ir node, const void *facts) {
    return node->op == HCL__VAR && hcl__declaration_of(facts, node->symbol);
}

/* Reads `wanted` as a number whose digits are the counters of `facts` in the form, and gives the
 * digit of `counter`. NULL if it has none. */
static hcl__ir hcl__guess_digit(hcl__overwrite *o, hcl__affine form, const hcl__facts *facts,
                                hcl__sym counter, hcl__ir wanted) {
    hcl__ctx *ctx = o->ctx;
    int64_t scale = hcl__scale_of(form, counter), next = 0, finest = llabs(scale);
    hcl__ir offset = wanted;
    for (int i = 0; scale && i < form.terms.count; i++) {
        hcl__term term = form.terms.at[i];
        bool is_digit = hcl__find(term.atom, hcl__declared_at, facts) != NULL;
        hcl__int least = term.scale > 0 ? term.atom->range.lo : term.atom->range.hi;
        hcl__ir known = is_digit ? hcl__big_const(ctx, least) : hcl__in_guessed_trip(o, term.atom);
        if (!known)
            return NULL;
        offset =
            hcl__binary(ctx, HCL__SUB, offset, hcl__binary_const(ctx, HCL__MUL, known, term.scale));
        if (is_digit && llabs(term.scale) > llabs(scale) && (!next || llabs(term.scale) < next))
            next = llabs(term.scale);
        if (is_digit && term.scale)
            finest = hcl__min64(finest, llabs(term.scale));
    }
    if (!scale)
        return NULL;
    /* What lies below the finest digit changes none, so interleaved stores share their guesses. */
    int64_t constant = hcl__floor_div(form.constant, finest) * finest;
    offset = hcl__tidy(ctx, hcl__plus(ctx, offset, -constant));
    offset = next ? hcl__binary_const(ctx, HCL__MOD, offset, next) : offset;
    hcl__ir digit = hcl__binary_const(ctx, HCL__DIV, offset, llabs(scale));
    hcl__ir start = hcl__big_const(ctx, scale > 0 ? counter->range.lo : counter->range.hi);
    return hcl__tidy(ctx, hcl__binary(ctx, scale > 0 ? HCL__ADD : HCL__SUB, start, digit));
}

static void hcl__add_guess(hcl__ctx *ctx, hcl__nodes *guesses, hcl__ir guess) {
    HCL__EACH(i, *guesses)
        if (hcl__same_expr(guesses->at[i], guess))
            return;
    if (guesses->count < 16)
        HCL__APPEND(ctx, *guesses, guess);
}

/* A store that does not move with the loop is tried on the first trip, and if guarded the last. */
static hcl__nodes hcl__guess_trips(hcl__overwrite *o, hcl__ir loop, hcl__ir lo, hcl__ir hi) {
    hcl__ctx *ctx = o->ctx;
    hcl__accesses accesses = hcl__accesses_in(ctx, loop, NULL, o->tensor);
    hcl__nodes guesses = {0};
    HCL__EACH(i, accesses) {
        hcl__access write = accesses.at[i];
        if (!(hcl__own_access(write.node) & HCL__WRITES))
            continue;
        hcl__ir guess = NULL;
        for (int d = 0; !guess && d < hcl__subscript_count(write.node); d++) {
            hcl__affine form =
                hcl__affine_of(ctx, hcl__resolve(ctx, write.facts, write.node->kids[d]));
            guess = hcl__guess_digit(o, form, write.facts, loop->symbol, o->element[d]);
        }
        hcl__add_guess(ctx, &guesses, guess ? guess : lo);
        for (const hcl__facts *fact = write.facts; !guess && fact; fact = fact->outer)
            if (hcl__is_guard(fact) && hcl__mentions(fact->node, loop->symbol))
                hcl__add_guess(ctx, &guesses, hcl__plus(ctx, hi, -1));
    }
    return guesses;
}

static hcl__ir hcl__has_written(hcl__overwrite *o, hcl__ir node);

static hcl__ir hcl__loop_has_written(hcl__overwrite *o, hcl__ir loop) {
    hcl__ctx *ctx = o->ctx;
    hcl__ir lo = hcl__in_guessed_trip(o, loop->kids[HCL__LO]);
    hcl__ir hi = hcl__in_guessed_trip(o, loop->kids[HCL__HI]), written = hcl__const(ctx, 0);
    if (!lo || !hi || hcl__last(loop)->traits & HCL__BREAKS)
        return written;
    hcl__nodes guesses = hcl__guess_trips(o, loop, lo, hi);
    for (int i = 0; i < guesses.count && o->budget-- > 0; i++) {
        hcl__ir trip = guesses.at[i], started = hcl__binary(ctx, HCL__LE, lo, trip);
        hcl__ir runs = hcl__both(ctx, started, hcl__binary(ctx, HCL__LT, trip, hi));
        hcl__put(ctx, &o->trip.values, loop->symbol, trip);
        hcl__ir in_trip = hcl__has_written(o, hcl__last(loop));
        written = hcl__either_truth(ctx, written, hcl__both_truths(ctx, runs, in_trip));
    }
    return written;
}

static hcl__ir hcl__branch_has_written(hcl__overwrite *o, hcl__ir branch) {
    hcl__ctx *ctx = o->ctx;
    hcl__ir test = hcl__in_guessed_trip(o, branch->kids[HCL__TEST]);
    hcl__ir if_so = hcl__has_written(o, branch->kids[HCL__THEN]);
    hcl__ir if_not = hcl__has_written(o, branch->kids[HCL__ELSE]);
    if (!test || hcl__same_expr(if_so, if_not))
        return hcl__both_truths(ctx, if_so, if_not);
    if_not = hcl__both_truths(ctx, hcl__unary(ctx, HCL__NOT, test), if_not);
    return hcl__either_truth(ctx, hcl__both_truths(ctx, test, if_so), if_not);
}

/* A truth that holds only if the statement, run to its end, has written the element. */
static hcl__ir hcl__has_written(hcl__overwrite *o, hcl__ir node) {
    hcl__ctx *ctx = o->ctx;
    hcl__ir written = hcl__const(ctx, 0);
    if (node->op == HCL__LET) {
        /* Two trips may read different values, so such a let stands for something impure. */
        hcl__ir value = hcl__in_guessed_trip(o, node->kids[0]);
        hcl__ir unknown = hcl__node_of(ctx, HCL__POP, node->symbol, 0, NULL);
        hcl__put(ctx, &o->trip.values, node->symbol, value ? value : unknown);
    }
    if (!(node->traits & HCL__WRITES) || node->op == HCL__WHILE)
        return written;
    if (node->op == HCL__STORE)
        return node->symbol == o->tensor && o->budget-- > 0 ? hcl__hits_element(o, node) : written;
    if (node->op == HCL__FOR)
        return hcl__loop_has_written(o, node);
    if (node->op == HCL__IF)
        return hcl__branch_has_written(o, node);
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (hcl__is_statement(kid))
            written = hcl__either_truth(ctx, written, hcl__has_written(o, kid));
        else if (kid->op == HCL__REF && kid->symbol == o->tensor && o->budget-- > 0 &&
                 !hcl__callee_sees_old(o, node, i, true))
            written = hcl__either_truth(ctx, written, hcl__hits_element(o, kid));
    }
    return written;
}

/* Whether each element that the access (NULL: one to the whole tensor) may touch is written. */
static bool hcl__is_written_by_now(hcl__overwrite *o, const hcl__facts *facts, hcl__ir access) {
    hcl__ctx *ctx = o->ctx;
    hcl__mark mark = hcl__mark_arena(ctx);
    for (int d = 0; d < o->tensor->rank; d++) {
        hcl__ir index = access && d < access->count ? access->kids[d] : NULL;
        if (index && hcl__is_pure(index)) {
            hcl__ir in_range = hcl__between(ctx, index, 0, o->tensor->dims[d]);
            facts = hcl__knowing(ctx, facts, in_range, true);
        } else {
            index = hcl__var(ctx, hcl__new_index(ctx, "element", o->tensor->dims[d]));
        }
        o->element[d] = index;
    }
    o->budget = 500;
    hcl__ir written = hcl__const(ctx, 0);
    bool proved = false;
    for (int i = 0; !proved && i < o->earlier.count && o->budget > 0; i++) {
        o->trip = (hcl__substitution){0};
        hcl__ir by_one = hcl__has_written(o, o->earlier.at[i]);
        proved = !hcl__is_const(by_one, 0) && hcl__proves(ctx, facts, by_one);
        written = hcl__either_truth(ctx, written, by_one);
    }
    proved = proved || (o->earlier.count > 1 && hcl__proves(ctx, facts, written));
    hcl__release_to(ctx, mark);
    return proved;
}

static void hcl__note_ended(hcl__overwrite *o, hcl__ir statement) {
    if (hcl__access_to(statement, o->tensor) & HCL__WRITES)
        HCL__APPEND(o->ctx, o->earlier, statement);
}

static bool hcl__reads_unwritten(hcl__overwrite *o, hcl__ir node, const hcl__facts *facts) {
    hcl__ctx *ctx = o->ctx;
    if (!(node->traits & HCL__READS))
        return false;
    int outer = o->earlier.count;
    bool found = node->op == HCL__LOAD && node->symbol == o->tensor &&
                 !hcl__is_written_by_now(o, facts, node);
    const hcl__facts *inner = facts;
    for (int i = 0; !found && i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        inner = hcl__facts_at_kid(ctx, node, i, inner);
        /* The trips before this one are a loop that has ended. */
        if (node->op == HCL__FOR && i == node->count - 1)
            hcl__note_ended(o, hcl__with_kid(ctx, node, HCL__HI, hcl__var(ctx, node->symbol)));
        found = hcl__reads_unwritten(o, kid, inner) ||
                (kid->op == HCL__REF && kid->symbol == o->tensor &&
                 hcl__callee_sees_old(o, node, i, false) && !hcl__is_written_by_now(o, facts, kid));
        if (node->op == HCL__SEQ)
            hcl__note_ended(o, kid);
    }
    o->earlier.count = outer;
    return found;
}

/* Whether the statements `after` a CLEAR may read an element before they write it; or, if the
 * tensor `escapes` to code beyond them, may leave one unwritten. The facts are those at the CLEAR.
 * Statements that do not mention the tensor, and do not jump, may be left out. */
static bool hcl__clear_is_needed(hcl__ctx *ctx, const hcl__program *program,
                                 const hcl__facts *facts, hcl__sym tensor, hcl__nodes after,
                                 bool escapes) {
    hcl__overwrite o = {.ctx = ctx, .program = program, .tensor = tensor};
    HCL__EACH(i, after) {
        hcl__ir statement = after.at[i];
        if ((escapes && statement->traits & HCL__JUMPS) ||
            hcl__reads_unwritten(&o, statement, facts))
            return true;
        int writers = o.earlier.count;
        hcl__note_ended(&o, statement);
        if (o.earlier.count > writers && writers < 64 && hcl__is_written_by_now(&o, facts, NULL))
            return false;
        if (statement->op == HCL__LET)
            facts = hcl__knowing(ctx, facts, statement, true);
    }
    return escapes && (o.earlier.count <= 64 || !hcl__is_written_by_now(&o, facts, NULL));
}

#endif
