/* hcl/front/tables.h - constant tables, from numbers in the program's memory. */
#ifndef HCL__FRONT_TABLES_H
#define HCL__FRONT_TABLES_H

#include "declare.h"

#include <float.h>

/* A listed value arrives as a long double, which holds any C integer where it has 64 bits. */
static hcl__value hcl__long_constant(hcl__ctx *ctx, long double number) {
    long double magnitude = number < 0 ? -number : number;
    if (!(magnitude >= 0x1p53L && magnitude < 0x1p64L))
        return hcl__real_constant(ctx, (double)number);
    if (LDBL_MANT_DIG < 64)
        hcl__fail(ctx, ctx->site,
                  "this compiler may have rounded the value %.0Lf" HCL__HELP
                  "put the values in a C array of their own type, and use HCL_CONST_FROM",
                  number);
    hcl__int integer = hcl__int_of_unsigned(ctx, (uint64_t)magnitude);
    return hcl__integer_constant(ctx, number < 0 ? hcl__int_negate(ctx, integer) : integer);
}

static hcl__value hcl__c_constant(hcl__ctx *ctx, hcl__c_array numbers, int64_t index) {
    if (numbers.kind == HCL__C_REAL && numbers.each > sizeof(double))
        return hcl__long_constant(ctx, ((const long double *)numbers.first)[index]);
    hcl__type type = hcl__scalar_type(numbers.kind == HCL__C_SIGNED ? HCL__INT : HCL__UINT,
                                      8 * (int)numbers.each);
    if (numbers.kind != HCL__C_REAL)
        return hcl__integer_constant(ctx, hcl__get_element(ctx, type, numbers.first, index));
    double real = hcl__get_real(type, numbers.first, index);
    return numbers.whole ? hcl__real_constant(ctx, real) : hcl__long_constant(ctx, real);
}

static void hcl__check_numbers(hcl__ctx *ctx, hcl__sym table, hcl__c_array numbers) {
    if (numbers.kind == HCL__NO_NUMBER || !numbers.first ||
        (numbers.whole && numbers.whole != numbers.first))
        hcl__fail(ctx, ctx->site,
                  "the values of '%s' are not an array of numbers" HCL__HELP
                  "give an array of up to four dimensions, or a pointer to the first number",
                  table->name);
    size_t given = numbers.bytes / numbers.each;
    if (given && given != (size_t)hcl__element_count(table))
        hcl__fail(ctx, ctx->site,
                  "'%s' of the shape %s needs %" PRId64 " values, but is given %zu" HCL__HELP
                  "give one for each element, in row-major order",
                  table->name, hcl__bracketed(ctx, table->dims, table->rank),
                  hcl__element_count(table), given);
}

hcl_tensor hcl__new_table(hcl__site site, const char *name, hcl_type type, int rank,
                          const int64_t *dims, hcl__c_array numbers) {
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__symbol *table =
        hcl__declare_tensor(design, design->builder->block->owner, name, type, rank, dims);
    hcl__declaration_for(design, table)->block = design->builder->top;
    hcl__check_numbers(ctx, table, numbers);
    void *elements = hcl__alloc(ctx, hcl__tensor_bytes(table), 1);
    for (int64_t i = 0; i < hcl__element_count(table); i++) {
        hcl__mark mark = hcl__mark_arena(ctx);
        hcl__set_table_element(ctx, table->name, table->format, elements, i,
                               hcl__c_constant(ctx, numbers, i));
        hcl__release_to(ctx, mark);
    }
    table->table = elements;
    HCL__APPEND(ctx, design->algorithm.tables, hcl__allocate(ctx, table));
    return (hcl_tensor){hcl__handle_to(design, table)};
}

#endif
