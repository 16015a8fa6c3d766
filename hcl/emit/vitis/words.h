/* hcl/emit/vitis/words.h - the names that a Vitis kernel's own text uses, its headers define as
 * macros or its hardware has as signals, and which no user's name may therefore hide. */
#ifndef HCL__EMIT_VITIS_WORDS_H
#define HCL__EMIT_VITIS_WORDS_H

static const char hcl__vitis_words[] =
    " ap_bigint ap_biguint ap_clk ap_continue ap_done ap_fixed ap_idle ap_int ap_ready ap_return"
    " ap_rst ap_rst_n ap_start ap_ufixed ap_uint half hcl hls interrupt main modules ";

#endif
