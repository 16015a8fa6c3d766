/* hcl/pass/place/sides.h - which side each statement of the top function runs on, and in which
 * part.
 *
 * hcl_to fixes the sides of its tensor's writers and readers. A side then spreads along the tensors
 * that no request names, and what it never reaches runs on the device. */
#ifndef HCL__PASS_PLACE_SIDES_H
#define HCL__PASS_PLACE_SIDES_H

#include "../../analysis/users.h"
#include "../../schedule/request.h"

typedef struct {
    hcl__nodes block;
    hcl__block_usage usage;
    hcl__map moves;                  /* tensor -> its requests, by side */
    hcl_side *sides;                 /* of each statement; 0 until it is known */
    const hcl__request **decided_by; /* of each statement that a request places */
    int *parts;                      /* of each statement: even on the host, odd on the device */
} hcl__placement;

typedef struct {
    const hcl__request *to[HCL_HOST + 1];
} hcl__moves;

static const char *hcl__side_name(hcl_side side) {
    return side == HCL_HOST ? "host" : "device";
}

static hcl_side hcl__other_side(hcl_side side) {
    return side == HCL_HOST ? HCL_DEVICE : HCL_HOST;
}

static _Noreturn void hcl__refuse_move_to(hcl__ctx *ctx, const hcl__request *request,
                                          const char *why) {
    hcl__fail(ctx, request->site, "cannot move '%s' to the %s: %s", request->tensor->name,
              hcl__side_name(request->as.to.side), why);
}

static void hcl__pin_statement(hcl__ctx *ctx, hcl__placement *p, int statement, hcl_side side,
                               const hcl__request *request) {
    const hcl__request *earlier = p->decided_by[statement];
    if (earlier && p->sides[statement] != side)
        hcl__refuse_move_to(ctx, request,
                            hcl__format(ctx,
                                        "%s would run on the %s, and the hcl_to of '%s' at line %d "
                                        "puts it on the %s" HCL__HELP
                                        "a tensor's writer runs on the side that it leaves, and "
                                        "its readers on the side that it goes to",
                                        hcl__statement_name(ctx, p->block.at[statement]),
                                        hcl__side_name(side), earlier->tensor->name,
                                        earlier->site.line, hcl__side_name(p->sides[statement])));
    p->sides[statement] = side;
    p->decided_by[statement] = request;
}

/* An input crosses before its first use; all else, and an in-out's way back, after its last write.
 */
static void hcl__pin_users(hcl__ctx *ctx, hcl__placement *p, const hcl__request *request) {
    const hcl__symbol_users *usage = hcl__get(&p->usage.by_symbol, request->tensor);
    const hcl__moves *moves = hcl__get(&p->moves, request->tensor);
    hcl_side side = request->as.to.side;
    int last_writer = hcl__last_writer(usage);
    bool arrives = request->tensor->is_input && side == HCL_DEVICE;
    if (side == HCL_DEVICE && !arrives && last_writer == usage->users.count - 1)
        hcl__refuse_move_to(ctx, request,
                            "nothing reads it there, and results end on the host" HCL__HELP
                            "give HCL_HOST, or remove this request");
    HCL__EACH(i, usage->users) {
        int statement = usage->users.at[i].statement;
        if (i <= last_writer)
            hcl__pin_statement(ctx, p, statement, arrives ? side : hcl__other_side(side), request);
        else if (!arrives || last_writer < 0 || !moves->to[HCL_HOST])
            hcl__pin_statement(ctx, p, statement, side, request);
    }
}

/* Whether the users of a tensor had better share a side. */
static bool hcl__binds_users(const hcl__placement *p, const hcl__symbol_users *usage) {
    return hcl__last_writer(usage) >= 0 && !hcl__get(&p->moves, usage->symbol);
}

static void hcl__spread_sides(hcl__ctx *ctx, hcl__placement *p) {
    hcl__ints queue = {0};
    hcl__map seen = {0};
    HCL__EACH(i, p->block)
        if (p->sides[i])
            HCL__APPEND(ctx, queue, i);
    HCL__EACH(i, queue) {
        int from = queue.at[i];
        HCL__EACH(j, p->usage.uses[from]) {
            const hcl__symbol_users *usage =
                hcl__get(&p->usage.by_symbol, p->usage.uses[from].at[j].symbol);
            if (hcl__get(&seen, usage) || !hcl__binds_users(p, usage))
                continue;
            hcl__put(ctx, &seen, usage, usage);
            HCL__EACH(k, usage->users) {
                int to = usage->users.at[k].statement;
                if (!p->sides[to])
                    HCL__APPEND(ctx, queue, to);
                p->sides[to] = p->sides[to] ? p->sides[to] : p->sides[from];
            }
        }
    }
    /* A clear goes with the statement that needs it. */
    for (int i = p->block.count - 1; i >= 0; i--) {
        const hcl__symbol_users *usage = p->block.at[i]->op == HCL__CLEAR
                                             ? hcl__get(&p->usage.by_symbol, p->block.at[i]->symbol)
                                             : NULL;
        if (usage && usage->users.count > 1 && !p->decided_by[i])
            p->sides[i] = p->sides[usage->users.at[1].statement];
        p->sides[i] = p->sides[i] ? p->sides[i] : HCL_DEVICE;
    }
}

/* The latest part (`step` -1) among the statements that this one must follow, or the earliest (+1)
 * among those that must follow it; -1 if there are none. */
static int hcl__neighbouring_part(const hcl__placement *p, int statement, int step) {
    int found = -1;
    HCL__EACH(i, p->usage.uses[statement]) {
        hcl__use use = p->usage.uses[statement].at[i];
        const hcl__symbol_users *usage = hcl__get(&p->usage.by_symbol, use.symbol);
        for (int j = 0; hcl__last_writer(usage) >= 0 && j < usage->users.count; j++) {
            hcl__user other = usage->users.at[j];
            if ((other.statement - statement) * step > 0 &&
                hcl__uses_conflict(usage, use.access, other.access) &&
                (found < 0 || (p->parts[other.statement] - found) * step < 0))
                found = p->parts[other.statement];
        }
    }
    return found;
}

/* As early as can be, for the fewest parts; then each producer moves up to its first consumer. */
static void hcl__assign_parts(hcl__ctx *ctx, hcl__placement *p) {
    p->parts = HCL__NEW(ctx, int, p->block.count);
    for (int i = 0, last_speaker = 0; i < p->block.count; i++) {
        bool speaks = p->block.at[i]->traits & HCL__SPEAKS;
        int part = (int)hcl__max64(hcl__neighbouring_part(p, i, -1), speaks ? last_speaker : 0);
        p->parts[i] = part + ((part & 1) != (p->sides[i] == HCL_DEVICE));
        last_speaker = speaks ? p->parts[i] : last_speaker;
    }
    for (int i = p->block.count - 1; i >= 0; i--) {
        int limit = hcl__neighbouring_part(p, i, 1);
        if (limit >= 0 && !(p->block.at[i]->traits & HCL__SPEAKS))
            p->parts[i] += (limit - p->parts[i]) & ~1;
    }
}

static void hcl__note_move(hcl__ctx *ctx, hcl__placement *p, const hcl__request *request) {
    hcl__sym tensor = request->tensor;
    for (int i = 0; tensor->kind == HCL__VALUE_SYMBOL && i < p->block.count; i++)
        if (hcl__mentions(p->block.at[i], tensor)) {
            hcl__symbol_users *scalar = hcl__users_record(ctx, &p->usage, tensor);
            HCL__APPEND(ctx, scalar->users, (hcl__user){i, HCL__READS});
        }
    const hcl__symbol_users *usage = hcl__get(&p->usage.by_symbol, tensor);
    if (tensor->table)
        hcl__refuse_move_to(ctx, request,
                            "it is a constant table, which each side has for itself" HCL__HELP
                            "remove this request, or make it an HCL_INPUT");
    if (!usage || !usage->users.count)
        hcl__refuse_move_to(
            ctx, request,
            hcl__is_argument(tensor) || (usage && usage->declared >= 0)
                ? "nothing uses it" HCL__HELP "remove this request"
                : "it lives inside a stage, loop or module, which runs on one side" HCL__HELP
                  "move an argument, or a tensor that passes between the generator's own stages");
    hcl__moves *moves = HCL__RECORD(ctx, &p->moves, tensor, hcl__moves);
    const hcl__request *other = moves->to[request->as.to.side];
    if (!other && !(tensor->is_input && hcl__last_writer(usage) >= 0))
        other = moves->to[hcl__other_side(request->as.to.side)];
    if (other)
        hcl__refuse_move_to(
            ctx, request,
            hcl__format(ctx,
                        "line %d moves it already" HCL__HELP
                        "keep one hcl_to; only an in-out argument crosses both ways",
                        other->site.line));
    moves->to[request->as.to.side] = request;
}

/* The block has no lets. */
static hcl__placement hcl__place_statements(hcl__ctx *ctx, hcl__nodes block, hcl__requests moves) {
    hcl__placement p = {.block = block, .usage = hcl__find_users(ctx, block)};
    p.sides = HCL__NEW(ctx, hcl_side, block.count);
    p.decided_by = HCL__NEW(ctx, const hcl__request *, block.count);
    HCL__EACH(i, moves)
        hcl__note_move(ctx, &p, moves.at[i]);
    HCL__EACH(i, moves)
        hcl__pin_users(ctx, &p, moves.at[i]);
    hcl__spread_sides(ctx, &p);
    hcl__assign_parts(ctx, &p);
    return p;
}

#endif
