/* hcl/ir/layout.h - how elements lie in the user's arrays and in constant tables.
 *
 * A value is its raw bits, extended into the smallest of 8, 16, 32 or 64 bits, or into
 * little-endian 64-bit words. The machine is taken to be little-endian. */
#ifndef HCL__IR_LAYOUT_H
#define HCL__IR_LAYOUT_H

#include "symbol.h"

static size_t hcl__element_bytes(hcl__type type) {
    if (type.bits > 32)
        return (size_t)(type.bits + 63) / 64 * 8;
    return type.bits > 16 ? 4 : (size_t)(type.bits + 7) / 8;
}

static size_t hcl__tensor_bytes(hcl__sym tensor) {
    return (size_t)hcl__element_count(tensor) * hcl__element_bytes(tensor->type);
}

/* Ignores what the padding holds. Of a float it gives the bits. */
static hcl__int hcl__get_element(hcl__ctx *ctx, hcl__type type, const void *array, int64_t index) {
    size_t bytes = hcl__element_bytes(type);
    uint64_t words[HCL__MAX_WORDS];
    int n = type.bits / 64 + 1;
    words[n - 1] = 0;
    memcpy(words, (const char *)array + (size_t)index * bytes, bytes);
    hcl__words_wrap(words, n, type.bits, type.kind == HCL__INT);
    return hcl__int_of_words(ctx, words, n);
}

/* The value must fit the type. */
static void hcl__set_element(hcl__type type, void *array, int64_t index, hcl__int value) {
    size_t bytes = hcl__element_bytes(type);
    uint64_t words[HCL__MAX_WORDS];
    hcl__int_to_words(value, words, type.bits / 64 + 1);
    memcpy((char *)array + (size_t)index * bytes, words, bytes);
}

static double hcl__get_real(hcl__type type, const void *array, int64_t index) {
    const char *element = (const char *)array + index * (type.bits / 8);
    if (type.bits == 32) {
        float single;
        memcpy(&single, element, sizeof single);
        return single;
    }
    double real;
    memcpy(&real, element, sizeof real);
    return real;
}

static void hcl__set_real(hcl__type type, void *array, int64_t index, double real) {
    float single = (float)real;
    memcpy((char *)array + index * (type.bits / 8), type.bits == 32 ? (void *)&single : &real,
           (size_t)type.bits / 8);
}

#endif
