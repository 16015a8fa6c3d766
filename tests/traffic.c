/* Stands in for a generator's command line, and prints what its first kernel moves: a line for
 * each access to an argument, and for each push and pop. Arguments are PARAM=VALUE. */
#define HCL_IMPLEMENTATION
#undef HCL_PREBUILT
#include "hcl.h"

static hcl__ir say(hcl__ctx *ctx, const char *verb, hcl__sym symbol, hcl__nodes values) {
    hcl__text text = {0};
    hcl_type *formats = HCL__NEW(ctx, hcl_type, values.count);
    hcl__write(ctx, &text, "%s %s", verb, symbol->name);
    HCL__EACH(i, values) {
        formats[i] = hcl__format_of_type(values.at[i]->type);
        hcl__write(ctx, &text, " %%d");
    }
    hcl__write(ctx, &text, "\n");
    hcl__message message = {text.chars, formats};
    return hcl__make(ctx, (hcl__node){.op = HCL__PRINT,
                                      .count = values.count,
                                      .kids = values.at,
                                      .as.message = hcl__copy(ctx, &message, sizeof message)});
}

/* A load is an expression, so it speaks through a function that returns its first subscript. */
static hcl__ir traced_access(hcl__ctx *ctx, hcl__ir access, hcl__program *traced) {
    hcl__symbol *symbol = hcl__new_holder(ctx, HCL__FUNCTION_SYMBOL, "trace", access->kids[0]);
    symbol->has_messages = true;
    hcl__function function = {.symbol = symbol};
    hcl__nodes values = {0};
    for (int d = 0; d < access->symbol->rank; d++) {
        hcl__sym param = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "index", access->kids[d]);
        HCL__APPEND(ctx, function.params, param);
        HCL__APPEND(ctx, values, hcl__var(ctx, param));
    }
    hcl__ir speech = say(ctx, access->op == HCL__LOAD ? "read" : "write", access->symbol, values);
    function.body = hcl__seq(ctx, HCL__KIDS(speech, hcl__unary(ctx, HCL__RETURN, values.at[0])));
    HCL__APPEND(ctx, traced->functions, function);
    hcl__ir call = hcl__node_of(ctx, HCL__CALL, symbol, values.count, access->kids);
    return hcl__with_kid(ctx, access, 0, call);
}

static hcl__ir trace(hcl__ctx *ctx, hcl__ir node, void *traced) {
    node = hcl__map_kids(ctx, node, trace, traced);
    bool is_element = node->op == HCL__LOAD || node->op == HCL__STORE;
    if (is_element && node->symbol->rank && hcl__is_argument(node->symbol))
        node = traced_access(ctx, node, traced);
    if (node->op == HCL__PUSH)
        return hcl__seq(ctx, HCL__KIDS(say(ctx, "push", node->symbol, (hcl__nodes){0}), node));
    if (node->count && hcl__last(node)->op == HCL__POP) {
        hcl__ir speech = say(ctx, "pop", hcl__last(node)->symbol, (hcl__nodes){0});
        return hcl__seq(ctx, HCL__KIDS(speech, node));
    }
    return node;
}

static hcl_status print_traffic(hcl_design *design) {
    HCL__ENTER_DESIGN(design);
    hcl__system system = hcl__lower_design(design, "fifos");
    hcl__program lowered = system.parts.at[system.parts.at[0].on_host].program, traced = lowered;
    traced.functions.count = traced.functions.capacity = 0;
    HCL__EACH(i, lowered.functions) {
        hcl__function function = lowered.functions.at[i];
        function.body = trace(ctx, function.body, &traced);
        HCL__APPEND(ctx, traced.functions, function);
    }
    void **arrays = HCL__NEW(ctx, void *, traced.arguments.count);
    HCL__EACH(i, traced.arguments)
        arrays[i] = hcl__alloc(ctx, 1, hcl__tensor_bytes(traced.arguments.at[i]));
    hcl__eval_options options = {.messages = stdout};
    hcl__interpret(ctx, hcl__compile_program(ctx, &traced), arrays, options);
    return HCL_OK;
}

int traffic_main(const char *name, void (*body)(void *user), int argc, char **argv) {
    (void)argc;
    hcl_build_options options = {.params = (const char *const *)argv + 1};
    hcl_design *design = hcl_build(name, body, &options);
    hcl_status status = print_traffic(design);
    if (status != HCL_OK)
        fprintf(stderr, "%s\n", hcl_error(design));
    hcl_free(design);
    return (int)status;
}
