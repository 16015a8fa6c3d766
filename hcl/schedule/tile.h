/* hcl/schedule/tile.h - hcl_tile: splits two loops, and orders the parts yo, xo, yi, xi. */
#ifndef HCL__SCHEDULE_TILE_H
#define HCL__SCHEDULE_TILE_H

#include "reorder.h"
#include "split.h"

static hcl__ir hcl__tile_in_stage(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                  void *draft) {
    body = hcl__make_keys_unique(ctx, body, NULL);
    hcl__reordering r = hcl__start_reordering(ctx, draft, request, body);
    hcl__splitting sides[] = {{.factor = request->amount}, {.factor = request->as.second_factor}};
    for (int side = 0; side < 2; side++) {
        hcl__nodes loops = {0};
        hcl__loop_editor editor = {
            .request = request, .edit = hcl__split_loop, .env = &sides[side]};
        hcl__collect_loops(ctx, body, &loops);
        HCL__EACH(i, loops)
            if (hcl__rank_of_loop(&r, loops.at[i]) == side + 1)
                HCL__APPEND(ctx, editor.loops, loops.at[i]);
        body = hcl__edit_loops_in(ctx, body, &editor);
    }
    r.count = 4;
    for (int side = 0; side < 2; side++)
        HCL__EACH(i, sides[side].outers) {
            hcl__rank_loop(&r, sides[side].outers.at[i], side + 1);
            hcl__rank_loop(&r, sides[side].inners.at[i], side + 3);
        }
    return hcl__sort_loops(&r, body);
}

static void hcl__apply_tile(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_stage(ctx, draft, request, hcl__tile_in_stage, draft);
}

#endif
