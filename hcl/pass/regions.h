/* hcl/pass/regions.h - gives each array of a DATAFLOW one writer and one reader, as synthesis
 * needs.
 *
 * An input that several processes read gets a port for each. Any other shared array is copied, by
 * its writer or else before the region. Only an array that the region declares makes its reader
 * wait, so a reader of one from outside takes a copy too.
 *
 * Requires simplified code, so that no copy is made for a read that would have gone. */
#ifndef HCL__PASS_REGIONS_H
#define HCL__PASS_REGIONS_H

#include "../analysis/users.h"
#include "../schedule/dataflow.h"
#include "../schedule/local.h"
#include "lowering.h"

typedef struct {
    hcl__program program;
    bool in_top;
} hcl__canonicaliser;

typedef struct {
    hcl__nodes before, declared, kids;
    hcl__block_usage usage;
} hcl__region_edit;

/* Another parameter for the same argument, or NULL if the kernel may change that. */
static hcl__sym hcl__second_port(hcl__ctx *ctx, hcl__canonicaliser *c, hcl__sym tensor) {
    hcl__function *top = &c->program.functions.at[c->program.functions.count - 1];
    int index = c->in_top && !tensor->is_output ? hcl__index_of(top->params, tensor) : -1;
    if (index < 0)
        return NULL;
    hcl__sym port = hcl__derive(ctx, tensor);
    hcl__port same = c->program.ports.at[index];
    top->params.capacity = 0; /* so that appending copies the list */
    HCL__APPEND(ctx, top->params, port);
    HCL__APPEND(ctx, c->program.ports, same);
    return port;
}

/* `writer` is -1 if the tensor stays the same while the region runs. */
static hcl__sym hcl__private_copy(hcl__ctx *ctx, hcl__region_edit *edit,
                                  const hcl__symbol_users *usage, int writer) {
    hcl__sym tensor = usage->symbol;
    hcl__symbol *copy = hcl__derive(ctx, tensor);
    copy->name = hcl__format(ctx, "%s_copy", tensor->name);
    copy->is_input = copy->is_output = false;
    copy->is_buffer = true;
    copy->origin = hcl__is_argument(tensor) ? copy : tensor->origin;
    hcl__ir fill = hcl__copy_tensor(ctx, copy, tensor);
    hcl__ir declaration = hcl__allocate(ctx, copy);
    if (usage->declared >= 0)
        declaration = hcl__with_symbol(ctx, edit->kids.at[usage->declared], copy);
    if (writer < 0) {
        HCL__APPEND(ctx, edit->before, hcl__seq(ctx, HCL__KIDS(declaration, fill)));
        return copy;
    }
    hcl__ir *process = &edit->kids.at[writer];
    *process = hcl__with_last(ctx, *process, hcl__seq(ctx, HCL__KIDS(hcl__last(*process), fill)));
    HCL__APPEND(ctx, edit->declared, declaration);
    return copy;
}

/* Whether process `to` waits for the end of `from`, through tensors that the region declares. */
static bool hcl__waits_for(hcl__ctx *ctx, const hcl__region_edit *edit, int from, int to) {
    bool *waits = HCL__NEW(ctx, bool, edit->kids.count);
    waits[from] = true;
    for (int i = from + 1; i <= to; i++)
        HCL__EACH(j, edit->usage.uses[i]) {
            const hcl__symbol_users *usage =
                hcl__get(&edit->usage.by_symbol, edit->usage.uses[i].at[j].symbol);
            hcl__user first = usage->users.at[0];
            waits[i] |=
                usage->declared >= 0 && first.access & HCL__WRITES && waits[first.statement];
        }
    return waits[to];
}

static void hcl__separate_readers(hcl__ctx *ctx, hcl__canonicaliser *c, hcl__region_edit *edit,
                                  const hcl__symbol_users *usage) {
    hcl__sym tensor = usage->symbol;
    int last_writer = hcl__last_writer(usage);
    bool is_local = usage->declared >= 0;
    if (!tensor->rank && (last_writer < 0 || is_local))
        return;
    int writer = last_writer < 0 ? -1 : usage->users.at[last_writer].statement;
    for (int i = last_writer + (writer < 0 || is_local ? 2 : 1); i < usage->users.count; i++) {
        hcl__sym own = writer < 0 ? hcl__second_port(ctx, c, tensor) : NULL;
        own = own ? own : hcl__private_copy(ctx, edit, usage, writer);
        hcl__ir *reader = &edit->kids.at[usage->users.at[i].statement];
        *reader = hcl__replace_symbol(ctx, *reader, tensor, own);
    }
}

/* `around` is the region itself, or the overlapped loop whose body it is. */
static hcl__ir hcl__canonical_region(hcl__ctx *ctx, hcl__canonicaliser *c, hcl__ir around) {
    hcl__ir region = around->op == HCL__FOR ? hcl__last(around) : around;
    hcl__region_edit edit = {0};
    for (int i = 0; i < region->count; i++)
        HCL__APPEND(ctx, edit.kids, region->kids[i]);
    edit.usage = hcl__find_users(ctx, edit.kids);
    HCL__EACH(i, edit.usage.all) {
        const hcl__symbol_users *usage = edit.usage.all.at[i];
        if (usage->symbol->kind != HCL__TENSOR_SYMBOL || usage->symbol->table)
            continue;
        int writer = hcl__last_writer(usage);
        if (writer > 0 && around != region &&
            !hcl__waits_for(ctx, &edit, usage->users.at[0].statement,
                            usage->users.at[writer].statement))
            hcl__refuse_dataflow(ctx, around->as.loop->site, around,
                                 hcl__format(ctx,
                                             "one step reads '%s' and a later one writes it, and "
                                             "nothing makes the second wait for the first" HCL__HELP
                                             "have that write go to another tensor",
                                             usage->symbol->name));
        hcl__separate_readers(ctx, c, &edit, usage);
    }
    HCL__EACH(i, edit.kids)
        HCL__APPEND(ctx, edit.declared, edit.kids.at[i]);
    hcl__ir result = hcl__with_kids(ctx, region, edit.declared.count, edit.declared.at);
    HCL__APPEND(ctx, edit.before, around == region ? result : hcl__with_last(ctx, around, result));
    return hcl__block(ctx, edit.before);
}

static hcl__ir hcl__canonical_regions_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (!hcl__is_statement(node))
        return node;
    bool is_overlapped = hcl__is_overlapped_loop(node) && hcl__last(node)->op == HCL__DATAFLOW;
    if (is_overlapped)
        node = hcl__with_last(ctx, node,
                              hcl__map_kids(ctx, hcl__last(node), hcl__canonical_regions_in, env));
    else
        node = hcl__map_kids(ctx, node, hcl__canonical_regions_in, env);
    return is_overlapped || node->op == HCL__DATAFLOW ? hcl__canonical_region(ctx, env, node)
                                                      : node;
}

static hcl__program hcl__make_regions_canonical(hcl__ctx *ctx, hcl__program program,
                                                const hcl__lowering *lowering) {
    hcl__canonicaliser c = {.program = hcl__copy_program(ctx, program)};
    for (int i = 0; lowering->requests.count && i < program.functions.count; i++) {
        c.in_top = i == program.functions.count - 1;
        hcl__ir body = hcl__canonical_regions_in(ctx, program.functions.at[i].body, &c);
        c.program.functions.at[i].body = body;
    }
    return c.program;
}

#endif
