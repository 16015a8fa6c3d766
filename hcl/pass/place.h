/* hcl/pass/place.h - divides a design between host and device as hcl_to asks, and lowers each part.
 *
 * This comes before every pass, so none of them can move code from one side to the other. */
#ifndef HCL__PASS_PLACE_H
#define HCL__PASS_PLACE_H

#include "lower.h"
#include "place/parts.h"
#include "place/routing.h"

/* Each tensor must fit its banks, together with the others that lie wholly inside them. */
static void hcl__check_banks(hcl__ctx *ctx, hcl__requests moves, const hcl__platform *platform) {
    HCL__EACH(i, moves) {
        hcl__crossing own = moves.at[i]->as.to.crossing;
        hcl__map counted = {0};
        double bytes = 0;
        for (int j = 0; own.memory && j <= i; j++) {
            hcl__crossing other = moves.at[j]->as.to.crossing;
            if (other.memory == own.memory && other.first_bank >= own.first_bank &&
                other.last_bank <= own.last_bank && !hcl__get(&counted, moves.at[j]->tensor)) {
                hcl__put(ctx, &counted, moves.at[j]->tensor, moves.at[j]);
                bytes += (double)hcl__tensor_bytes(moves.at[j]->tensor);
            }
        }
        const char *obstacle = own.memory ? hcl__bank_obstacle(ctx, platform, own, bytes) : NULL;
        if (obstacle)
            hcl__refuse_move_to(ctx, moves.at[i], obstacle);
    }
}

static hcl__system hcl__place(hcl__ctx *ctx, hcl__program algorithm, hcl__requests requests,
                              const hcl__platform *platform) {
    hcl__requests moves = {0};
    HCL__EACH(i, requests)
        if (requests.at[i]->kind == HCL__ASK_TO)
            HCL__APPEND(ctx, moves, requests.at[i]);
    if (!moves.count)
        return hcl__undivided(ctx, algorithm);
    ctx->site = moves.at[0]->site;
    hcl__nodes block = hcl__statements(ctx, hcl__top(&algorithm)->body);
    hcl__placement placement =
        hcl__place_statements(ctx, hcl__without_lets(ctx, block, 0, block.count), moves);
    hcl__check_banks(ctx, moves, platform);
    hcl__system system = hcl__divide_into_parts(ctx, &algorithm, &placement);
    if (system.parts.count == 1 && system.parts.at[0].on_host)
        hcl__refuse_move_to(ctx, moves.at[0],
                            "nothing would be left to run on the device" HCL__HELP
                            "move an input to HCL_DEVICE, and a result to HCL_HOST");
    return system;
}

/* Lanes and pipelines on the device need a request for each port that they may widen. */
static hcl__schedule hcl__with_implied_moves(hcl__ctx *ctx, hcl__schedule schedule,
                                             hcl__symbols arguments) {
    const hcl__request *lanes = NULL;
    hcl__map moved = {0};
    HCL__EACH(i, schedule.requests) {
        const hcl__request *request = schedule.requests.at[i];
        if (request->kind == HCL__ASK_VECTORIZE || request->kind == HCL__ASK_PIPELINE)
            lanes = request;
        if (request->kind == HCL__ASK_TO)
            hcl__put(ctx, &moved, request->tensor, request);
    }
    schedule.requests.capacity = 0; /* so that appending copies the list */
    for (int i = 0; lanes && i < arguments.count; i++) {
        hcl__request move = {.kind = HCL__ASK_TO,
                             .site = lanes->site,
                             .tensor = arguments.at[i]->origin,
                             .as.to.is_implied = true};
        if (!hcl__get(&moved, move.tensor))
            HCL__APPEND(ctx, schedule.requests, hcl__copy(ctx, &move, sizeof move));
    }
    return schedule;
}

/* A processor has one memory, so it has no use for the requests that choose among several. A tensor
 * that would cross stays whole, as it would in the host, whose stages may read it in any order. */
static hcl__requests hcl__without_placement(hcl__ctx *ctx, hcl__requests requests) {
    hcl__requests kept = {0};
    HCL__EACH(i, requests) {
        hcl__request_kind kind = requests.at[i]->kind;
        bool crosses =
            kind == HCL__ASK_STREAM && hcl__is_asked(requests, HCL__ASK_TO, requests.at[i]->tensor);
        if (!crosses && kind != HCL__ASK_TO && kind != HCL__ASK_PARTITION &&
            kind != HCL__ASK_STORAGE)
            HCL__APPEND(ctx, kept, requests.at[i]);
    }
    return kept;
}

/* `last` is as for hcl__lower. The schedule may be NULL. */
static hcl__system hcl__lower_system(hcl__ctx *ctx, hcl__program algorithm,
                                     const hcl__schedule *schedule, hcl__target target,
                                     const char *last) {
    hcl__requests requests = schedule ? schedule->requests : (hcl__requests){0};
    if (last && !hcl__pass_named(ctx, last))
        requests.count = 0;
    if (target.backend == HCL__C)
        requests = hcl__without_placement(ctx, requests);
    hcl__system system = hcl__place(ctx, algorithm, requests, target.platform);
    system.is_native = target.backend == HCL__C;
    const hcl__schedule *schedules = system.parts.count > 1
                                         ? hcl__route_requests(ctx, &system, requests)
                                         : &(hcl__schedule){.requests = requests};
    hcl__target host = hcl__on_processor(target);
    HCL__EACH(i, system.parts) {
        hcl__part *part = &system.parts.at[i];
        hcl__schedule own = schedules[i];
        if (!part->on_host && target.backend != HCL__C)
            own = hcl__with_implied_moves(ctx, own, part->program.arguments);
        part->program = hcl__lower(ctx, part->program, &own, part->on_host ? host : target, last);
    }
    return system;
}

#endif
