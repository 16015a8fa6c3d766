/* tests/readers/expression.h - builds a design around a text, as a value and as a statement. */
#ifndef READERS_EXPRESSION_H
#define READERS_EXPRESSION_H

#include "trial.h"

typedef struct {
    const char *text;
    bool is_statement;
} Phrase;

static void design_around(void *user) {
    const Phrase *phrase = user;
    HCL_PARAM(N, 4);
    HCL_STRUCT(pair, (re, hcl_fixed(8, 4)), (im, hcl_float(32)));
    HCL_INPUT(A, hcl_int(8), N);
    HCL_INPUT(Q, hcl_fixed(70, 30), N, N);
    HCL_INPUT(P, pair, N);
    HCL_INPUT(x, hcl_float(32));
    HCL_INPUT(u, hcl_uint(5));
    HCL_TENSOR(B, hcl_saturate(hcl_fixed(16, 4)), N);
    HCL_DEF(f, hcl_int(9)) {
        HCL_ARG(a, hcl_int(8));
        HCL_RETURN(a + 1);
    }
    HCL_STAGE(s) {
        HCL_FOR((i, N)) {
            HCL_VAR(v, hcl_int(12), 0);
            HCL_VAR(p, pair, P[i]);
            if (phrase->is_statement)
                hcl__parse_statement(HCL__HERE, phrase->text);
            else
                hcl_assign(HCL_EXPR(B[i]), hcl__parse_expression(HCL__HERE, phrase->text));
        }
    }
    HCL_OUTPUT(B);
}

static void fuzz_expression(hcl__text input) {
    for (int is_statement = 0; is_statement < 2; is_statement++) {
        Phrase phrase = {input.chars, is_statement};
        hcl_design *design = hcl_build("d", design_around, &(hcl_build_options){.user = &phrase});
        if (hcl_status_of(design) != HCL_OK)
            judge_refusal(hcl_error(design));
        insist(hcl_status_of(design) == HCL_OK || strstr(hcl_error(design), "expression.h:"),
               "a refusal has a line", hcl_error(design));
        hcl_free(design);
    }
}

#endif
