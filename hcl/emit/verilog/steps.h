/* hcl/emit/verilog/steps.h - the control of a machine's steps.
 *
 * Each step is given a pulse, `go`, and answers with another, `done`, at least a cycle later and
 * from registers. hw/handover.h states the cycles that this takes. */
#ifndef HCL__EMIT_VERILOG_STEPS_H
#define HCL__EMIT_VERILOG_STEPS_H

#include "blocks.h"
#include "calls.h"

static hcl__code hcl__print_step(hcl__rtl *m, const hcl__hw_step *step, hcl__code go);

/* " of 'blur' (edges.c:13)" */
static const char *hcl__step_place(hcl__ctx *ctx, const hcl__hw_step *step, hcl__ir node) {
    hcl__text place = {0};
    if (step->stage)
        hcl__write(ctx, &place, " of '%s'", step->stage->name);
    hcl__site site = node ? node->site : (hcl__site){0};
    if (node && !site.function && step->stage) /* a request made the node */
        site = step->stage->site;
    if (site.file && site.function) {
        const char *slash = strrchr(site.file, '/');
        hcl__write(ctx, &place, " (%s:%d)", slash ? slash + 1 : site.file, site.line);
    }
    return hcl__chars(&place);
}

static hcl__code hcl__print_block_step(hcl__rtl *m, const hcl__hw_step *step, hcl__code go) {
    hcl__ctx *ctx = m->ctx;
    const hcl__hw_block *block = step->block;
    int stages = hcl__stage_count(block);
    const char *length = hcl__format(ctx, "%d stage%s", stages, stages > 1 ? "s" : "");
    if (!block->loop) {
        hcl__rtl_heading(m, hcl__format(ctx, "---- Statements%s: %s",
                                        hcl__step_place(ctx, step, step->node), length));
        return hcl__print_rtl_block(m, block, hcl__claim_name(&m->names, "block", ""), go);
    }
    hcl__text loops = {0};
    for (int i = 0; i + 1 < block->counters.count; i++)
        hcl__write(ctx, &loops, "%s, ", block->counters.at[i].holder->name);
    const char *name = hcl__loop_name(block->loop);
    hcl__rtl_heading(m, hcl__format(ctx, "---- Loop %s%s%s: II = %d, %s", hcl__chars(&loops), name,
                                    hcl__step_place(ctx, step, block->loop), block->ii, length));
    return hcl__print_rtl_block(m, block, hcl__claim_name(&m->names, name, "_loop"), go);
}

static hcl__code hcl__print_loop_step(hcl__rtl *m, const hcl__hw_step *step, hcl__code go) {
    hcl__ctx *ctx = m->ctx;
    const hcl__hw_counter *counter = step->counter.holder ? &step->counter : NULL;
    const char *name = counter ? counter->holder->name : "while";
    const char *title = hcl__format(ctx, "%s%s", name, hcl__step_place(ctx, step, step->node));
    const char *stem = hcl__claim_name(&m->names, name, "_loop");
    hcl__rtl_heading(m, hcl__format(ctx, "---- Loop %s, one turn after another", title));
    hcl__code turn = hcl__control_bit(m, "reg", stem, "_turn", NULL);
    hcl__code turned = hcl__print_step(m, step->kids.at[0], turn);

    hcl__rtl_heading(m, hcl__format(ctx, "---- End of loop %s", title));
    hcl__code done = hcl__control_bit(m, "reg", stem, "_done", NULL);
    hcl__code last = hcl__atom("1'b0"), runs = hcl__atom("1'b1"), skips;
    if (counter) {
        last = hcl__declare_last(m, counter);
        runs = hcl__makes_a_trip(m, counter);
        hcl__print_counter(m, counter, last, go, turned);
    }
    if (step->test)
        last = hcl__bit_or(ctx, last, hcl__steady_bits(m, step->test, 1));
    hcl__code enters = hcl__split_go(ctx, go, runs, &skips);
    hcl__drive_control(
        m, turn, 1, hcl__bit_or(ctx, enters, hcl__bit_and(ctx, turned, hcl__bit_not(ctx, last))));
    hcl__drive_control(m, done, 1, hcl__bit_or(ctx, skips, hcl__bit_and(ctx, turned, last)));
    return done;
}

static hcl__code hcl__print_branch_step(hcl__rtl *m, const hcl__hw_step *step, hcl__code go) {
    hcl__ctx *ctx = m->ctx;
    const char *stem = hcl__claim_name(&m->names, "branch", "");
    hcl__code test = hcl__steady_bits(m, step->test, 1), done = hcl__atom("1'b0");
    for (int arm = 0; arm < 2; arm++) {
        hcl__rtl_heading(m,
                         hcl__format(ctx, "---- %s arm of the branch%s", arm ? "Second" : "First",
                                     hcl__step_place(ctx, step, step->node)));
        hcl__code taken = hcl__bit_and(ctx, go, arm ? hcl__bit_not(ctx, test) : test);
        taken = hcl__control_bit(m, "wire", stem, arm ? "_else" : "_then", taken.text);
        done = hcl__bit_or(ctx, done, hcl__print_step(m, step->kids.at[arm], taken));
    }
    return hcl__control_bit(m, "wire", stem, "_done", done.text);
}

/* Whether the last of the kids that `kid` waits for ends in this cycle. */
static hcl__code hcl__way_is_clear(hcl__rtl *m, const hcl__hw_step *kid, hcl__net *ended,
                                   const hcl__code *dones) {
    hcl__code all = hcl__atom("1'b1"), any = hcl__atom("1'b0");
    HCL__EACH(i, kid->after) {
        int other = kid->after.at[i];
        all = hcl__bit_and(m->ctx, all,
                           hcl__bit_or(m->ctx, hcl__net_bits(m, ended, other, 1), dones[other]));
        any = hcl__bit_or(m->ctx, any, dones[other]);
    }
    return kid->after.count == 1 ? any : hcl__bit_and(m->ctx, all, any);
}

static hcl__code hcl__print_parallel_step(hcl__rtl *m, const hcl__hw_step *step, hcl__code go) {
    hcl__ctx *ctx = m->ctx;
    int count = step->kids.count;
    const char *stem = hcl__claim_name(&m->names, "group", "");
    hcl__rtl_heading(
        m, hcl__format(ctx, "---- Processes%s that run at once", hcl__step_place(ctx, step, NULL)));
    hcl__net *ended =
        hcl__declare_net(m, "reg", hcl__claim_name(&m->names, stem, "_ended"), 0, count, NULL);
    hcl__code *dones = HCL__NEW(ctx, hcl__code, count), all = {0};
    HCL__EACH(i, step->kids) {
        const hcl__hw_step *kid = step->kids.at[i];
        hcl__code start = go;
        if (kid->after.count)
            start = hcl__pulse_after(m, stem, "_next", hcl__way_is_clear(m, kid, ended, dones));
        dones[i] = hcl__print_step(m, kid, start);
        all = hcl__joined_bits(ctx, dones[i], all);
    }
    hcl__rtl_heading(m, "---- The processes join");
    all = hcl__rtl_infix(ctx, hcl__whole_net(m, ended), HCL__OR, all);
    hcl__net *over =
        hcl__declare_net(m, "wire", hcl__claim_name(&m->names, stem, "_over"), 0, count, all.text);
    hcl__code joins = hcl__atom(hcl__format(ctx, "&%s", over->name));
    hcl__drive_control(
        m, hcl__whole_net(m, ended), count,
        hcl__choice_code(ctx, joins, hcl__sized(ctx, 0, count), hcl__whole_net(m, over)));
    return hcl__pulse_after(m, stem, "_done", joins);
}

/* Returns the signal that says that it is done. */
static hcl__code hcl__print_step(hcl__rtl *m, const hcl__hw_step *step, hcl__code go) {
    switch (step->kind) {
    case HCL__BLOCK_STEP: return hcl__print_block_step(m, step, go);
    case HCL__LOOP_STEP: return hcl__print_loop_step(m, step, go);
    case HCL__BRANCH_STEP: return hcl__print_branch_step(m, step, go);
    case HCL__CALL_STEP: return hcl__print_call_step(m, step, go);
    default: break;
    }
    if (!step->kids.count)
        return hcl__pulse_after(m, "nothing", "_done", go);
    if (step->kind == HCL__PARALLEL_STEP)
        return hcl__print_parallel_step(m, step, go);
    HCL__EACH(i, step->kids)
        go = hcl__print_step(m, step->kids.at[i], go);
    return go;
}

#endif
