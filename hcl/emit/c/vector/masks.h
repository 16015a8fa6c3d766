/* hcl/emit/c/vector/masks.h - truths as masks, and the choices that they make. */
#ifndef HCL__EMIT_C_VECTOR_MASKS_H
#define HCL__EMIT_C_VECTOR_MASKS_H

#include "lanes.h"

static hcl__registers hcl__compared(hcl__c_file *f, hcl__registers a, hcl__op op, hcl__registers b,
                                    hcl__type type) {
    hcl__registers mask = hcl__new_registers(f, (hcl__type){HCL__UINT, type.bits, type.lanes});
    bool needs_sign = type.kind == HCL__INT && (op == HCL__LT || op == HCL__LE);
    HCL__EACH(i, mask) {
        hcl__code x = needs_sign ? hcl__reinterpret(f, type, a.at[i]) : a.at[i];
        hcl__code y = needs_sign ? hcl__reinterpret(f, type, b.at[i]) : b.at[i];
        mask.at[i] = hcl__reinterpret(f, mask.type, hcl__infix(f, x, op, y));
    }
    return mask;
}

static hcl__registers hcl__inverted(hcl__c_file *f, hcl__registers mask) {
    hcl__registers result = hcl__new_registers(f, mask.type);
    HCL__EACH(i, mask) {
        const char *text = hcl__operand_text(f->ctx, HCL__NEG, mask.at[i], false);
        result.at[i] = (hcl__code){hcl__format(f->ctx, "~%s", text), HCL__NEG};
    }
    return result;
}

static hcl__registers hcl__combined(hcl__c_file *f, hcl__registers a, hcl__op op,
                                    hcl__registers b) {
    hcl__registers result = hcl__new_registers(f, a.type);
    b = hcl__resized_mask(f, b, a.type.bits);
    HCL__EACH(i, a)
        result.at[i] = hcl__infix(f, a.at[i], op, b.at[i]);
    return result;
}

static bool hcl__has_mask_form(hcl__ir node) {
    hcl__op_class accepts = hcl__ops[node->op].accepts;
    return accepts == HCL__ON_TRUTHS ||
           (accepts == HCL__ON_COMPARES && !hcl__is_wide(hcl__common_lanes(node)));
}

/* All ones in each lane where the truth holds, at whatever width comes of it. */
static hcl__registers hcl__mask_of(hcl__c_file *f, hcl__ir truth) {
    if (!hcl__has_mask_form(truth)) {
        hcl__registers bit = f->vector_of(f, truth, 8), mask = hcl__new_registers(f, bit.type);
        HCL__EACH(i, bit)
            mask.at[i] = hcl__prefix_code(f->ctx, HCL__NEG, bit.at[i]);
        return mask;
    }
    if (truth->op == HCL__NOT)
        return hcl__inverted(f, hcl__mask_of(f, truth->kids[0]));
    if (truth->op == HCL__ANDALSO || truth->op == HCL__ORELSE) {
        hcl__registers a = hcl__mask_of(f, truth->kids[0]);
        return hcl__combined(f, a, truth->op == HCL__ANDALSO ? HCL__AND : HCL__OR,
                             hcl__mask_of(f, truth->kids[1]));
    }
    hcl__type type = hcl__common_lanes(truth);
    hcl__registers a = hcl__vector_as(f, truth->kids[0], type.bits);
    return hcl__compared(f, a, truth->op, hcl__vector_as(f, truth->kids[1], type.bits), type);
}

static hcl__registers hcl__vector_truth(hcl__c_file *f, hcl__ir truth) {
    hcl__registers mask = hcl__mask_of(f, truth), bit = hcl__new_registers(f, mask.type);
    HCL__EACH(i, mask)
        bit.at[i] = hcl__prefix_code(f->ctx, HCL__NEG, mask.at[i]);
    return bit;
}

/* Under a scalar test only one arm may be evaluated. */
static hcl__registers hcl__vector_choice(hcl__c_file *f, hcl__ir node, hcl__type type) {
    hcl__source *s = &f->source;
    hcl__ir test = node->kids[HCL__TEST];
    if (test->type.lanes > 1 && test->op != HCL__BROADCAST) {
        hcl__registers mask = hcl__mask_of(f, test);
        hcl__registers if_so = hcl__vector_as(f, node->kids[HCL__THEN], type.bits);
        return hcl__blended(f, mask, if_so, hcl__vector_as(f, node->kids[HCL__ELSE], type.bits));
    }
    hcl__registers result = hcl__name_registers(f, "", "chosen", hcl__new_registers(f, type));
    hcl__source_line(s, "if (%s) {",
                     hcl__c_truth(f, test->type.lanes > 1 ? test->kids[0] : test).text);
    for (int arm = HCL__THEN; arm <= HCL__ELSE; arm++) {
        s->depth++;
        hcl__assign_registers(f, result, hcl__vector_as(f, node->kids[arm], type.bits));
        s->depth--;
        hcl__source_line(s, arm == HCL__THEN ? "} else {" : "}");
    }
    return result;
}

static hcl__registers hcl__vector_extreme(hcl__c_file *f, hcl__ir node) {
    hcl__type type = hcl__common_lanes(node);
    if (hcl__is_integer(type) && type.bits < 64)
        return hcl__on_lanes(f, hcl__ops[node->op].spelling, node, type);
    hcl__registers a = hcl__held(f, hcl__vector_as(f, node->kids[0], type.bits));
    hcl__registers b = hcl__held(f, hcl__vector_as(f, node->kids[1], type.bits));
    bool is_min = node->op == HCL__MIN;
    return hcl__blended(f, hcl__compared(f, is_min ? b : a, HCL__LT, is_min ? a : b, type), b, a);
}

#endif
