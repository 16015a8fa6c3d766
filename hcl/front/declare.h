/* hcl/front/declare.h - types, parameters, tensors and outputs. */
#ifndef HCL__FRONT_DECLARE_H
#define HCL__FRONT_DECLARE_H

#include "names.h"
#include "paths.h"
#include "scheme.h"

/* ---- Types ---- */

hcl_type hcl_int(int bits) {
    return (hcl_type){.kind = HCL__INT, .bits = bits};
}

hcl_type hcl_uint(int bits) {
    return (hcl_type){.kind = HCL__UINT, .bits = bits};
}

hcl_type hcl_fixed(int bits, int fraction_bits) {
    return (hcl_type){HCL__INT, bits, fraction_bits, .fixed_point = true};
}

hcl_type hcl_ufixed(int bits, int fraction_bits) {
    return (hcl_type){HCL__UINT, bits, fraction_bits, .fixed_point = true};
}

hcl_type hcl_float(int bits) {
    return (hcl_type){.kind = HCL__FLOAT, .bits = bits};
}

hcl_type hcl_saturate(hcl_type type) {
    type.saturates = true;
    return type;
}

hcl_type hcl_round(hcl_type type) {
    type.rounding = HCL__HALF_UP;
    return type;
}

hcl_type hcl_round_even(hcl_type type) {
    type.rounding = HCL__HALF_EVEN;
    return type;
}

hcl_type_info hcl_describe(hcl_type type) {
    return (hcl_type_info){.bits = type.bits,
                           .fraction_bits = type.fraction,
                           .is_signed = type.kind == HCL__INT || type.kind == HCL__FLOAT,
                           .is_float = type.kind == HCL__FLOAT,
                           .is_struct = type.record != NULL};
}

hcl_type hcl__new_struct(hcl__site site, const char *name, int count, const hcl__member *members) {
    HCL__ENTER_BUILDER(site, hcl_void);
    hcl__field *fields = HCL__NEW(ctx, hcl__field, count);
    for (int i = 0; i < count; i++) {
        hcl__check_given_type(design, members[i].type);
        fields[i] = (hcl__field){members[i].name, members[i].type, 0};
    }
    hcl_type type = hcl__struct_format(ctx, name, count, fields);
    hcl__put(ctx, &design->builder->structs, type.record, type.record);
    return type;
}

/* ---- Parameters ---- */

static int hcl__given_param(const hcl_design *design, const char *name, int value) {
    size_t length = strlen(name);
    for (const char *const *given = design->options.params; *given; given++)
        if (!strncmp(*given, name, length) && (*given)[length] == '=')
            value = (int)strtol(*given + length + 1, NULL, 10);
    return value;
}

int hcl__new_param(hcl__site site, const char *name, int value) {
    HCL__ENTER_BUILDER(site, value);
    hcl__param param = {name, hcl__given_param(design, name, value), value};
    int place = 0;
    while (place < design->params.count && strcmp(design->params.at[place].name, name) != 0)
        place++;
    if (place == design->params.count)
        HCL__APPEND(ctx, design->params, param);
    if (design->params.at[place].default_value != value)
        hcl__fail(ctx, ctx->site,
                  "the parameter '%s' has two defaults, %d and %d" HCL__HELP
                  "declare it once, or give one of the two another name",
                  name, design->params.at[place].default_value, value);
    hcl__give_name(design, name, false, hcl__integer_phrase(ctx, param.value));
    return param.value;
}

/* ---- Tensors ---- */

static void hcl__set_shape(hcl__ctx *ctx, hcl__symbol *tensor, int rank, const int64_t *dims) {
    if (rank < 0 || rank > HCL_MAX_RANK || (rank && !dims))
        hcl__fail(ctx, ctx->site, "'%s' cannot have %d dimensions%s" HCL__HELP "give from 0 to %d",
                  tensor->name, rank, dims ? "" : " without their extents", HCL_MAX_RANK);
    int64_t elements = 1;
    for (int d = 0; d < rank; d++) {
        if (dims[d] < 1)
            hcl__fail(ctx, ctx->site,
                      "'%s' cannot have the shape %s" HCL__HELP
                      "make every extent at least 1; it may follow from a parameter",
                      tensor->name, hcl__bracketed(ctx, dims, rank));
        if (dims[d] > INT32_MAX / elements)
            hcl__fail(ctx, ctx->site,
                      "'%s' of the shape %s has over %d elements" HCL__HELP
                      "work on the data in pieces",
                      tensor->name, hcl__bracketed(ctx, dims, rank), INT32_MAX);
        elements *= dims[d];
        tensor->dims[d] = dims[d];
    }
    tensor->rank = rank;
}

/* Declares the symbol, in the scheme's type if that has one for it, and adds no statement. */
static hcl__symbol *hcl__declare_tensor(hcl_design *design, hcl__sym parent, const char *name,
                                        hcl_type type, int rank, const int64_t *dims) {
    hcl__ctx *ctx = &design->ctx;
    hcl__check_given_type(design, type);
    hcl__symbol *tensor = hcl__new_member(design, HCL__TENSOR_SYMBOL, name, type, parent);
    hcl__set_shape(ctx, tensor, rank, dims);
    const char *key = hcl__admit(design, tensor)->key = hcl__declaration_key(design, name);
    hcl__override *override = design->builder->rehearsal ? NULL : hcl__override_of(design, key);
    if (override) {
        hcl__set_format(ctx, tensor, override->format);
        override->applied = true;
    }
    return tensor;
}

static hcl__symbol *hcl__declare_storage(hcl_design *design, const char *name, hcl_type type,
                                         int rank, const int64_t *dims) {
    hcl__symbol *tensor =
        hcl__declare_tensor(design, design->builder->block->owner, name, type, rank, dims);
    hcl__append_statement(design, hcl__allocate(&design->ctx, tensor));
    return tensor;
}

/* An input belongs to the whole design, wherever a helper declares it. */
static hcl__sym hcl__declare_input(hcl_design *design, const char *name, hcl_type type, int rank,
                                   const int64_t *dims) {
    hcl__symbol *input = hcl__declare_tensor(design, NULL, name, type, rank, dims);
    input->is_input = true;
    hcl__declaration_for(design, input)->block = design->builder->top;
    return input;
}

static hcl__sym hcl__declare_parameter(hcl_design *design, const char *name, hcl_type type,
                                       int rank, const int64_t *dims) {
    hcl__ctx *ctx = &design->ctx;
    hcl__user_block *module = design->builder->block->holder;
    if (module->kind != HCL__IN_MODULE)
        hcl__fail(ctx, ctx->site,
                  "HCL_ARG(%s) does not stand directly in an HCL_DEF" HCL__HELP
                  "move it to the start of its module; a design's argument is an HCL_INPUT",
                  name);
    hcl__sym parameter = hcl__declare_tensor(design, module->owner, name, type, rank, dims);
    hcl__declaration_for(design, parameter)->is_parameter = true;
    HCL__APPEND(ctx, module->symbols, parameter);
    return parameter;
}

hcl_tensor hcl__new_tensor(hcl__site site, hcl__tensor_role role, const char *name, hcl_type type,
                           int rank, const int64_t *dims) {
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__sym tensor = role == HCL__AS_INPUT ? hcl__declare_input(design, name, type, rank, dims)
                      : role == HCL__AS_ARGUMENT
                          ? hcl__declare_parameter(design, name, type, rank, dims)
                          : hcl__declare_storage(design, name, type, rank, dims);
    if (role == HCL__AS_STORAGE)
        hcl__append_statement(design, hcl__clear(ctx, tensor));
    return (hcl_tensor){hcl__handle_to(design, tensor)};
}

hcl_tensor hcl__new_variable(hcl__site site, const char *name, hcl_type type, hcl_expr value) {
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__value first = hcl__phrase_value(ctx, hcl__phrase_of(design, value));
    hcl__sym variable = hcl__declare_storage(design, name, type, 0, NULL);
    first = hcl__narrow_to(ctx, variable->format, first);
    hcl__add_statement(design, hcl__node_of(ctx, HCL__STORE, variable, 1, &first.node));
    return (hcl_tensor){hcl__handle_to(design, variable)};
}

static void hcl__mark_output(hcl_design *design, hcl__sym tensor) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__declaration *declaration = hcl__declaration_for(design, tensor);
    if (tensor->table)
        hcl__fail(ctx, ctx->site,
                  "the constant table '%s' cannot be an output" HCL__HELP
                  "copy it with an HCL_COMPUTE, and output the copy",
                  tensor->name);
    if (declaration && declaration->block != design->builder->top)
        hcl__fail(ctx, ctx->site,
                  "'%s' cannot be an output: it is local to the %s at line %d" HCL__HELP
                  "declare it outside every stage, loop, condition and module",
                  tensor->name, hcl__block_texts[declaration->block->kind],
                  declaration->block->site.line);
    hcl__check_exists(design, tensor);
    ((hcl__symbol *)tensor)->is_output = true; /* no node has a copy of this */
}

void hcl__mark_outputs(hcl__site site, int count, const hcl_tensor *tensors) {
    HCL__ENTER_BUILDER(site, );
    hcl__require_algorithm(design);
    for (int i = 0; i < count; i++)
        hcl__mark_output(design, hcl__symbol_of(design, tensors[i].handle));
}

/* ---- Questions. After an error they give what keeps the caller's arithmetic safe. ---- */

static int hcl__extent_of(hcl__ctx *ctx, hcl__sym tensor, int64_t dim) {
    if (dim < 0 || dim >= tensor->rank)
        hcl__fail(ctx, ctx->site,
                  "'%s' has rank %d, so it has no dimension %" PRId64 HCL__HELP
                  "dimensions count from 0",
                  tensor->name, tensor->rank, dim);
    return (int)tensor->dims[dim];
}

static hcl__sym hcl__shaped_tensor(hcl_design *design, hcl_tensor tensor) {
    hcl__sym symbol = hcl__symbol_of(design, tensor.handle);
    if (symbol->is_buffer)
        hcl__fail(&design->ctx, design->ctx.site,
                  "the shape of the buffer '%s' is not known until the design is lowered" HCL__HELP
                  "ask about the tensor that it copies, or see the `ir` command",
                  symbol->name);
    return symbol;
}

int hcl__rank_of(hcl__site site, hcl_tensor tensor) {
    HCL__ENTER_BUILDER(site, 1);
    return hcl__shaped_tensor(design, tensor)->rank;
}

int hcl__dim_of(hcl__site site, hcl_tensor tensor, int dim) {
    HCL__ENTER_BUILDER(site, 1);
    return hcl__extent_of(ctx, hcl__shaped_tensor(design, tensor), dim);
}

const char *hcl__own_name(hcl__site site, hcl__handle handle) {
    HCL__ENTER_BUILDER(site, "?");
    return hcl__symbol_of(design, handle)->name;
}

hcl_type hcl__type_of(hcl__site site, hcl_tensor tensor) {
    HCL__ENTER_BUILDER(site, hcl_int(32));
    hcl__sym symbol = hcl__symbol_of(design, tensor.handle);
    const hcl__declaration *declaration = hcl__declaration_for(design, symbol);
    /* Inside a scheme, it is the type that an earlier line of the scheme gave. */
    const hcl__override *override = declaration && hcl__enclosing(design->builder, HCL__IN_SCHEME)
                                        ? hcl__override_of(design, declaration->key)
                                        : NULL;
    return override ? override->format : symbol->format;
}

#endif
