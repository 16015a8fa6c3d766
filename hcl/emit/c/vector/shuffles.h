/* hcl/emit/c/vector/shuffles.h - any shuffle, as byte shuffles within the halves of registers.
 *
 * AVX2 moves bytes freely only within 16. So the halves that a result's low half needs are paired
 * with those that its high half needs; each pair makes a register, which is shuffled, and the
 * results are joined by OR. A pick of nothing gives zero, so unsigned lanes widen for free. */
#ifndef HCL__EMIT_C_VECTOR_SHUFFLES_H
#define HCL__EMIT_C_VECTOR_SHUFFLES_H

#include "registers.h"

enum { HCL__HALF_BYTES = 16, HCL__NO_BYTE = -1, HCL__ANY_BYTE = -2 };

/* The halves of all the sources' registers are numbered in order. */
typedef struct {
    hcl__code in_register;
    const char *address; /* if it is all in memory */
} hcl__half;

typedef struct {
    HCL__LIST(hcl__half) halves;
    hcl__ints places; /* of each lane of the sources: its first byte, counted over the halves */
} hcl__shuffle_sources;

/* `stretch` says where the registers were loaded from, if they were. */
static void hcl__add_shuffle_source(hcl__c_file *f, hcl__shuffle_sources *sources, hcl__registers a,
                                    hcl__stretch stretch) {
    int size = a.type.bits / 8, each = HCL__HALF_BYTES / size;
    hcl__type bytes = hcl__scalar_type(HCL__UINT, 8);
    for (int lane = 0; lane < a.type.lanes; lane++)
        HCL__APPEND(f->ctx, sources->places, HCL__HALF_BYTES * sources->halves.count + size * lane);
    a = stretch.tensor ? a : hcl__held(f, a);
    for (int i = 0; i < 2 * a.count; i++) {
        hcl__half half = {size == 1 ? a.at[i / 2] : hcl__reinterpret(f, bytes, a.at[i / 2]), NULL};
        if (stretch.tensor && (i + 1) * each <= a.type.lanes)
            half.address = hcl__c_address(f, stretch, i * each);
        HCL__APPEND(f->ctx, sources->halves, half);
    }
}

/* The first half after `last` that any of the 16 places is in; or -1. */
static int hcl__next_half(const int *places, int last) {
    int next = -1;
    for (int i = 0; i < HCL__HALF_BYTES; i++) {
        int half = places[i] / HCL__HALF_BYTES;
        if (places[i] >= 0 && half > last && (next < 0 || half < next))
            next = half;
    }
    return next;
}

/* A register of those two halves. One that is -1 may be any. */
static hcl__code hcl__joined_halves(hcl__c_file *f, const hcl__half *halves, int low, int high) {
    low = low >= 0 ? low : high - high % 2;
    high = high >= 0 ? high : low | 1;
    if (low % 2 == 0 && high == low + 1)
        return halves[low].in_register;
    if (halves[low].address && halves[high].address)
        return hcl__atom(hcl__format(f->ctx, "hcl_load_halves(%s, %s)", halves[low].address,
                                     halves[high].address));
    return hcl__atom(hcl__format(f->ctx, "hcl_join_halves(%s, %d, %s, %d)",
                                 halves[low].in_register.text, low % 2,
                                 halves[high].in_register.text, high % 2));
}

/* Those of a register's 32 bytes that come from the pair of halves, and zero for the rest. */
static hcl__code hcl__picked_bytes(hcl__c_file *f, const hcl__half *halves, const int *places,
                                   const int *pair) {
    hcl__code joined = hcl__joined_halves(f, halves, pair[0], pair[1]);
    hcl__text picks = {0};
    bool moves = false;
    for (int i = 0; i < 2 * HCL__HALF_BYTES; i++) {
        bool is_here = places[i] >= 0 && places[i] / HCL__HALF_BYTES == pair[i / HCL__HALF_BYTES];
        int pick = is_here ? places[i] % HCL__HALF_BYTES : -1;
        moves |= places[i] != HCL__ANY_BYTE && pick != i % HCL__HALF_BYTES;
        hcl__write(f->ctx, &picks, "%s%d", i ? "," : "", pick);
    }
    return moves ? hcl__atom(hcl__format(f->ctx, "hcl_pick_bytes(%s, (i8x32_t){%s})", joined.text,
                                         picks.chars))
                 : joined;
}

static hcl__code hcl__gathered_bytes(hcl__c_file *f, const hcl__half *halves, const int *places) {
    hcl__code all = {0};
    for (int last[] = {-1, -1};;) {
        int pair[] = {hcl__next_half(places, last[0]),
                      hcl__next_half(places + HCL__HALF_BYTES, last[1])};
        if (pair[0] < 0 && pair[1] < 0)
            return all;
        hcl__code part = hcl__picked_bytes(f, halves, places, pair);
        all = all.text ? hcl__infix(f, all, HCL__OR, part) : part;
        for (int i = 0; i < 2; i++)
            last[i] = (int)hcl__max64(last[i], pair[i]);
    }
}

/* The sources' lanes have `bits`, and zeros extend them to the type's. */
static hcl__registers hcl__shuffled(hcl__c_file *f, const hcl__shuffle_sources *sources, int bits,
                                    const int *picks, hcl__type type) {
    hcl__registers result = hcl__new_registers(f, type);
    int size = type.bits / 8;
    HCL__EACH(i, result) {
        int places[2 * HCL__HALF_BYTES];
        for (int byte = 0; byte < HCL__COUNT_OF(places); byte++) {
            int lane = (i * HCL__COUNT_OF(places) + byte) / size;
            places[byte] = lane >= type.lanes ? HCL__ANY_BYTE
                           : byte % size >= bits / 8
                               ? HCL__NO_BYTE
                               : sources->places.at[picks[lane]] + byte % size;
        }
        hcl__code bytes = hcl__gathered_bytes(f, sources->halves.at, places);
        result.at[i] = size == 1 ? bytes : hcl__reinterpret(f, result.type, bytes);
    }
    return result;
}

#endif
