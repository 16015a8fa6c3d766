/* hcl/emit/vitis/words.h - the names that a Vitis kernel's own text uses, or its headers define as
 * macros, and which no user's name may therefore hide. */
#ifndef HCL__EMIT_VITIS_WORDS_H
#define HCL__EMIT_VITIS_WORDS_H

static const char hcl__vitis_words[] =
    " ap_fixed ap_int ap_slong ap_ufixed ap_uint ap_ulong half hcl hls main modules ";

#endif
