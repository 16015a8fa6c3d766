/* hcl/schedule/draft.h - a program opened for many small edits.
 *
 * Each request touches a stage or two. Rebuilding the program for each would take time quadratic in
 * the number of stages, so a draft holds the program as items that are replaced one at a time. */
#ifndef HCL__SCHEDULE_DRAFT_H
#define HCL__SCHEDULE_DRAFT_H

#include "../ir/program.h"
#include "request.h"

typedef struct {
    hcl__program program;
    hcl__nodes items; /* the body of each module, then each statement of the top function */
    hcl__map users;   /* origin of a tensor, stage or module -> items that have mentioned it */
    hcl__requests requests; /* the whole schedule, for an edit that must see the others */
} hcl__draft;

static int hcl__first_top_item(const hcl__draft *draft) {
    return draft->program.functions.count - 1;
}

static void hcl__index_item(hcl__ctx *ctx, hcl__draft *draft, hcl__ir node, int item) {
    if (node->symbol && node->symbol->kind != HCL__VALUE_SYMBOL) {
        hcl__ints *users = HCL__RECORD(ctx, &draft->users, node->symbol->origin, hcl__ints);
        int place = users->count;
        while (place > 0 && users->at[place - 1] > item)
            place--;
        if (place == 0 || users->at[place - 1] != item) {
            HCL__APPEND(ctx, *users, item);
            memmove(users->at + place + 1, users->at + place,
                    (size_t)(users->count - 1 - place) * sizeof(int));
            users->at[place] = item;
        }
    }
    for (int i = 0; i < node->count; i++)
        hcl__index_item(ctx, draft, node->kids[i], item);
}

/* An item may become a SEQ, or an empty one. */
static void hcl__set_item(hcl__ctx *ctx, hcl__draft *draft, int item, hcl__ir node) {
    draft->items.at[item] = node;
    hcl__index_item(ctx, draft, node, item);
}

static hcl__draft hcl__open_draft(hcl__ctx *ctx, hcl__program program) {
    hcl__draft draft = {.program = hcl__copy_program(ctx, program)};
    for (int i = 0; i < hcl__first_top_item(&draft); i++)
        HCL__APPEND(ctx, draft.items, program.functions.at[i].body);
    hcl__nodes top = hcl__statements(ctx, hcl__top(&program)->body);
    HCL__EACH(i, top)
        HCL__APPEND(ctx, draft.items, top.at[i]);
    HCL__EACH(i, draft.items)
        hcl__index_item(ctx, &draft, draft.items.at[i], i);
    return draft;
}

static hcl__program hcl__close_draft(hcl__ctx *ctx, hcl__draft *draft) {
    int top = hcl__first_top_item(draft);
    for (int i = 0; i < top; i++)
        draft->program.functions.at[i].body = draft->items.at[i];
    int count = draft->items.count - top;
    draft->program.functions.at[top].body =
        hcl__seq(ctx, count, count ? draft->items.at + top : NULL);
    return draft->program;
}

static bool hcl__has_origin(hcl__ir node, const void *origin) {
    return node->symbol && node->symbol->origin == origin;
}

/* The items, in order, that mention the symbol or one derived from it. */
static hcl__ints hcl__users_of(hcl__ctx *ctx, const hcl__draft *draft, hcl__sym origin) {
    const hcl__ints *candidates = hcl__get(&draft->users, origin);
    hcl__ints users = {0};
    for (int i = 0; candidates && i < candidates->count; i++)
        if (hcl__find(draft->items.at[candidates->at[i]], hcl__has_origin, origin))
            HCL__APPEND(ctx, users, candidates->at[i]);
    return users;
}

/* Gives the new body of the request's stage or module. */
typedef hcl__ir hcl__stage_edit(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                void *env);

typedef struct {
    const hcl__request *request;
    hcl__stage_edit *edit;
    void *env;
} hcl__stage_editor;

static hcl__ir hcl__edit_stages_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__stage_editor *editor = env;
    if (node->op != HCL__STAGE || node->symbol->origin != editor->request->stage)
        return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__edit_stages_in, env) : node;
    ctx->site = editor->request->site;
    return hcl__with_last(ctx, node,
                          editor->edit(ctx, editor->request, hcl__last(node), editor->env));
}

static _Noreturn void hcl__stage_is_gone(hcl__ctx *ctx, const hcl__request *request,
                                         hcl__sym stage) {
    hcl__fail(ctx, request->site,
              "%s cannot act on '%s': that stage was inlined, or its code can never run" HCL__HELP
              "remove this request, or the hcl_inline of that stage",
              hcl__request_calls[request->kind], stage->name);
}

/* Applies the edit to the request's stage or module, and counts the request as honoured. */
static void hcl__edit_stage(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request,
                            hcl__stage_edit *edit, void *env) {
    ctx->site = request->site;
    request->honoured = true;
    if (request->stage->kind == HCL__FUNCTION_SYMBOL) {
        int item =
            (int)(hcl__function_of(&draft->program, request->stage) - draft->program.functions.at);
        hcl__set_item(ctx, draft, item, edit(ctx, request, draft->items.at[item], env));
        return;
    }
    hcl__stage_editor editor = {request, edit, env};
    hcl__ints users = hcl__users_of(ctx, draft, request->stage);
    if (!users.count)
        hcl__stage_is_gone(ctx, request, request->stage);
    HCL__EACH(i, users)
        hcl__set_item(ctx, draft, users.at[i],
                      hcl__edit_stages_in(ctx, draft->items.at[users.at[i]], &editor));
}

#endif
