/* hcl/auto/tune/dials.h - turns a knob's range and a dial into a format, and dials into a trial.
 *
 * A wrap is a gross error, so a format that wraps has room for a quarter more than was seen; or, if
 * the samples differ by more, for as much more as the loudest has over the mean. One that saturates
 * needs none. An integer or fixed-point knob is never made wider. */
#ifndef HCL__AUTO_TUNE_DIALS_H
#define HCL__AUTO_TUNE_DIALS_H

#include "runners.h"

/* The bits above the binary point, without the sign. */
static int hcl__whole_bits(hcl_type format) {
    return format.bits - format.fraction - (format.kind == HCL__INT);
}

static int hcl__whole_bits_for(const hcl__knob *knob, hcl__dial dial) {
    double room = knob->has_sentinel || !(dial.saturates || knob->is_table) ? knob->headroom : 1;
    double rounded_up = knob->is_table ? ldexp(0.5, -dial.fraction) : 0;
    double hi = knob->seen.hi * room + rounded_up, lo = knob->seen.lo * room;
    int bits = 0;
    frexp(fmax(hi, nextafter(-lo, 0)), &bits);
    return bits - dial.clipped;
}

static hcl_type hcl__format_of_dial(const hcl__knob *knob, hcl__dial dial) {
    hcl_type declared = knob->declared;
    if (dial.as_declared)
        return declared;
    bool is_exact = declared.kind != HCL__FLOAT;
    bool is_signed = knob->seen.lo < 0 ||
                     (declared.kind != HCL__UINT && (knob->has_sentinel || dial.clipped < 0));
    int whole = hcl__whole_bits_for(knob, dial), fraction = dial.fraction;
    if (is_exact) {
        whole = (int)hcl__min64(whole, hcl__whole_bits(declared));
        fraction = (int)hcl__min64(fraction, declared.fraction);
    }
    if (knob->stays_whole)
        fraction = 0;
    int bits = (int)hcl__max64(whole + fraction + is_signed, 1);
    return (hcl_type){is_signed ? HCL__INT : HCL__UINT,
                      bits,
                      fraction,
                      .fixed_point = !is_exact || declared.fixed_point || fraction,
                      .saturates = dial.saturates,
                      .rounding = dial.rounding};
}

/* With the fraction that its format really has. Where an exact knob loses no bit it narrows as
 * declared; where it does, an input might as well round. */
static hcl__dial hcl__dial_at(const hcl__knob *knob, hcl__dial dial, int fraction) {
    dial.fraction = fraction;
    dial.fraction = hcl__format_of_dial(knob, dial).fraction;
    if (knob->declared.kind != HCL__FLOAT && dial.fraction == knob->declared.fraction)
        dial.rounding = knob->declared.rounding;
    else if (knob->is_converted)
        dial.rounding = knob->is_table ? HCL__DOWN : HCL__HALF_UP;
    return dial;
}

static hcl__dial hcl__dial_of_width(const hcl__knob *knob, int width, bool rounds, bool saturates) {
    bool must = knob->is_converted || knob->has_sentinel || knob->declared.saturates;
    hcl__dial dial = {.fraction = 512, /* for a start, so that it has over one bit */
                      .rounding = rounds ? HCL__HALF_UP : HCL__DOWN,
                      .saturates = (saturates || must) && !knob->is_table,
                      .as_declared = knob->why_kept};
    hcl_type fine = hcl__format_of_dial(knob, dial);
    return hcl__dial_at(knob, dial, fine.fraction + width - fine.bits);
}

static hcl__dial *hcl__copy_dials(const hcl__study *study, const hcl__dial *dials) {
    return hcl__copy(study->ctx, dials, (size_t)study->knobs.count * sizeof *dials);
}

static hcl__dial *hcl__dials_with(const hcl__study *study, const hcl__dial *dials, int k,
                                  hcl__dial dial) {
    hcl__dial *copy = hcl__copy_dials(study, dials);
    copy[k] = dial;
    return copy;
}

static hcl__dial *hcl__dials_of_width(const hcl__study *study, int width, bool rounds,
                                      bool saturates) {
    hcl__dial *dials = HCL__NEW(study->ctx, hcl__dial, study->knobs.count);
    HCL__EACH(k, study->knobs)
        dials[k] = hcl__dial_of_width(&study->knobs.at[k], width, rounds, saturates);
    return dials;
}

static hcl__dial *hcl__declared_dials(const hcl__study *study) {
    hcl__dial *dials = HCL__NEW(study->ctx, hcl__dial, study->knobs.count);
    HCL__EACH(k, study->knobs)
        dials[k].as_declared = true;
    return dials;
}

/* Every knob gets more fraction bits, and spare high ones. */
static hcl__dial *hcl__widened_dials(const hcl__study *study, const hcl__dial *dials, int low,
                                     int high) {
    hcl__dial *wider = hcl__copy_dials(study, dials);
    HCL__EACH(k, study->knobs) {
        wider[k] = hcl__dial_at(&study->knobs.at[k], dials[k], dials[k].fraction + low);
        wider[k].clipped -= study->knobs.at[k].is_table ? 0 : high;
    }
    return wider;
}

static const hcl_type *hcl__formats_of_dials(const hcl__study *study, const hcl__dial *dials) {
    hcl_type *formats = HCL__NEW(study->ctx, hcl_type, study->knobs.count);
    HCL__EACH(k, study->knobs)
        formats[k] = hcl__format_of_dial(&study->knobs.at[k], dials[k]);
    return formats;
}

/* Adds it to the round. Equal formats give the same trial, which fails until it has a verdict. */
static hcl__trial *hcl__propose_trial(hcl__study *study, hcl__trials *round,
                                      const hcl__dial *dials) {
    const hcl_type *formats = hcl__formats_of_dials(study, dials);
    const char *code = hcl__code_of_formats(study, formats);
    hcl__trial *trial = HCL__RECORD(study->ctx, &study->by_code, code, hcl__trial);
    if (!trial->code)
        *trial = (hcl__trial){.formats = formats,
                              code,
                              hcl__key_of_code(study, code),
                              .cost = HUGE_VAL,
                              .strain = {HUGE_VAL, HUGE_VAL}};
    trial->dials = dials; /* the earliest may be as declared, and so could not be turned */
    HCL__APPEND(study->ctx, *round, trial);
    return trial;
}

static hcl__trial *hcl__try_dials(hcl__study *study, const hcl__dial *dials) {
    hcl__trials round = {0};
    hcl__propose_trial(study, &round, dials);
    hcl__run_round(study, round);
    return round.at[0];
}

#endif
