/* hcl/analysis/solver.h - the integer emptiness test behind every proof.
 *
 * Equalities are eliminated exactly, by unimodular changes of variable; inequalities by
 * Fourier-Motzkin, each row tightened by the GCD of its coefficients. Every step keeps all integer
 * solutions. A row that would overflow or pass the budget is dropped, which only adds solutions,
 * so "empty" is always true and "not empty" means "not shown to be". */
#ifndef HCL__ANALYSIS_SOLVER_H
#define HCL__ANALYSIS_SOLVER_H

#include "../base/list.h"

/* Column 0 is the constant, and column 1 the one unknown that is never eliminated. */
enum { HCL__OBJECTIVE = 1, HCL__FIRST_UNKNOWN = 2, HCL__MAX_ROWS = 300 };

/* No number in a row is larger. */
#define HCL__SOLVER_LIMIT ((int64_t)1 << 61)

/* k[0] + k[1] * x1 + k[2] * x2 + ... is 0, or is at least 0. */
typedef struct {
    int64_t *k;
    bool is_equality;
    uint64_t hash; /* linear in the coefficients, so that opposite rows have opposite hashes */
} hcl__constraint;

typedef HCL__LIST(hcl__constraint) hcl__constraints;

/* Both ends are included; INT64_MIN and INT64_MAX stand for no bound. */
typedef struct {
    int64_t lo, hi;
} hcl__interval;

typedef struct {
    hcl__ctx *ctx;
    int width;
    hcl__constraints rows;
    bool empty;
} hcl__inequalities;

/* Adds a * b to the sum, unless that would pass the limit. */
static bool hcl__add_product(int64_t *sum, int64_t a, int64_t b) {
    if (b && llabs(a) > HCL__SOLVER_LIMIT / llabs(b))
        return false;
    *sum += a * b;
    return llabs(*sum) <= HCL__SOLVER_LIMIT;
}

/* Divides by the GCD and sets the hash. Returns false if no unknown is left in the row. */
static bool hcl__tighten_row(hcl__inequalities *s, hcl__constraint *row) {
    int64_t *k = row->k, divisor = 0;
    for (int j = 1; j < s->width && divisor != 1; j++)
        if (k[j])
            divisor = hcl__common_divisor(k[j], divisor);
    if (!divisor) {
        s->empty |= row->is_equality ? k[0] != 0 : k[0] < 0;
        return false;
    }
    s->empty |= row->is_equality && k[0] % divisor;
    for (int j = 0; j < s->width && divisor > 1; j++)
        k[j] = hcl__floor_div(k[j], divisor);
    row->hash = 0;
    for (int j = 1; j < s->width; j++)
        row->hash = row->hash * 1000003 + (uint64_t)k[j];
    return true;
}

static bool hcl__rows_align(const hcl__inequalities *s, const int64_t *a, const int64_t *b,
                            int sign) {
    for (int j = 1; j < s->width; j++)
        if (a[j] != sign * b[j])
            return false;
    return true;
}

/* Of two parallel inequalities the tighter stays; two opposite ones may clash, or be an equality.
 */
static void hcl__add_row(hcl__inequalities *s, hcl__constraint row) {
    if (!hcl__tighten_row(s, &row))
        return;
    hcl__constraint *same = NULL;
    for (int i = 0; i < s->rows.count && !row.is_equality; i++) {
        hcl__constraint *old = &s->rows.at[i];
        if (old->hash == row.hash && !old->is_equality && hcl__rows_align(s, old->k, row.k, 1))
            same = old;
        if (old->hash + row.hash || !hcl__rows_align(s, old->k, row.k, -1))
            continue;
        s->empty |= old->k[0] + row.k[0] < 0;
        old->is_equality |= old->k[0] + row.k[0] == 0;
        if (old->is_equality)
            return;
    }
    if (same)
        same->k[0] = hcl__min64(same->k[0], row.k[0]);
    else if (s->rows.count < HCL__MAX_ROWS)
        HCL__APPEND(s->ctx, s->rows, row);
}

/* Adds the sum of multiples of two rows in which `column` cancels. Either `pivot` is an equality,
 * or their signs in that column differ. */
static void hcl__add_cancelled(hcl__inequalities *s, hcl__constraint row, const int64_t *pivot,
                               int column) {
    int64_t *k = HCL__NEW(s->ctx, int64_t, s->width);
    int64_t own = llabs(pivot[column]), other = pivot[column] > 0 ? -row.k[column] : row.k[column];
    for (int j = 0; j < s->width; j++)
        if ((row.k[j] && !hcl__add_product(&k[j], own, row.k[j])) ||
            (pivot[j] && !hcl__add_product(&k[j], other, pivot[j])))
            return;
    hcl__add_row(s, (hcl__constraint){k, row.is_equality, 0});
}

/* Leaves only the rows without the column in the system, and returns the others. */
static hcl__constraints hcl__take_rows(hcl__inequalities *s, int column) {
    hcl__constraints taken = {0};
    int kept = 0;
    HCL__EACH(i, s->rows) {
        if (s->rows.at[i].k[column])
            HCL__APPEND(s->ctx, taken, s->rows.at[i]);
        else
            s->rows.at[kept++] = s->rows.at[i];
    }
    s->rows.count = kept;
    return taken;
}

/* The unknown with the smallest coefficient that is not 0; or 0 if there is none. */
static int hcl__smallest_column(const hcl__inequalities *s, const int64_t *k) {
    int best = 0;
    for (int j = HCL__FIRST_UNKNOWN; j < s->width; j++)
        if (k[j] && (!best || llabs(k[j]) < llabs(k[best])))
            best = j;
    return best;
}

/* One step of Euclid's algorithm on an equality, as a change of variable in all of the rows. */
static void hcl__reduce_columns(hcl__inequalities *s, hcl__constraints rows,
                                const int64_t *quotients, int column) {
    HCL__EACH(i, rows) {
        int64_t *k = rows.at[i].k;
        bool fits = true;
        for (int j = HCL__FIRST_UNKNOWN; j < s->width && fits; j++)
            fits = hcl__add_product(&k[j], -quotients[j], k[column]);
        if (fits)
            hcl__add_row(s, rows.at[i]);
    }
}

static void hcl__use_equality(hcl__inequalities *s, const int64_t *equality, int column) {
    hcl__constraints rows = hcl__take_rows(s, column);
    int64_t *quotients = HCL__NEW(s->ctx, int64_t, s->width);
    bool divides = true, alone = true;
    for (int j = HCL__FIRST_UNKNOWN; j < s->width; j++) {
        quotients[j] = j == column ? 0 : equality[j] / equality[column];
        divides &= equality[j] % equality[column] == 0;
        alone &= !quotients[j];
    }
    if (!divides || (!alone && llabs(equality[column]) > 1)) {
        hcl__reduce_columns(s, rows, quotients, column);
        return;
    }
    HCL__EACH(i, rows)
        if (rows.at[i].k != equality)
            hcl__add_cancelled(s, rows.at[i], equality, column);
}

/* Works on the equality with the smallest coefficient; returns false if none has an unknown. */
static bool hcl__eliminate_equality(hcl__inequalities *s) {
    const int64_t *best = NULL;
    int best_column = 0;
    HCL__EACH(i, s->rows) {
        const int64_t *k = s->rows.at[i].k;
        int column = s->rows.at[i].is_equality ? hcl__smallest_column(s, k) : 0;
        /* One that holds the objective may lose a modulus, so it comes last. */
        if (column && (!best || (best[HCL__OBJECTIVE] && !k[HCL__OBJECTIVE]) ||
                       (!best[HCL__OBJECTIVE] == !k[HCL__OBJECTIVE] &&
                        llabs(k[column]) < llabs(best[best_column])))) {
            best = k;
            best_column = column;
        }
    }
    if (best)
        hcl__use_equality(s, best, best_column);
    return best != NULL;
}

/* The unknown whose elimination makes the fewest rows, among the exact ones if there are any. */
static int hcl__cheapest_column(const hcl__inequalities *s) {
    int best = 0, least = INT32_MAX;
    for (int j = HCL__FIRST_UNKNOWN; j < s->width; j++) {
        int sides[2] = {0, 0};
        bool steep[2] = {false, false};
        HCL__EACH(i, s->rows) {
            int64_t k = s->rows.at[i].k[j];
            sides[k > 0] += k != 0;
            steep[k > 0] |= k > 1 || k < -1;
        }
        int cost = sides[0] * sides[1] + (steep[0] && steep[1] ? HCL__MAX_ROWS : 0);
        if (sides[0] + sides[1] && cost < least) {
            best = j;
            least = cost;
        }
    }
    return best;
}

static bool hcl__eliminate_inequalities(hcl__inequalities *s) {
    int column = hcl__cheapest_column(s);
    if (!column)
        return false;
    hcl__constraints rows = hcl__take_rows(s, column);
    HCL__EACH(i, rows)
        for (int j = 0; rows.at[i].k[column] > 0 && j < rows.count; j++)
            if (rows.at[j].k[column] < 0 && s->rows.count < HCL__MAX_ROWS)
                hcl__add_cancelled(s, rows.at[i], rows.at[j].k, column);
    return true;
}

/* Holds the objective's value in every integer solution; lo > hi if there is none. */
static hcl__interval hcl__solve(hcl__ctx *ctx, hcl__constraints rows, int width) {
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__inequalities s = {.ctx = ctx, .width = width};
    for (int i = 0; i < rows.count && !s.empty; i++) {
        int64_t *k = hcl__copy(ctx, rows.at[i].k, (size_t)width * sizeof *k);
        hcl__add_row(&s, (hcl__constraint){k, rows.at[i].is_equality, 0});
    }
    for (int steps = 0; steps < 1000 && !s.empty; steps++)
        if (!hcl__eliminate_equality(&s) && !hcl__eliminate_inequalities(&s))
            break;
    hcl__interval found = {INT64_MIN, INT64_MAX};
    HCL__EACH(i, s.rows) {
        hcl__constraint row = s.rows.at[i];
        if (hcl__smallest_column(&s, row.k))
            continue;
        int64_t bound = -row.k[0] * row.k[HCL__OBJECTIVE];
        if (row.is_equality || row.k[HCL__OBJECTIVE] > 0)
            found.lo = hcl__max64(found.lo, bound);
        if (row.is_equality || row.k[HCL__OBJECTIVE] < 0)
            found.hi = hcl__min64(found.hi, bound);
    }
    hcl__release_to(ctx, mark);
    return s.empty ? (hcl__interval){INT64_MAX, INT64_MIN} : found;
}

#endif
