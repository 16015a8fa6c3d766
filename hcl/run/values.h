/* hcl/run/values.h - between the numbers of a data file and the elements of a tensor.
 *
 * Every file format goes through here, so that all narrow and refuse alike. An element is taken as
 * a row of leaves: the fields of its struct, however nested, or else the element itself. */
#ifndef HCL__RUN_VALUES_H
#define HCL__RUN_VALUES_H

#include "../front/design.h"
#include "../ir/layout.h"
#include "../ir/print.h"
#include "fitting.h"

typedef struct {
    const char *path; /* "" or such as ".point.x" */
    hcl_type format;
    int offset;
    hcl__range range;
} hcl__leaf;

typedef HCL__LIST(hcl__leaf) hcl__leaves;

/* An argument's array, and the file that it comes from or goes to. */
typedef struct {
    hcl__ctx *ctx;
    const hcl_design *design;
    hcl__sym tensor;
    hcl__leaves leaves;
    void *array;
    const char *path;
} hcl__data;

/* A number from a file: `real`, or else `scaled` / 2^fraction. */
typedef struct {
    bool is_real;
    double real;
    hcl__int scaled;
    int fraction;
} hcl__datum;

static void hcl__add_leaves(hcl__ctx *ctx, hcl__leaves *leaves, const char *path, hcl_type format,
                            int offset) {
    if (!format.record) {
        hcl__range range = hcl__full_range(ctx, hcl__type_of_format(format));
        HCL__APPEND(ctx, *leaves, (hcl__leaf){path, format, offset, range});
        return;
    }
    for (int i = 0; i < format.record->count; i++) {
        const hcl__field *field = &format.record->fields[i];
        hcl__add_leaves(ctx, leaves, hcl__format(ctx, "%s.%s", path, field->name), field->format,
                        offset + field->offset);
    }
}

static hcl__data hcl__data_of(hcl_design *design, int argument, void *array) {
    hcl__data data = {.ctx = &design->ctx, .design = design, .array = array};
    data.tensor = design->algorithm.arguments.at[argument];
    hcl__add_leaves(data.ctx, &data.leaves, "", data.tensor->format, 0);
    return data;
}

/* The raw bits, extended. Those of a float are unsigned. */
static hcl__int hcl__get_leaf(const hcl__data *data, const hcl__leaf *leaf, int64_t index) {
    hcl__int whole = hcl__get_element(data->ctx, data->tensor->type, data->array, index);
    if (!*leaf->path)
        return whole;
    return hcl__int_wrap(data->ctx, hcl__int_shift(data->ctx, whole, -leaf->offset),
                         leaf->format.bits, leaf->format.kind == HCL__INT);
}

/* A field's bits must have been zero. */
static void hcl__set_leaf(const hcl__data *data, const hcl__leaf *leaf, int64_t index,
                          hcl__int raw) {
    hcl__ctx *ctx = data->ctx;
    if (*leaf->path) {
        raw = hcl__int_shift(ctx, hcl__int_wrap(ctx, raw, leaf->format.bits, false), leaf->offset);
        raw = hcl__int_apply(ctx, raw, '|',
                             hcl__get_element(ctx, data->tensor->type, data->array, index));
    }
    hcl__set_element(data->tensor->type, data->array, index, raw);
}

static hcl__int hcl__raw_of_real(hcl__ctx *ctx, hcl_type format, double real) {
    uint64_t bits = 0;
    hcl__set_real(hcl__type_of_format(format), &bits, 0, real);
    return hcl__int_of_unsigned(ctx, bits);
}

/* The nearest double. */
static double hcl__real_of_raw(hcl_type format, hcl__int raw) {
    if (format.kind != HCL__FLOAT)
        return hcl__int_to_float(raw, format.fraction, 64);
    uint64_t bits = 0;
    hcl__int_to_words(raw, &bits, 1);
    return hcl__get_real(hcl__type_of_format(format), &bits, 0);
}

/* Every digit of scaled / 2^fraction. */
static const char *hcl__exact_decimal(hcl__ctx *ctx, hcl__int scaled, int fraction) {
    if (fraction <= 0)
        return hcl__int_decimal(ctx, hcl__int_shift(ctx, scaled, -fraction));
    hcl__text text = {0};
    hcl__int rest = hcl__int_abs(ctx, scaled);
    hcl__write(ctx, &text, "%s", hcl__int_negative(scaled) ? "-" : "");
    for (bool first = true; first || !hcl__int_is(rest, 0); first = false) {
        hcl__int whole = hcl__int_shift(ctx, rest, -fraction);
        rest = hcl__int_apply(ctx, rest, '-', hcl__int_shift(ctx, whole, fraction));
        rest = hcl__int_apply(ctx, rest, '*', hcl__int_of(10));
        hcl__write(ctx, &text, "%s%s", hcl__int_decimal(ctx, whole),
                   first && !hcl__int_is(rest, 0) ? "." : "");
    }
    return text.chars;
}

/* Text that reads back as the same bits, a NaN's payload aside. */
static const char *hcl__raw_text(hcl__ctx *ctx, hcl_type format, hcl__int raw) {
    if (format.kind == HCL__FLOAT)
        return hcl__real_text(ctx, hcl__real_of_raw(format, raw), format.bits);
    return hcl__exact_decimal(ctx, raw, format.fraction);
}

/* Such as "A[2][3].re". */
static const char *hcl__element_name(const hcl__data *data, const char *path, int64_t index) {
    int64_t at[HCL_MAX_RANK];
    for (int d = data->tensor->rank - 1; d >= 0; d--) {
        at[d] = index % data->tensor->dims[d];
        index /= data->tensor->dims[d];
    }
    return hcl__format(data->ctx, "%s%s%s", data->tensor->name,
                       hcl__bracketed(data->ctx, at, data->tensor->rank), path);
}

static _Noreturn void hcl__refuse_file(const hcl__data *data, const char *cause,
                                       const char *remedy) {
    hcl__fail_with(data->ctx, HCL_FAILED, "%s: %s" HCL__HELP "%s", data->path, cause, remedy);
}

static _Noreturn void hcl__refuse_datum(const hcl__data *data, const hcl__leaf *leaf, int64_t index,
                                        hcl__datum datum, const char *trouble, const char *remedy) {
    hcl__ctx *ctx = data->ctx;
    const char *value = datum.is_real ? hcl__real_text(ctx, datum.real, 64)
                                      : hcl__exact_decimal(ctx, datum.scaled, datum.fraction);
    hcl__refuse_file(data,
                     hcl__format(ctx, "the value %.400s for %s %s %s", value,
                                 hcl__element_name(data, leaf->path, index), trouble,
                                 hcl__format_name(ctx, leaf->format)),
                     remedy);
}

static void hcl__store_float(const hcl__data *data, const hcl__leaf *leaf, int64_t index,
                             hcl__datum datum) {
    double real = datum.is_real
                      ? datum.real
                      : hcl__int_to_float(datum.scaled, datum.fraction, leaf->format.bits);
    double overflow = leaf->format.bits == 32 ? 0x1.ffffffp127 : HUGE_VAL;
    if (fabs(real) >= overflow && !(datum.is_real && isinf(real)))
        hcl__refuse_datum(data, leaf, index, datum, "is outside the range of",
                          "scale the data, or use a wider type");
    hcl__set_leaf(data, leaf, index, hcl__raw_of_real(data->ctx, leaf->format, real));
}

static bool hcl__datum_is_whole(hcl__ctx *ctx, hcl__datum datum) {
    if (datum.is_real)
        return !(floor(datum.real) < datum.real);
    return datum.fraction <= 0 ||
           hcl__int_is(hcl__int_wrap(ctx, datum.scaled, datum.fraction, false), 0);
}

/* Narrows as a store would, but refuses to wrap, or to drop the fraction of an integer unasked. */
static void hcl__store_datum(const hcl__data *data, const hcl__leaf *leaf, int64_t index,
                             hcl__datum datum) {
    hcl__ctx *ctx = data->ctx;
    hcl_type format = leaf->format;
    if (format.kind == HCL__FLOAT) {
        hcl__store_float(data, leaf, index, datum);
        return;
    }
    if (!format.fixed_point && format.rounding == HCL__DOWN && !hcl__datum_is_whole(ctx, datum))
        hcl__refuse_datum(data, leaf, index, datum, "is not a whole number, but its type is",
                          "round the data, or use hcl_round(type) or a fixed-point type");
    hcl__int raw =
        datum.is_real
            ? hcl__int_of_float(ctx, datum.real, format.fraction, format.rounding, format.bits + 2,
                                true)
            : hcl__int_round(ctx, datum.scaled, datum.fraction - format.fraction, format.rounding);
    hcl__int held = hcl__int_min(hcl__int_max(raw, leaf->range.lo), leaf->range.hi);
    if (!format.saturates && (hcl__int_compare(raw, held) || (datum.is_real && isnan(datum.real))))
        hcl__refuse_datum(data, leaf, index, datum, "is outside the range of",
                          hcl__format(ctx,
                                      "it holds %s to %s; scale the data, widen the type, or use "
                                      "hcl_saturate(type)",
                                      hcl__raw_text(ctx, format, leaf->range.lo),
                                      hcl__raw_text(ctx, format, leaf->range.hi)));
    hcl__set_leaf(data, leaf, index, held);
}

/* ---- Shapes ---- */

/* Extents of 1 do not count. */
static bool hcl__has_shape(hcl__sym tensor, const int64_t *dims, int rank) {
    for (int d = 0, e = 0;; d++, e++) {
        while (d < tensor->rank && tensor->dims[d] == 1)
            d++;
        while (e < rank && dims[e] == 1)
            e++;
        if (d == tensor->rank || e == rank)
            return d == tensor->rank && e == rank;
        if (tensor->dims[d] != dims[e])
            return false;
    }
}

static const char *hcl__shape_text(hcl__ctx *ctx, const int64_t *dims, int rank) {
    return rank ? hcl__bracketed(ctx, dims, rank) : "a scalar";
}

/* `remark` ends the help line. */
static _Noreturn void hcl__refuse_shape(const hcl__data *data, const int64_t *dims, int rank,
                                        const char *remark) {
    hcl__ctx *ctx = data->ctx;
    hcl__text help = {0};
    const char *fitting = hcl__fitting_params(ctx, data->design, data->tensor, dims, rank);
    if (fitting)
        hcl__write(ctx, &help, "to fit the file, try%s", fitting);
    else
        hcl__write(ctx, &help, "give data of the design's shape");
    HCL__EACH(i, data->design->params)
        hcl__write(ctx, &help, "%s %s=%d", i ? "" : "; the parameters are now",
                   data->design->params.at[i].name, data->design->params.at[i].value);
    hcl__write(ctx, &help, "%s", remark);
    hcl__refuse_file(data,
                     hcl__format(ctx, "the file's shape is %s, but that of '%s' is %s",
                                 hcl__shape_text(ctx, dims, rank), data->tensor->name,
                                 hcl__shape_text(ctx, data->tensor->dims, data->tensor->rank)),
                     help.chars);
}

#endif
