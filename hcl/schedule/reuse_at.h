/* hcl/schedule/reuse_at.h - hcl_reuse_at: which loops slide a window over a tensor, and whether
 * they may.
 *
 * The requests for one tensor and stage are carried out together, outermost loop first, in
 * whatever order they were made. Loops that lie directly inside one another share one set of line
 * buffers; a request on a loop further in then reuses that set's window. */
#ifndef HCL__SCHEDULE_REUSE_AT_H
#define HCL__SCHEDULE_REUSE_AT_H

#include "line_buffer.h"
#include "loops.h"

typedef struct {
    hcl__requests requests;
    const hcl__request *moved_by; /* the hcl_compute_at of the stage, if it has one */
    hcl__map asked;               /* origin of a loop's counter -> its request */
    hcl__sym source;
    hcl__map done; /* requests that the loops around the present point have met */
} hcl__reuse_group;

static _Noreturn void hcl__refuse_reuse(hcl__ctx *ctx, const hcl__request *request, hcl__sym source,
                                        const char *why) {
    hcl__fail(ctx, request->site, "cannot reuse '%s' along '%s': %s", source->name,
              request->loops.at[0], why);
}

static hcl__request *hcl__reuse_asked_of(const hcl__reuse_group *group, hcl__ir node) {
    hcl__request *request =
        node->op == HCL__FOR ? hcl__get(&group->asked, node->symbol->origin) : NULL;
    return request && !hcl__get(&group->done, request) ? request : NULL;
}

static bool hcl__is_asked_to_slide(hcl__ir node, const void *group) {
    return hcl__reuse_asked_of(group, node) != NULL;
}

/* The facts in the body of the outermost loop that holds every read and lies inside `scope`. */
static const hcl__facts *hcl__next_common_loop(hcl__accesses reads, const hcl__facts *scope) {
    const hcl__facts *common = NULL;
    HCL__EACH(i, reads) {
        const hcl__facts *outermost = NULL;
        for (const hcl__facts *fact = reads.at[i].facts; fact != scope; fact = fact->outer)
            outermost = hcl__is_loop(fact->node) ? fact : outermost;
        if (!outermost || (common && outermost != common))
            return NULL;
        common = outermost;
    }
    return common;
}

static bool hcl__is_stage_around(hcl__ir node, const void *inner) {
    return node->op == HCL__STAGE && hcl__find(node, hcl__is_same_node, inner);
}

/* Whether an inner loop can slide along with those found so far. One that nobody asked for does so
 * if that saves filling a whole line before using any of it. */
static bool hcl__joins_slides(hcl__ctx *ctx, const hcl__reuse_group *group, const hcl__reuse *reuse,
                              hcl__slide *slide, hcl__accesses reads, const hcl__facts *inside,
                              const hcl__facts *outside) {
    hcl__ir previous = reuse->slides[reuse->count - 1].loop;
    bool wanted = hcl__find(slide->loop, hcl__is_asked_to_slide, group) != NULL;
    bool useful = !slide->loop->as.loop->reduces && !previous->as.loop->pipelined;
    if ((!wanted && !useful) || reuse->slides[reuse->count - 1].word > 1 ||
        slide->loop->as.loop->vectorized ||
        hcl__find(previous, hcl__is_stage_around, slide->loop) ||
        hcl__measure_slide(ctx, slide, reads, inside) || hcl__span_width(slide->trips) < 1)
        return false;
    for (int i = 0; i < reuse->count; i++)
        if (reuse->slides[i].dim == slide->dim)
            return false;
    return hcl__is_held(slide->base, inside, outside);
}

static void hcl__check_source(hcl__ctx *ctx, const hcl__reuse_group *group,
                              const hcl__slide *first) {
    hcl__sym source = group->source;
    int64_t trips = 0;
    if (hcl__access_to(first->loop, source) & HCL__WRITES)
        hcl__refuse_reuse(
            ctx, first->request, source,
            "it is written inside that loop, so a window would hold stale elements" HCL__HELP
            "compute it outside the loop, or reuse along a loop further in");
    if (group->moved_by && hcl__const_trips(first->loop, &trips) && trips == 1)
        hcl__refuse_reuse(
            ctx, first->request, source,
            hcl__format(
                ctx,
                "the hcl_compute_at at line %d leaves that loop one iteration, so this "
                "hcl_reuse_at has nothing to keep" HCL__HELP
                "reuse along the loop of '%s' instead, or compute '%s' at a loop further out",
                group->moved_by->site.line, group->moved_by->stage->name,
                first->request->stage->name));
}

static hcl__reuse hcl__plan_reuse(hcl__ctx *ctx, const hcl__reuse_group *group, hcl__ir loop,
                                  const hcl__facts *facts) {
    hcl__reuse reuse = {.source = group->source, .count = 1};
    reuse.slides[0] = (hcl__slide){.loop = loop, .request = hcl__reuse_asked_of(group, loop)};
    hcl__check_source(ctx, group, &reuse.slides[0]);
    const hcl__facts *inside = hcl__knowing(ctx, facts, loop, true);
    hcl__accesses reads = hcl__accesses_in(ctx, hcl__last(loop), inside, group->source);
    const char *obstacle = hcl__measure_slide(ctx, &reuse.slides[0], reads, inside);
    if (obstacle)
        hcl__refuse_reuse(ctx, reuse.slides[0].request, group->source, obstacle);
    for (const hcl__facts *next; (next = hcl__next_common_loop(reads, inside)) != NULL;
         inside = next) {
        hcl__slide slide = {.loop = next->node, .request = hcl__reuse_asked_of(group, next->node)};
        if (!hcl__joins_slides(ctx, group, &reuse, &slide, reads, next, facts))
            break;
        reuse.slides[reuse.count++] = slide;
    }
    reuse.others = hcl__region_of(ctx, reads, facts);
    for (int i = 0; i < reuse.count; i++)
        reuse.others.extent[reuse.slides[i].dim] = 1;
    return reuse;
}

static hcl__ir hcl__reuse_within(hcl__ctx *ctx, hcl__reuse_group *group, hcl__ir node,
                                 const hcl__facts *facts);

static bool hcl__is_window_use(hcl__ir node, const void *group) {
    const hcl__reuse_group *own = group;
    return hcl__reuse_asked_of(own, node) && hcl__access_to(node, own->source);
}

static hcl__ir hcl__reuse_in_loop(hcl__ctx *ctx, hcl__reuse_group *group, hcl__ir loop,
                                  const hcl__facts *facts) {
    ctx->site = hcl__reuse_asked_of(group, loop)->site;
    hcl__reuse reuse = hcl__plan_reuse(ctx, group, loop, facts);
    if (hcl__span_width(reuse.slides[0].trips) < 1)
        return loop;
    hcl__ir nest = hcl__add_line_buffers(ctx, &reuse, facts);
    for (int i = 0; i < reuse.count; i++)
        if (reuse.slides[i].request) {
            reuse.slides[i].request->honoured = true;
            hcl__put(ctx, &group->done, reuse.slides[i].request, group);
        }
    group->source = reuse.window;
    nest = hcl__reuse_within(ctx, group, nest, facts);
    group->source = reuse.source;
    for (int i = 0; i < reuse.count; i++)
        if (reuse.slides[i].request)
            hcl__put(ctx, &group->done, reuse.slides[i].request, NULL);
    return nest;
}

static hcl__ir hcl__reuse_within(hcl__ctx *ctx, hcl__reuse_group *group, hcl__ir node,
                                 const hcl__facts *facts) {
    if (hcl__is_window_use(node, group))
        return hcl__reuse_in_loop(ctx, group, node, facts);
    if (!hcl__find(node, hcl__is_window_use, group))
        return node;
    hcl__nodes kids = {0};
    for (int i = 0; i < node->count; i++) {
        facts = hcl__facts_at_kid(ctx, node, i, facts);
        HCL__APPEND(ctx, kids, hcl__reuse_within(ctx, group, node->kids[i], facts));
    }
    return hcl__with_kids(ctx, node, kids.count, kids.at);
}

static void hcl__ask_to_slide(hcl__ctx *ctx, hcl__reuse_group *group, hcl__request *request,
                              hcl__ir body) {
    hcl__nodes loops = hcl__loops_named(ctx, request, body, request->loops.at[0]);
    HCL__EACH(i, loops) {
        if (loops.at[i]->op == HCL__WHILE)
            hcl__refuse_reuse(ctx, request, request->tensor, hcl__loop_obstacle(loops.at[i]));
        const hcl__request *other = hcl__get(&group->asked, loops.at[i]->symbol->origin);
        if (other && other != request)
            hcl__refuse_reuse(
                ctx, request, request->tensor,
                hcl__format(ctx, "line %d does that already" HCL__HELP "name each loop once",
                            other->site.line));
        hcl__put(ctx, &group->asked, loops.at[i]->symbol->origin, request);
    }
}

static hcl__ir hcl__reuse_in_stage(hcl__ctx *ctx, const hcl__request *first, hcl__ir body,
                                   void *env) {
    hcl__reuse_group *group = env;
    HCL__EACH(i, group->requests) {
        hcl__ask_to_slide(ctx, group, group->requests.at[i], body);
        group->requests.at[i]->honoured = false;
    }
    group->source = hcl__tensor_in(body, first->tensor);
    if (group->source)
        body = hcl__reuse_within(ctx, group, body, NULL);
    HCL__EACH(i, group->requests)
        if (!group->requests.at[i]->honoured)
            hcl__refuse_reuse(
                ctx, group->requests.at[i], first->tensor,
                hcl__format(
                    ctx,
                    "that loop of '%s' does not read it" HCL__HELP
                    "name a loop that does; if the loop now reads a buffer, pass that buffer",
                    first->stage->name));
    return body;
}

/* The first request names the tensor; the others name it too, or a buffer that one returned. */
static void hcl__apply_reuse(hcl__ctx *ctx, hcl__draft *draft, hcl__requests requests,
                             const hcl__request *moved_by) {
    hcl__reuse_group group = {.requests = requests, .moved_by = moved_by};
    hcl__edit_stage(ctx, draft, requests.at[0], hcl__reuse_in_stage, &group);
}

#endif
