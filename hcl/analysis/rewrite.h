/* hcl/analysis/rewrite.h - hcl__map_kids for rewrites that need the facts at each node. */
#ifndef HCL__ANALYSIS_REWRITE_H
#define HCL__ANALYSIS_REWRITE_H

#include "facts.h"

/* The facts are those of the tree as it was before the rewrite. */
typedef hcl__ir hcl__informed_rewriter(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                       void *env);

typedef struct {
    hcl__ir parent;
    int next;
    const hcl__facts *facts;
    hcl__informed_rewriter *rewrite;
    void *env;
} hcl__informed_walk;

static hcl__ir hcl__rewrite_next_kid(hcl__ctx *ctx, hcl__ir kid, void *env) {
    hcl__informed_walk *walk = env;
    walk->facts = hcl__facts_at_kid(ctx, walk->parent, walk->next++, walk->facts);
    return walk->rewrite(ctx, kid, walk->facts, walk->env);
}

static hcl__ir hcl__map_kids_informed(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                      hcl__informed_rewriter *rewrite, void *env) {
    hcl__informed_walk walk = {node, 0, facts, rewrite, env};
    return hcl__map_kids(ctx, node, hcl__rewrite_next_kid, &walk);
}

#endif
