/* hcl/emit/roles.h - what a printer must know of a symbol's uses when it prints the declaration. */
#ifndef HCL__EMIT_ROLES_H
#define HCL__EMIT_ROLES_H

#include "../ir/program.h"

typedef struct {
    bool is_read, is_written;
    int users;          /* how many functions name it */
    hcl__sym last_user; /* the latest of them */
} hcl__role;

typedef struct {
    hcl__ctx *ctx;
    hcl__map made;      /* the symbol of a function that hcl made -> its hcl__function */
    hcl__map by_symbol; /* symbol -> hcl__role */
    hcl__map indices;   /* the origins of loop counters, and of values made of them alone */
} hcl__roles;

static hcl__role hcl__role_of(const hcl__roles *roles, hcl__sym symbol) {
    const hcl__role *role = hcl__get(&roles->by_symbol, symbol);
    return role ? *role : (hcl__role){0};
}

static bool hcl__serves_as_index(const hcl__roles *roles, hcl__sym symbol) {
    return symbol->kind == HCL__VALUE_SYMBOL && hcl__get(&roles->indices, symbol->origin);
}

static bool hcl__is_data(hcl__ir node, const void *roles) {
    return node->traits || !hcl__is_integer(node->type) ||
           (node->op == HCL__VAR && !hcl__serves_as_index(roles, node->symbol));
}

static void hcl__note_index(hcl__roles *roles, hcl__sym symbol, hcl__ir value) {
    if (symbol->type.bits > 1 && value->op != HCL__REF && !hcl__find(value, hcl__is_data, roles))
        hcl__put(roles->ctx, &roles->indices, symbol->origin, symbol);
}

static void hcl__note_roles(hcl__roles *roles, hcl__sym function, hcl__ir node) {
    hcl__sym symbol = node->symbol;
    if (node->op == HCL__FOR)
        hcl__put(roles->ctx, &roles->indices, symbol->origin, symbol);
    if (node->op == HCL__LET)
        hcl__note_index(roles, symbol, node->kids[0]);
    if (symbol && !hcl__declares(node)) {
        hcl__role *role = HCL__RECORD(roles->ctx, &roles->by_symbol, symbol, hcl__role);
        role->is_read |= node->op != HCL__STORE;
        role->is_written |= (hcl__own_access(node) & HCL__WRITES) != 0;
        role->users += role->last_user != function;
        role->last_user = function;
    }
    const hcl__function *callee = node->op == HCL__CALL ? hcl__get(&roles->made, symbol) : NULL;
    for (int i = 0; i < node->count; i++) {
        if (callee)
            hcl__note_index(roles, callee->params.at[i], node->kids[i]);
        hcl__note_roles(roles, function, node->kids[i]);
    }
}

/* Callers go first, since an outlined function's parameters stand for their counters. */
static hcl__roles hcl__find_roles(hcl__ctx *ctx, const hcl__program *program) {
    hcl__roles roles = {.ctx = ctx};
    HCL__EACH(i, program->functions)
        if (program->functions.at[i].symbol->is_outlined)
            hcl__put(ctx, &roles.made, program->functions.at[i].symbol, &program->functions.at[i]);
    for (int i = program->functions.count - 1; i >= 0; i--)
        hcl__note_roles(&roles, program->functions.at[i].symbol, program->functions.at[i].body);
    return roles;
}

#endif
