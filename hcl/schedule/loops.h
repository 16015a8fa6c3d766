/* hcl/schedule/loops.h - finding a stage's loops by name.
 *
 * A name means every loop so named, nested stages aside; "r#2" means the second, in the order in
 * which they are written. A joined loop answers only to the name of the loop that it joined. */
#ifndef HCL__SCHEDULE_LOOPS_H
#define HCL__SCHEDULE_LOOPS_H

#include "../base/choices.h"
#include "../ir/walk.h"
#include "draft.h"

static void hcl__collect_loops(hcl__ctx *ctx, hcl__ir node, hcl__nodes *loops) {
    if (node->op == HCL__STAGE || !(node->traits & HCL__LOOPS))
        return;
    if (hcl__is_loop(node) && !node->as.loop->joined && !node->as.loop->vectorized)
        HCL__APPEND(ctx, *loops, node);
    for (int i = 0; i < node->count; i++)
        hcl__collect_loops(ctx, node->kids[i], loops);
}

static _Noreturn void hcl__no_such_loop(hcl__ctx *ctx, const hcl__request *request,
                                        const char *name, hcl__nodes loops) {
    hcl__strings names = {0};
    HCL__EACH(i, loops)
        HCL__APPEND(ctx, names, hcl__loop_name(loops.at[i]));
    hcl__fail(ctx, request->site, "'%s' has no loop named '%s'" HCL__HELP "%s%s%s",
              request->stage->name, name, hcl__suggestion(ctx, name, names),
              loops.count ? "its loops are now "
                          : "it has no loops of its own; name a stage inside it",
              hcl__comma_list(ctx, names));
}

/* At least one loop, outer ones before those inside them. */
static hcl__nodes hcl__loops_named(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                   const char *name) {
    hcl__nodes all = {0}, named = {0};
    hcl__collect_loops(ctx, body, &all);
    int seen = 0;
    HCL__EACH(i, all) {
        const char *own = hcl__loop_name(all.at[i]);
        size_t length = strlen(own);
        if (strncmp(name, own, length) != 0 || (name[length] && name[length] != '#'))
            continue;
        if (!name[length] || !strcmp(name + length + 1, hcl__format(ctx, "%d", ++seen)))
            HCL__APPEND(ctx, named, all.at[i]);
    }
    if (!named.count)
        hcl__no_such_loop(ctx, request, name, all);
    return named;
}

/* Gives what replaces a loop. */
typedef hcl__ir hcl__loop_edit(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop, void *env);

typedef struct {
    const hcl__request *request;
    hcl__nodes loops;
    hcl__loop_edit *edit;
    void *env;
} hcl__loop_editor;

static hcl__ir hcl__edit_loops_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__loop_editor *editor = env;
    if (!(node->traits & HCL__LOOPS))
        return node;
    hcl__ir edited = hcl__map_kids(ctx, node, hcl__edit_loops_in, env);
    HCL__EACH(i, editor->loops)
        if (editor->loops.at[i] == node) {
            ctx->site = editor->request->site;
            return editor->edit(ctx, editor->request, edited, editor->env);
        }
    return edited;
}

/* Edits every loop of that name in a stage's body, inner ones first. */
static hcl__ir hcl__edit_loops(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                               const char *name, hcl__loop_edit *edit, void *env) {
    hcl__loop_editor editor = {request, hcl__loops_named(ctx, request, body, name), edit, env};
    return hcl__edit_loops_in(ctx, body, &editor);
}

static hcl__ir hcl__edit_first_named(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                     void *env) {
    const hcl__loop_editor *editor = env;
    return hcl__edit_loops(ctx, request, body, request->loops.at[0], editor->edit, editor->env);
}

/* Edits the loops that the request names first, wherever its stage stands. */
static void hcl__edit_requested_loops(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request,
                                      hcl__loop_edit *edit, void *env) {
    hcl__loop_editor editor = {.edit = edit, .env = env};
    hcl__edit_stage(ctx, draft, request, hcl__edit_first_named, &editor);
}

#endif
