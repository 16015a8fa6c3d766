/* Describes a design's arguments, and converts between numbers and the bits of their elements. */
#ifndef DATA_VALUES_H
#define DATA_VALUES_H

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, MAX_RANK = 8, MAX_WORDS = 16 };
enum { INPUT = 1, OUTPUT = 2, IN_OUT = 3 };

/* A field of a struct, or else a whole element. */
struct field {
    enum { SIGNED, UNSIGNED, REAL } kind;
    int bits, offset;
    bool is_fixed, saturates;
    int fraction;
    enum { DOWN, HALF_UP, HALF_EVEN } rounding;
};

struct tensor {
    const char *name, *type;
    int role;
    size_t size;               /* of an element */
    size_t dims[MAX_RANK + 1]; /* 0 ends them */
    const char *dtype;         /* as a .npy file gives it */
    const struct field *fields;
    int field_count;
};

/* Exactly magnitude * 2^exponent, so that neither a 64-bit integer nor a double loses a bit. */
struct number {
    bool negative;
    uint64_t magnitude;
    int exponent;
};

static _Noreturn void die(int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(status);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die(EXIT_FAILURE, "out of memory");
    return memory;
}

static size_t element_count(const struct tensor *tensor) {
    size_t count = 1;
    for (const size_t *dim = tensor->dims; *dim; dim++)
        count *= *dim;
    return count;
}

static size_t tensor_bytes(const struct tensor *tensor) {
    return element_count(tensor) * tensor->size;
}

static bool get_bit(const void *bytes, int i) {
    return ((const uint8_t *)bytes)[i / 8] >> i % 8 & 1;
}

static void set_bit(void *bytes, int i, bool bit) {
    uint8_t *byte = (uint8_t *)bytes + i / 8;
    *byte = (uint8_t)((*byte & ~(1 << i % 8)) | bit << i % 8);
}

/* Extends the field's bits into `size` bytes. */
static void get_raw(const struct field *field, const void *element, void *raw, size_t size) {
    bool sign = field->kind == SIGNED && get_bit(element, field->offset + field->bits - 1);
    memset(raw, sign ? 0xff : 0, size);
    for (int i = 0; i < field->bits; i++)
        set_bit(raw, i, get_bit(element, field->offset + i));
}

/* The element must have been zero. */
static void set_raw(const struct tensor *tensor, const struct field *field, void *element,
                    const void *raw) {
    bool is_struct = tensor->dtype[0] == '[';
    if (!is_struct && field->kind == SIGNED && get_bit(raw, field->bits - 1))
        memset(element, 0xff, tensor->size);
    for (int i = 0; i < field->bits; i++)
        set_bit(element, field->offset + i, get_bit(raw, i));
}

/* Exact if the value has no more digits than a double. */
static double get_real(const struct field *field, const void *element) {
    union {
        uint64_t words[MAX_WORDS];
        float single;
        double real;
    } raw;
    int count = (field->bits + 63) / 64;
    get_raw(field, element, &raw, 8 * (size_t)count);
    if (field->kind == REAL)
        return field->bits == 32 ? (double)raw.single : raw.real;
    bool negative = field->kind == SIGNED && raw.words[count - 1] >> 63;
    double size = negative;
    for (int i = 0; i < count; i++)
        size += ldexp((double)(negative ? ~raw.words[i] : raw.words[i]), 64 * i);
    return ldexp(negative ? -size : size, -field->fraction);
}

/* Makes the number whole. Returns whether that changed it. */
static bool round_number(struct number *number, const struct field *field) {
    int drop = -number->exponent;
    if (drop <= 0)
        return false;
    uint64_t whole = drop < 64 ? number->magnitude >> drop : 0;
    uint64_t rest = number->magnitude - (drop < 64 ? whole << drop : 0);
    uint64_t half = drop < 64 ? (uint64_t)1 << (drop - 1) : UINT64_MAX;
    bool away = rest && number->negative;
    if (field->rounding != DOWN && rest != half)
        away = rest > half;
    else if (field->rounding != DOWN)
        away = field->rounding == HALF_UP ? !number->negative : whole & 1;
    *number = (struct number){number->negative, whole + away, 0};
    return rest != 0;
}

static bool fits(struct number whole, const struct field *field) {
    int length = whole.exponent;
    for (uint64_t rest = whole.magnitude; rest; rest >>= 1)
        length++;
    if (!whole.magnitude || !whole.negative)
        return !whole.magnitude || length <= field->bits - (field->kind == SIGNED);
    bool is_power_of_two = !(whole.magnitude & (whole.magnitude - 1));
    return field->kind == SIGNED && length - is_power_of_two < field->bits;
}

/* These narrow as a store in the design would, but never wrap. Each returns what is wrong with the
 * value, or NULL. */

static const char *raw_of_number(const struct field *field, struct number number, void *raw) {
    number.exponent += field->fraction;
    if (round_number(&number, field) && !field->is_fixed && field->rounding == DOWN)
        return "is not a whole number, but its type is";
    bool in_range = fits(number, field), flip = false;
    if (!in_range && !field->saturates)
        return "is outside the range of";
    for (int i = 0; i < field->bits; i++) {
        int place = i - number.exponent;
        bool bit = place >= 0 && place < 64 && (number.magnitude >> place & 1);
        bool is_sign = field->kind == SIGNED && i == field->bits - 1;
        set_bit(raw, i, in_range ? bit != flip : number.negative == is_sign);
        flip = flip || (bit && number.negative); /* two's complement */
    }
    return NULL;
}

static const char *raw_of_real(const struct field *field, double real, void *raw) {
    if (field->kind == REAL) {
        float single = (float)real;
        memcpy(raw, field->bits == 32 ? (void *)&single : &real, (size_t)field->bits / 8);
        return field->bits == 32 && isinf(single) && !isinf(real) ? "is outside the range of"
                                                                  : NULL;
    }
    if (isnan(real) && !field->saturates)
        return "is outside the range of";
    struct number number = {real < 0, isinf(real) ? 1U : 0U, 64 * MAX_WORDS - field->fraction};
    if (isfinite(real)) {
        number.magnitude = (uint64_t)ldexp(frexp(fabs(real), &number.exponent), 53);
        number.exponent -= 53;
    }
    return raw_of_number(field, number, raw);
}

static const char *raw_of_integer(const struct field *field, bool negative, uint64_t magnitude,
                                  void *raw) {
    if (field->kind != REAL)
        return raw_of_number(field, (struct number){negative, magnitude, 0}, raw);
    double size = field->bits == 32 ? (double)(float)magnitude : (double)magnitude;
    return raw_of_real(field, negative ? -size : size, raw);
}

static const char *raw_of_words(const struct field *field, const void *words, void *raw) {
    int count = (field->bits + 63) / 64;
    memcpy(raw, words, 8 * (size_t)count);
    bool negative = field->kind == SIGNED && get_bit(raw, 64 * count - 1);
    for (int i = field->bits - (field->kind == SIGNED); i < 64 * count; i++)
        if (get_bit(raw, i) != negative)
            return raw_of_real(field, negative ? -HUGE_VAL : HUGE_VAL, raw);
    return NULL;
}

#endif
