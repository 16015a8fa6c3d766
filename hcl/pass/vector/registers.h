/* hcl/pass/vector/registers.h - makes variables of a local array that is only ever used as whole
 * vectors at constant places, such as a tile of accumulators.
 *
 *     alloc s[8]; s[ramp<4>(4, 1)] = v; t = s[6]    =>    alloc s1: x4; s1 = v; t = s1's lane 2 */
#ifndef HCL__PASS_VECTOR_REGISTERS_H
#define HCL__PASS_VECTOR_REGISTERS_H

#include "pick.h"

enum { HCL__MAX_TILE_VECTORS = 64 };

typedef struct {
    int lanes;
    bool is_memory;
    hcl__sym *vectors;
} hcl__tile_use;

static bool hcl__place_in_tile(hcl__ir access, int64_t *at) {
    hcl__ir index = hcl__subscript_count(access) ? access->kids[0] : access;
    if (access->op == HCL__LOAD && hcl__const_value(index, at))
        return *at >= 0 && *at < access->symbol->dims[0];
    return index->op == HCL__RAMP && hcl__is_const(index->kids[1], 1) &&
           hcl__const_value(index->kids[0], at) && *at % index->type.lanes == 0 && *at >= 0 &&
           *at < access->symbol->dims[0];
}

static void hcl__survey_tiles(hcl__ctx *ctx, hcl__ir node, hcl__map *tiles) {
    int64_t at;
    if (hcl__is_access(node) && node->symbol->rank == 1) {
        hcl__tile_use *tile = HCL__RECORD(ctx, tiles, node->symbol, hcl__tile_use);
        int lanes = node->count ? node->kids[0]->type.lanes : 1;
        tile->is_memory |= !hcl__place_in_tile(node, &at) ||
                           (lanes > 1 && tile->lanes > 1 && lanes != tile->lanes);
        tile->lanes = (int)hcl__max64(tile->lanes, lanes);
    }
    for (int i = 0; i < node->count; i++)
        hcl__survey_tiles(ctx, node->kids[i], tiles);
}

static hcl__ir hcl__declare_tile(hcl__ctx *ctx, hcl__ir alloc, hcl__tile_use *tile) {
    int64_t count = hcl__ceil_div(alloc->symbol->dims[0], tile->lanes);
    if (tile->is_memory || tile->lanes == 1 || count > HCL__MAX_TILE_VECTORS)
        return alloc;
    hcl__nodes all = {0};
    tile->vectors = HCL__NEW(ctx, hcl__sym, count);
    for (int i = 0; i < count; i++) {
        hcl__symbol *vector = hcl__derive(ctx, alloc->symbol);
        vector->rank = 0;
        vector->type.lanes = tile->lanes;
        tile->vectors[i] = vector;
        HCL__APPEND(ctx, all, hcl__allocate(ctx, vector));
    }
    return hcl__block(ctx, all);
}

static hcl__ir hcl__move_tiles(hcl__ctx *ctx, hcl__ir node, void *tiles) {
    node = hcl__map_kids(ctx, node, hcl__move_tiles, tiles);
    hcl__tile_use *tile = node->symbol ? hcl__get(tiles, node->symbol) : NULL;
    int64_t at;
    if (tile && node->op == HCL__ALLOC)
        return hcl__declare_tile(ctx, node, tile);
    if (!tile || !tile->vectors || !hcl__place_in_tile(node, &at))
        return node;
    hcl__ir whole = hcl__with_address(ctx, node, tile->vectors[at / tile->lanes], 0, NULL);
    if (node->kids[0]->op == HCL__RAMP)
        return whole;
    return hcl__pick(ctx, whole, hcl__every_nth(ctx, (int)(at % tile->lanes), 0, 1), 1);
}

static hcl__ir hcl__keep_tiles_in_registers(hcl__ctx *ctx, hcl__ir body) {
    hcl__map tiles = {0};
    hcl__survey_tiles(ctx, body, &tiles);
    return hcl__move_tiles(ctx, body, &tiles);
}

#endif
