/* hcl/schedule/order.h - the order in which loop requests are carried out.
 *
 * It is the user's, except that a stage is moved before its own loops are rewritten, and after the
 * stages that read it have moved. So hcl_compute_at may stand anywhere in a schedule. */
#ifndef HCL__SCHEDULE_ORDER_H
#define HCL__SCHEDULE_ORDER_H

#include "compute_at.h"

typedef struct {
    hcl__map previous;     /* request -> the last rewrite of the same stage before it */
    hcl__map moves;        /* stage -> its hcl_compute_at */
    hcl__map reader_moves; /* tensor -> the requests that move or inline a stage that reads it */
    hcl__map placed;
    hcl__requests ordered;
} hcl__ordering;

static void hcl__place_request(hcl__ctx *ctx, hcl__ordering *order, hcl__request *request) {
    if (!request || hcl__get(&order->placed, request))
        return;
    hcl__put(ctx, &order->placed, request, request);
    hcl__place_request(ctx, order, hcl__get(&order->previous, request));
    hcl__place_request(ctx, order, request->stage ? hcl__get(&order->moves, request->stage) : NULL);
    const hcl__requests *readers = request->kind == HCL__ASK_COMPUTE_AT
                                       ? hcl__get(&order->reader_moves, request->tensor)
                                       : NULL;
    for (int i = 0; readers && i < readers->count; i++)
        hcl__place_request(ctx, order, readers->at[i]);
    HCL__APPEND(ctx, order->ordered, request);
}

static void hcl__note_moved_reader(hcl__ctx *ctx, const hcl__draft *draft, hcl__ordering *order,
                                   hcl__request *request) {
    hcl__sym stage = request->tensor->computed_by;
    hcl__ints places = hcl__users_of(ctx, draft, stage);
    if (!places.count)
        return;
    hcl__uses uses =
        hcl__free_uses(ctx, hcl__find(draft->items.at[places.at[0]], hcl__is_stage, stage));
    HCL__EACH(i, uses)
        if (uses.at[i].access == HCL__READS) {
            hcl__requests *readers =
                HCL__RECORD(ctx, &order->reader_moves, uses.at[i].symbol, hcl__requests);
            HCL__APPEND(ctx, *readers, request);
        }
}

static hcl__requests hcl__order_requests(hcl__ctx *ctx, const hcl__draft *draft,
                                         hcl__requests requests) {
    hcl__ordering order = {0};
    hcl__map latest = {0};
    HCL__EACH(i, requests) {
        hcl__request *request = requests.at[i];
        bool moves = request->kind == HCL__ASK_COMPUTE_AT;
        if (request->stage)
            hcl__put(ctx, &order.previous, request, hcl__get(&latest, request->stage));
        if (request->stage && !moves)
            hcl__put(ctx, &latest, request->stage, request);
        if (moves && !hcl__get(&order.moves, request->tensor->computed_by))
            hcl__put(ctx, &order.moves, request->tensor->computed_by, request);
        if ((moves || request->kind == HCL__ASK_INLINE) && request->tensor)
            hcl__note_moved_reader(ctx, draft, &order, request);
    }
    HCL__EACH(i, requests)
        hcl__place_request(ctx, &order, requests.at[i]);
    return order.ordered;
}

#endif
