/* hcl/analysis/users.h - which statements of a block use each tensor and channel.
 *
 * One walk answers for all of them, so a pass that asks about each of a thousand stays linear. */
#ifndef HCL__ANALYSIS_USERS_H
#define HCL__ANALYSIS_USERS_H

#include "../ir/walk.h"

typedef struct {
    int statement;
    unsigned access;
} hcl__user;

typedef struct {
    hcl__sym symbol;
    int declared;               /* the block's ALLOC of it, or -1 */
    HCL__LIST(hcl__user) users; /* in order */
} hcl__symbol_users;

typedef struct {
    HCL__LIST(hcl__symbol_users *) all; /* in order of first appearance */
    hcl__map by_symbol;
    hcl__uses *uses; /* of each statement, values aside */
} hcl__block_usage;

static hcl__symbol_users *hcl__users_record(hcl__ctx *ctx, hcl__block_usage *block,
                                            hcl__sym symbol) {
    hcl__symbol_users *usage = HCL__RECORD(ctx, &block->by_symbol, symbol, hcl__symbol_users);
    if (!usage->symbol) {
        *usage = (hcl__symbol_users){.symbol = symbol, .declared = -1};
        HCL__APPEND(ctx, block->all, usage);
    }
    return usage;
}

static hcl__block_usage hcl__find_users(hcl__ctx *ctx, hcl__nodes statements) {
    hcl__block_usage block = {.uses = HCL__NEW(ctx, hcl__uses, statements.count)};
    HCL__EACH(i, statements) {
        if (statements.at[i]->op == HCL__ALLOC) {
            hcl__users_record(ctx, &block, statements.at[i]->symbol)->declared = i;
            continue;
        }
        hcl__uses uses = hcl__free_uses(ctx, statements.at[i]);
        HCL__EACH(j, uses) {
            if (uses.at[j].symbol->kind == HCL__VALUE_SYMBOL)
                continue;
            hcl__symbol_users *usage = hcl__users_record(ctx, &block, uses.at[j].symbol);
            HCL__APPEND(ctx, usage->users, (hcl__user){i, uses.at[j].access});
            HCL__APPEND(ctx, block.uses[i], uses.at[j]);
        }
    }
    return block;
}

/* The index among the users of the last that writes, or -1. */
static int hcl__last_writer(const hcl__symbol_users *usage) {
    int last = usage->users.count - 1;
    while (last >= 0 && !(usage->users.at[last].access & HCL__WRITES))
        last--;
    return last;
}

/* Whether two uses of one symbol must keep their order. The block's own channels carry their order
 * with them; one from outside has a single end here, which its users share. */
static bool hcl__uses_conflict(const hcl__symbol_users *usage, unsigned a, unsigned b) {
    if (usage->symbol->kind == HCL__CHANNEL_SYMBOL)
        return usage->declared < 0;
    return (a | b) & HCL__WRITES;
}

/* "'blur'", or "the code at line 7". */
static const char *hcl__statement_name(hcl__ctx *ctx, hcl__ir statement) {
    if (statement->op == HCL__STAGE)
        return hcl__format(ctx, "'%s'", statement->symbol->name);
    return hcl__format(ctx, "the code at line %d", statement->site.line);
}

#endif
