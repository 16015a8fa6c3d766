/* hcl/hw/model/foreseen.h - integers that follow from loop counters alone, and how they move.
 *
 * Wherever one is expected, NULL stands for a value that depends on data, or needs over 62 bits. */
#ifndef HCL__HW_MODEL_FORESEEN_H
#define HCL__HW_MODEL_FORESEEN_H

#include "../../ir/layout.h"
#include "../../ir/node.h"

enum {
    HCL__MOST_NESTED_LOOPS = 62,
    HCL__LARGEST_FORESEEN = 1 << 16, /* in operations */
    HCL__LARGEST_FORESEEN_TABLE = 4096,
    HCL__MOST_TRIED = 1 << 16
};

typedef struct {
    int64_t lo, hi; /* both included */
} hcl__ends;

typedef struct hcl__foreseen hcl__foreseen;

/* A VAR counts the turns of a loop from 0, in `value`. A LOAD picks from `table`. */
struct hcl__foreseen {
    hcl__op op;
    hcl__type type; /* of a CAST */
    int count, size;
    const hcl__foreseen *kids[3];
    int64_t value;
    const int64_t *table;
    hcl__ends range;
    int64_t unit, period; /* guesses, or 0: the turns that it takes to move by 1, and to repeat */
    uint64_t levels; /* a bit for each counter in it: that of how many loops are around its own */
};

/* The counters outside `level` stay as they are, that one covers `turns`, and inner ones are free.
 */
typedef struct {
    int level;
    hcl__ends turns;
    int64_t step;
} hcl__turn_sweep;

static int64_t hcl__foreseen_op(const hcl__foreseen *f, int64_t a, int64_t b) {
    uint64_t sign = f->type.kind == HCL__INT && f->op == HCL__CAST ? 1ULL << (f->type.bits - 1) : 0;
    switch (f->op) {
    case HCL__ADD: return a + b;
    case HCL__SUB: return a - b;
    case HCL__MUL: return a * b;
    case HCL__DIV: return b ? a / b : 0;
    case HCL__MOD: return b ? a % b : 0;
    case HCL__MIN: return b < a ? b : a;
    case HCL__MAX: return a < b ? b : a;
    case HCL__NEG: return -a;
    case HCL__ABS: return a < 0 ? -a : a;
    case HCL__SHL: return (int64_t)((uint64_t)a << (b & 63));
    case HCL__SHR: return a >> (b < 0 || b > 63 ? 63 : b);
    case HCL__ANDALSO:
    case HCL__AND: return a & b;
    case HCL__ORELSE:
    case HCL__OR: return a | b;
    case HCL__XOR: return a ^ b;
    case HCL__POPCOUNT: return hcl__int_popcount(hcl__int_of(a & INT64_MAX));
    case HCL__EQ: return a == b;
    case HCL__NE: return a != b;
    case HCL__LT: return a < b;
    case HCL__LE: return a <= b;
    case HCL__NOT: return !a;
    case HCL__LOAD: return a >= 0 && a < f->value ? f->table[a] : f->table[0];
    default: return (int64_t)((((uint64_t)a + sign) & ((1ULL << f->type.bits) - 1)) - sign);
    }
}

static int64_t hcl__value_now(const hcl__foreseen *f) {
    if (!f->count)
        return f->value;
    int64_t a = f->kids[0]->count ? hcl__value_now(f->kids[0]) : f->kids[0]->value;
    if (f->op == HCL__SELECT)
        return hcl__value_now(f->kids[a ? HCL__THEN : HCL__ELSE]);
    return hcl__foreseen_op(f, a, f->count > 1 ? hcl__value_now(f->kids[1]) : 0);
}

/* Whether a CAST, a MOD or a mask takes the same amount off all of `a`. */
static bool hcl__wraps_alike(const hcl__foreseen *f, hcl__ends a, hcl__ends b) {
    bool wraps = f->op == HCL__CAST || (f->op == HCL__MOD && a.lo >= 0) ||
                 (f->op == HCL__AND && !(b.lo & (b.lo + 1)));
    return wraps && b.lo == b.hi &&
           hcl__foreseen_op(f, a.hi, b.lo) - hcl__foreseen_op(f, a.lo, b.lo) == a.hi - a.lo;
}

static bool hcl__is_monotone(const hcl__foreseen *f, hcl__ends a, hcl__ends b) {
    switch (f->op) {
    case HCL__DIV: return b.lo > 0 || b.hi < 0;
    case HCL__ABS: return a.lo >= 0 || a.hi <= 0;
    case HCL__EQ:
    case HCL__NE: return a.hi < b.lo || b.hi < a.lo;
    case HCL__AND:
    case HCL__OR: return (uint64_t)(a.lo | a.hi | b.lo | b.hi) <= 1 || hcl__wraps_alike(f, a, b);
    case HCL__MOD:
    case HCL__CAST: return hcl__wraps_alike(f, a, b);
    case HCL__XOR:
    case HCL__POPCOUNT:
    case HCL__LOAD: return false;
    default: return true;
    }
}

/* The values of an operation on those operands; f->range if nothing better is plain. */
static hcl__ends hcl__op_ends(const hcl__foreseen *f, const hcl__ends *kids) {
    hcl__ends a = kids[0], b = kids[1];
    if (f->op == HCL__SELECT)
        return a.lo == a.hi
                   ? kids[a.lo ? HCL__THEN : HCL__ELSE]
                   : (hcl__ends){hcl__min64(b.lo, kids[2].lo), hcl__max64(b.hi, kids[2].hi)};
    if ((a.lo != a.hi || b.lo != b.hi) && !hcl__is_monotone(f, a, b))
        return f->range;
    hcl__ends result = {INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t value = hcl__foreseen_op(f, corner & 1 ? a.hi : a.lo, corner & 2 ? b.hi : b.lo);
        result.lo = value < result.lo ? value : result.lo;
        result.hi = value > result.hi ? value : result.hi;
    }
    return result;
}

/* ---- Making them ---- */

static hcl__foreseen *hcl__foreseen_number(hcl__ctx *ctx, int64_t value) {
    hcl__foreseen number = {.op = HCL__CONST, .value = value, .range = {value, value}};
    return value > INT64_MAX / 4 || value < INT64_MIN / 4 ? NULL
                                                          : hcl__copy(ctx, &number, sizeof number);
}

/* No result is further from 0 than this. */
static double hcl__foreseen_reach(hcl__op op, const hcl__ends *kids) {
    double a = (double)hcl__max64(-kids[0].lo, kids[0].hi);
    double b = (double)hcl__max64(-kids[1].lo, kids[1].hi);
    switch (op) {
    case HCL__ADD:
    case HCL__SUB: return a + b;
    case HCL__MUL: return a * b;
    case HCL__SHL: return kids[1].lo < 0 ? INFINITY : ldexp(a + 1, (int)fmin(b, 64));
    case HCL__MOD: return fmin(a, b);
    case HCL__AND: return kids[0].lo < 0 || kids[1].lo < 0 ? 2 * fmax(a, b) : fmin(a, b);
    case HCL__OR:
    case HCL__XOR: return 2 * fmax(a, b);
    default: return hcl__ops[op].accepts == HCL__ON_COMPARES ? 1 : a;
    }
}

/* The least common multiple, where 0 stands for none; `a` if that is too large. */
static int64_t hcl__common_period(int64_t a, int64_t b) {
    int64_t divisor = hcl__common_divisor(a, b);
    return !a || !b ? a + b : (double)a * (double)b > 0x1p61 ? a : a / divisor * b;
}

static void hcl__guess_period(hcl__foreseen *f, hcl__ends b) {
    bool divides = f->op == HCL__DIV || f->op == HCL__SHR;
    int64_t by = f->op == HCL__SHR    ? (int64_t)1 << (b.lo & 31)
                 : f->op == HCL__CAST ? (int64_t)1 << f->type.bits
                                      : b.lo + (f->op == HCL__AND);
    if (b.lo != b.hi || by < 1 || (double)by * (double)f->unit > 0x1p40)
        return;
    if (divides)
        f->unit *= by;
    else if (f->op == HCL__MOD || f->op == HCL__AND || f->op == HCL__CAST)
        f->period = hcl__common_period(f->period, f->unit * by);
}

/* `f` has its operation, its operands, and for a CAST or a LOAD its range. */
static const hcl__foreseen *hcl__foresee(hcl__ctx *ctx, hcl__foreseen f) {
    hcl__ends kids[3] = {{0, 0}};
    for (int i = 0; i < f.count; i++) {
        if (!f.kids[i])
            return NULL;
        kids[i] = f.kids[i]->range;
        f.levels |= f.kids[i]->levels;
        f.size += f.kids[i]->size + 1;
        f.unit = hcl__common_period(f.unit, f.kids[i]->unit);
        f.period = hcl__common_period(f.period, f.kids[i]->period);
    }
    hcl__guess_period(&f, kids[1]);
    double reach = hcl__foreseen_reach(f.op, kids);
    if (reach > 0x1p61 || f.size > HCL__LARGEST_FORESEEN)
        return NULL;
    int64_t most = (int64_t)(reach * (1 + 0x1p-50));
    if (f.op != HCL__CAST && f.op != HCL__LOAD)
        f.range = (hcl__ends){kids[0].lo < 0 || kids[1].lo < 0 ? -most : 0, most};
    f.range = hcl__op_ends(&f, kids);
    return f.range.lo == f.range.hi ? hcl__foreseen_number(ctx, f.range.lo)
                                    : hcl__copy(ctx, &f, sizeof f);
}

static const hcl__foreseen *hcl__foresee_pair(hcl__ctx *ctx, hcl__op op, const hcl__foreseen *a,
                                              const hcl__foreseen *b) {
    return hcl__foresee(ctx, (hcl__foreseen){.op = op, .count = 2, .kids = {a, b}});
}

static hcl__ends hcl__saturated_range(hcl__range range) {
    return (hcl__ends){hcl__int_saturated(range.lo), hcl__int_saturated(range.hi)};
}

static const hcl__foreseen *hcl__foresee_wrapped(hcl__ctx *ctx, const hcl__foreseen *a,
                                                 hcl__type type) {
    if (!a || !hcl__is_integer(type))
        return NULL;
    hcl__ends full = hcl__saturated_range(hcl__full_range(ctx, type));
    if (a->range.lo >= full.lo && a->range.hi <= full.hi)
        return a;
    hcl__foreseen cast = {.op = HCL__CAST, .type = type, .count = 1, .kids = {a}, .range = full};
    return type.bits > 61 ? NULL : hcl__foresee(ctx, cast);
}

/* Any operation of the IR with that type of result. */
static const hcl__foreseen *hcl__foresee_op(hcl__ctx *ctx, hcl__op op, hcl__type type, int count,
                                            const hcl__foreseen *const *kids) {
    hcl__foreseen f = {.op = op, .count = count};
    if (op == HCL__CAST)
        return hcl__foresee_wrapped(ctx, kids[0], type);
    if (!hcl__is_integer(type) || type.lanes > 1 ||
        (op != HCL__SELECT && (op < HCL__ADD || op > HCL__NOT)))
        return NULL;
    for (int i = 0; i < count; i++)
        f.kids[i] = kids[i];
    return hcl__foresee(ctx, f);
}

/* An element of a constant tensor, by its place in row-major order. */
static const hcl__foreseen *hcl__foresee_element(hcl__ctx *ctx, const int64_t *table, int64_t count,
                                                 const hcl__foreseen *place) {
    hcl__foreseen load = {.op = HCL__LOAD, .count = 1, .kids = {place}, .table = table};
    load.value = count;
    load.range = (hcl__ends){table[0], table[0]};
    for (int64_t i = 0; i < count; i++)
        load.range =
            (hcl__ends){hcl__min64(load.range.lo, table[i]), hcl__max64(load.range.hi, table[i])};
    return hcl__foresee(ctx, load);
}

/* ---- Over many turns ---- */

static hcl__ends hcl__swept(const hcl__foreseen *f, const hcl__turn_sweep *sweep) {
    if (!(f->levels >> sweep->level)) {
        int64_t value = hcl__value_now(f);
        return (hcl__ends){value, value};
    }
    if (f->op == HCL__VAR)
        return f->levels >> sweep->level == 1 ? sweep->turns : f->range;
    hcl__ends kids[3] = {{0, 0}};
    for (int i = 0; i < f->count; i++)
        kids[i] = hcl__swept(f->kids[i], sweep);
    return hcl__op_ends(f, kids);
}

/* A quotient by way of a reciprocal moves evenly too, but only trying shows it. */
static bool hcl__drifts_when_tried(const hcl__foreseen *f, const hcl__turn_sweep *sweep,
                                   int64_t *by) {
    if (f->kids[0]->op == HCL__VAR || f->levels >> sweep->level != 1 ||
        sweep->turns.hi - sweep->turns.lo > HCL__MOST_TRIED)
        return false;
    hcl__turn_sweep one = *sweep;
    for (int64_t turn = sweep->turns.lo; turn + sweep->step <= sweep->turns.hi; turn++) {
        one.turns = (hcl__ends){turn, turn};
        int64_t before = hcl__swept(f, &one).lo;
        one.turns = (hcl__ends){turn + sweep->step, turn + sweep->step};
        int64_t moved = hcl__swept(f, &one).lo - before;
        if (turn > sweep->turns.lo && moved != *by)
            return false;
        *by = moved;
    }
    return true;
}

/* `a` moves by `moved`, and any other operand is one number. */
static bool hcl__scales_drift(const hcl__foreseen *f, const hcl__turn_sweep *sweep, hcl__ends a,
                              hcl__ends b, int64_t moved, int64_t *by) {
    *by = hcl__wraps_alike(f, a, b) ? moved : 0;
    switch (f->op) {
    case HCL__NEG:
    case HCL__MUL:
    case HCL__SHL: *by = hcl__foreseen_op(f, moved, b.lo); return true;
    case HCL__CAST: return *by || !hcl__foreseen_op(f, moved, 0);
    case HCL__MOD: return *by || (a.lo >= 0 && !hcl__foreseen_op(f, moved, b.lo));
    case HCL__AND: return *by || (b.lo >= 0 && (moved & -moved) > b.lo);
    case HCL__DIV:
    case HCL__SHR:
        *by = hcl__foreseen_op(f, moved, b.lo);
        if (f->op == HCL__DIV ? a.lo >= 0 && *by * b.lo == moved
                              : (int64_t)((uint64_t)*by << (b.lo & 63)) == moved)
            return true;
        return f->op == HCL__SHR && hcl__drifts_when_tried(f, sweep, by);
    default: return false;
    }
}

/* The one operand that a MIN, a MAX or a SELECT gives throughout, or -1. */
static int hcl__steady_choice(hcl__op op, const hcl__ends *kids) {
    if (op == HCL__SELECT && kids[0].lo == kids[0].hi)
        return kids[0].lo ? HCL__THEN : HCL__ELSE;
    if ((op == HCL__MIN || op == HCL__MAX) &&
        (kids[0].hi <= kids[1].lo || kids[1].hi <= kids[0].lo))
        return (kids[0].hi <= kids[1].lo) == (op == HCL__MAX);
    return -1;
}

/* Whether the value is always greater by the same amount `step` turns later, and if so by which. */
static bool hcl__drifts(const hcl__foreseen *f, const hcl__turn_sweep *sweep, int64_t *by) {
    *by = f->op == HCL__VAR && f->levels >> sweep->level == 1 ? sweep->step : 0;
    if (!f->count || !(f->levels >> sweep->level & 1))
        return true;
    hcl__ends kids[3] = {{0, 0}};
    for (int i = 0; i < f->count; i++)
        kids[i] = hcl__swept(f->kids[i], sweep);
    hcl__ends values = hcl__op_ends(f, kids);
    int chosen = hcl__steady_choice(f->op, kids);
    if (values.lo == values.hi || chosen >= 0)
        return values.lo == values.hi || hcl__drifts(f->kids[chosen], sweep, by);
    int64_t moved[3] = {0};
    for (int i = 0; i < f->count; i++)
        if (!hcl__drifts(f->kids[i], sweep, &moved[i]))
            return false;
    if (f->op == HCL__ADD || f->op == HCL__SUB || !(moved[0] | moved[1] | moved[2])) {
        *by = f->op == HCL__SUB ? moved[0] - moved[1] : moved[0] + moved[1];
        return true;
    }
    if (f->op == HCL__SELECT || f->op == HCL__MIN || f->op == HCL__MAX) {
        *by = moved[1];
        return f->op == HCL__SELECT ? !moved[0] && moved[1] == moved[2] : moved[0] == moved[1];
    }
    if (hcl__ops[f->op].accepts == HCL__ON_COMPARES)
        return moved[0] == moved[1];
    int mover = (f->op == HCL__MUL || f->op == HCL__AND) && kids[0].lo == kids[0].hi;
    return kids[!mover].lo == kids[!mover].hi &&
           hcl__scales_drift(f, sweep, kids[mover], kids[!mover], moved[mover], by);
}

/* Whether the value is always the same `step` turns later. Data is taken to be. */
static bool hcl__recurs(const hcl__foreseen *f, const hcl__turn_sweep *sweep) {
    int64_t by = 0;
    return !f || (hcl__drifts(f, sweep, &by) && !by);
}

#endif
