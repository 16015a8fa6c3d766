/* hcl/pass/legalise/types.h - the types of a legal program: C's own, and whole 64-bit words. */
#ifndef HCL__PASS_LEGALISE_TYPES_H
#define HCL__PASS_LEGALISE_TYPES_H

#include "../../ir/layout.h"

static bool hcl__is_wide(hcl__type type) {
    return type.bits > 64;
}

/* The type of an element in memory, which is how ir/layout.h lays it out. */
static hcl__type hcl__container_of(hcl__type type) {
    return hcl__scalar_type(type.kind, 8 * (int)hcl__element_bytes(type));
}

/* The type in which to compute on values of the range: the first of int32, uint32, int64, uint64,
 * int128 and so on that holds it. */
static hcl__type hcl__carrier_of(hcl__range range) {
    hcl__type type = hcl__container_of(hcl__type_for(range));
    type = hcl__scalar_type(HCL__INT, (int)hcl__max64(type.bits, 32));
    if (!hcl__fits(range, type))
        type.kind = HCL__UINT;
    return type;
}

#endif
