/* hcl/auto/schedule/listing.h - writes requests as an HCL_SCHEDULE block.
 *
 * Tensors and stages are found by their paths, so the block compiles at the end of the design
 * whichever of their C variables are in scope there. */
#ifndef HCL__AUTO_SCHEDULE_LISTING_H
#define HCL__AUTO_SCHEDULE_LISTING_H

#include "../../base/choices.h"
#include "proposal.h"

typedef struct {
    hcl_design *design;
    hcl__ctx *ctx;
    hcl__text text;
    hcl__map variables; /* buffer -> the C variable that holds it */
} hcl__listing;

static void hcl__list_string(hcl__listing *l, const char *text) {
    hcl__write(l->ctx, &l->text, "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c == '"' || *c == '\\' || *c == '?')
            hcl__write(l->ctx, &l->text, "\\%c", *c);
        else
            hcl__write(l->ctx, &l->text, *c < ' ' || *c > '~' ? "\\%03o" : "%c", *c);
    hcl__write(l->ctx, &l->text, "\"");
}

/* No name may end the comment, or continue it. */
static void hcl__list_comment(hcl__listing *l, const char *text) {
    hcl__write(l->ctx, &l->text, "    // ");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        hcl__write(l->ctx, &l->text, "%c",
                   *c < ' ' || *c > '~' || *c == '\\' || *c == '?' ? '_' : *c);
    hcl__write(l->ctx, &l->text, "\n");
}

static void hcl__list_symbol(hcl__listing *l, hcl__sym symbol) {
    const char *variable = hcl__get(&l->variables, symbol->computes ? symbol->computes : symbol);
    const char *path = variable ? NULL : hcl__path_to(l->design, symbol);
    if (variable) {
        hcl__write(l->ctx, &l->text, "%s", variable);
        return;
    }
    hcl__write(l->ctx, &l->text, "hcl_find_%s(",
               symbol->kind == HCL__TENSOR_SYMBOL ? "tensor" : "stage");
    hcl__list_string(l, path ? path : symbol->name);
    hcl__write(l->ctx, &l->text, ")");
}

static void hcl__list_option(hcl__listing *l, const char *name, int64_t amount) {
    if (amount)
        hcl__write(l->ctx, &l->text, ", %s%" PRId64, name, amount);
}

static void hcl__list_named(hcl__listing *l, const char *name, const char *text) {
    if (!text)
        return;
    hcl__write(l->ctx, &l->text, ", %s", name);
    hcl__list_string(l, text);
}

static void hcl__list_options_of(hcl__listing *l, const hcl__request *r) {
    static const char *const storages[] = {"", "BRAM", "URAM", "LUTRAM", "REGISTERS"};
    switch (r->kind) {
    case HCL__ASK_SPLIT:
        hcl__list_option(l, "", r->amount);
        hcl__list_named(l, ".outer = ", r->as.split.outer);
        hcl__list_named(l, ".inner = ", r->as.split.inner);
        break;
    case HCL__ASK_TILE:
        hcl__list_option(l, "", r->amount);
        hcl__list_option(l, "", r->as.second_factor);
        break;
    case HCL__ASK_VECTORIZE: hcl__list_option(l, "", r->amount); break;
    case HCL__ASK_UNROLL:
    case HCL__ASK_PARALLEL: hcl__list_option(l, ".factor = ", r->amount); break;
    case HCL__ASK_PIPELINE: hcl__list_option(l, ".ii = ", r->amount); break;
    case HCL__ASK_DOUBLE_BUFFER: hcl__list_option(l, ".split = ", r->amount); break;
    case HCL__ASK_STREAM: hcl__list_option(l, ".depth = ", r->amount); break;
    case HCL__ASK_BUFFER_AT:
        hcl__write(l->ctx, &l->text, "%s", r->loops.count ? "" : ", NULL");
        break;
    case HCL__ASK_STORAGE: hcl__write(l->ctx, &l->text, ", HCL_%s", storages[r->as.storage]); break;
    case HCL__ASK_PARTITION:
        hcl__write(l->ctx, &l->text,
                   r->as.partition.dim == HCL_ALL_DIMS ? ", HCL_ALL_DIMS" : ", %d",
                   r->as.partition.dim);
        hcl__list_option(
            l, r->as.partition.kind == HCL__BLOCK ? ".block = " : ".cyclic = ", r->amount);
        break;
    case HCL__ASK_RESHAPE:
        for (int d = 0; d < r->as.shape.rank; d++)
            hcl__list_option(l, "", r->as.shape.dims[d]);
        break;
    case HCL__ASK_TO:
        hcl__write(l->ctx, &l->text, ", HCL_%s%s", r->as.to.side == HCL_HOST ? "HOST" : "DEVICE",
                   r->as.to.crossing.mode == HCL_STREAM ? ", .mode = HCL_STREAM" : "");
        hcl__list_option(l, ".width = ", r->as.to.crossing.width);
        if (r->as.to.crossing.memory)
            hcl__list_named(l, ".memory = ", hcl__banks_text(l->ctx, r->as.to.crossing));
        break;
    default: break;
    }
}

static bool hcl__has_own_name(hcl__ctx *ctx, const hcl__request *r) {
    const char *suffix = r->kind == HCL__ASK_REUSE_AT ? "reuse" : "local";
    return strcmp(r->buffer->name, hcl__format(ctx, "%s_%s", r->tensor->name, suffix)) != 0;
}

/* A buffer gets a variable if anything else names it. */
static const char *hcl__variable_for(hcl__listing *l, const hcl__request *r, hcl__requests all) {
    bool is_named = r->buffer && hcl__has_own_name(l->ctx, r);
    for (int i = 0; r->buffer && i < all.count; i++)
        is_named |= all.at[i]->tensor == r->buffer ||
                    (all.at[i]->stage && all.at[i]->stage->computes == r->buffer);
    if (!is_named)
        return NULL;
    const char *variable = hcl__format(l->ctx, "hcl_buffer%d", (int)l->variables.count + 1);
    hcl__put(l->ctx, &l->variables, r->buffer, variable);
    return variable;
}

static void hcl__list_request(hcl__listing *l, const hcl__request *r, hcl__requests all) {
    const char *variable = hcl__variable_for(l, r, all);
    bool is_to_one = r->kind == HCL__ASK_STREAM && r->stage;
    hcl__sym tensor = r->kind == HCL__ASK_INLINE ? NULL : r->tensor;
    hcl__write(l->ctx, &l->text, "    %s%s%s%s%s(", variable ? "hcl_tensor " : "",
               variable ? variable : "", variable ? " = " : "", hcl__request_calls[r->kind],
               is_to_one ? "_to" : "");
    if (tensor)
        hcl__list_symbol(l, tensor);
    hcl__write(l->ctx, &l->text, "%s", tensor && r->stage ? ", " : "");
    if (r->stage)
        hcl__list_symbol(l, r->stage);
    HCL__EACH(i, r->loops)
        hcl__list_named(l, "", r->loops.at[i]);
    hcl__list_options_of(l, r);
    hcl__write(l->ctx, &l->text, ");\n");
    if (variable && hcl__has_own_name(l->ctx, r)) {
        hcl__write(l->ctx, &l->text, "    hcl_name(%s", variable);
        hcl__list_named(l, "", r->buffer->name);
        hcl__write(l->ctx, &l->text, ");\n");
    }
}

/* The block repeats the requests of the HCL_SCHEDULE that it finishes. Those outside any block
 * apply to it as they are. */
static const char *hcl__schedule_listing(hcl__autoscheduler *s, hcl__auto_moves moves,
                                         const char *summary) {
    hcl__listing l = {s->design, .ctx = s->ctx};
    hcl__requests all = hcl__proposed_schedule(s, moves).requests;
    const char *name = hcl__unused_choice(s->ctx, "automatic", s->design->schedule_names);
    hcl__write(s->ctx, &l.text, "// %s\nHCL_SCHEDULE(%s) {\n", summary, name);
    HCL__EACH(i, s->given)
        if (s->given.at[i]->is_in_block) {
            hcl__list_comment(&l,
                              hcl__format(s->ctx, "as line %d asks", s->given.at[i]->site.line));
            hcl__list_request(&l, s->given.at[i], all);
        }
    HCL__EACH(i, moves) {
        hcl__list_comment(&l, moves.at[i].reason);
        hcl__list_request(&l, moves.at[i].request, all);
    }
    hcl__write(s->ctx, &l.text, "}\n");
    return l.text.chars;
}

#endif
