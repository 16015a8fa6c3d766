/* hcl/emit/verilog/stages.h - the logic and registers of a block, stage by stage. */
#ifndef HCL__EMIT_VERILOG_STAGES_H
#define HCL__EMIT_VERILOG_STAGES_H

#include "../../hw/handover.h"
#include "../templates.h"
#include "values.h"

typedef struct {
    hcl__gates gates;   /* that start in it */
    hcl__gates carried; /* whose values are loaded into a register as it ends */
    bool may_wait;
    hcl__code waits;      /* when it cannot move, whatever later stages do */
    const char *stall;    /* the wire that holds it up; NULL if nothing does */
    hcl__strings clocked; /* what happens at its enable */
    hcl__strings writes;  /* what happens only as it moves */
} hcl__rtl_stage;

typedef struct {
    hcl__datapath d;
    const char *name;
    int count;
    hcl__rtl_stage *stages;
    hcl__net *valid, *moves; /* a bit for each stage */
    hcl__map accesses;       /* holder -> its loads and stores, in the order of their stages */
} hcl__pipe;

enum { HCL__LONGEST_INLINE = 48, HCL__SHORTEST_DELAY_LINE = 4 };

static hcl__code hcl__stage_valid(hcl__pipe *p, int stage) {
    return hcl__net_bits(p->d.m, p->valid, stage, 1);
}

static hcl__code hcl__stage_moves(hcl__pipe *p, int stage) {
    return hcl__net_bits(p->d.m, p->moves, stage, 1);
}

/* Of data registers. One that serves for a single stage may as well take what an empty one has. */
static hcl__code hcl__stage_enable(hcl__pipe *p, int stage) {
    const char *stall = p->stages[stage].stall;
    if (p->d.stride > 1)
        return hcl__stage_moves(p, stage);
    return stall ? hcl__bit_not(p->d.m->ctx, hcl__atom(stall)) : hcl__atom("1'b1");
}

static const char *hcl__result_word(hcl__op op) {
    switch (op) {
    case HCL__ADD: return "sum";
    case HCL__SUB: return "difference";
    case HCL__MUL: return "product";
    case HCL__DIV: return "quotient";
    case HCL__MOD: return "remainder";
    case HCL__NEG: return "negated";
    case HCL__SELECT: return "choice";
    case HCL__SHL:
    case HCL__SHR: return "shifted";
    default: break;
    }
    if (hcl__ops[op].accepts == HCL__ON_COMPARES || hcl__ops[op].accepts == HCL__ON_TRUTHS)
        return "test";
    return hcl__is_bitwise_op(op) ? "bits" : hcl__ops[op].spelling;
}

/* Each value has a stem of its own, to which its registers add the stage that they feed. */
static const char *hcl__value_stem(hcl__pipe *p, const hcl__gate *gate) {
    hcl__rtl *m = p->d.m;
    hcl__tapped *value = &p->d.values[gate->index];
    if (value->name)
        return value->name;
    if (gate->kind == HCL__READ_GATE || gate->kind == HCL__COUNTER_GATE)
        return value->name = hcl__holder_net(m, gate->holder, HCL__VALUE, 0)->name;
    if (gate->name || !gate->holder)
        return value->name = hcl__claim_name(
                   &m->names, gate->name ? gate->name : hcl__result_word(gate->op), "");
    return value->name = hcl__claim_name(&m->names, gate->holder->name, "_word");
}

static void hcl__print_unit(hcl__pipe *p, const hcl__gate *gate, hcl__tap *tap) {
    hcl__rtl *m = p->d.m;
    hcl__ctx *ctx = m->ctx;
    hcl__hw_unit unit = hcl__unit_of(gate);
    hcl__type a = gate->operands[0]->type, b = gate->operands[gate->count - 1]->type;
    hcl__type y = hcl__kept_type(gate);
    hcl__text ports = {0};
    if (unit.latency && !p->d.is_measuring) {
        hcl__code first = hcl__stage_enable(p, gate->start), all = {0};
        bool is_uniform = true;
        for (int k = 0; k < unit.latency; k++) {
            hcl__code enable = hcl__stage_enable(p, gate->start + k);
            is_uniform &= !strcmp(enable.text, first.text);
            all = hcl__joined_bits(ctx, enable, all);
        }
        if (p->d.stride > 1)
            all = hcl__net_bits(m, p->moves, gate->start, unit.latency);
        hcl__write(ctx, &ports, ".clk(clk), .en(%s), ",
                   (is_uniform ? hcl__repeated_bit(ctx, first, unit.latency) : all).text);
    }
    for (int i = 0; i < gate->count; i++)
        hcl__write(ctx, &ports, ".%c(%s), ", 'a' + i,
                   hcl__operand_bits(&p->d, gate, i, 0, (i ? b : a).bits).text);
    if (p->d.is_measuring)
        return;
    const char *parameters = hcl__unit_parameters(ctx, gate->op, a, b, y, gate->node);
    if (gate->op == HCL__POPCOUNT) {
        parameters = hcl__format(ctx, ".A(%d), .Y(%d)", a.bits, y.bits);
        hcl__use_fixed_module(m, hcl__template_verilog_hcl_popcount_v);
    }
    tap->net = hcl__declare_net(m, "wire", hcl__value_stem(p, gate), 0, y.bits, NULL);
    hcl__rtl_line(m, "%s %s%s%s%s (%s.y(%s));", unit.module, *parameters ? "#(" : "", parameters,
                  *parameters ? ") " : "", hcl__claim_name(&m->names, tap->net->name, "_inst"),
                  ports.chars, tap->net->name);
}

static void hcl__print_logic(hcl__pipe *p, const hcl__gate *gate, hcl__tap *tap) {
    hcl__rtl *m = p->d.m;
    int lo = 0, hi = gate->type.bits;
    hcl__code code;
    if (gate->kind == HCL__LOAD_GATE) {
        code = hcl__operand_bits(&p->d, gate, 0, 0, hcl__address_bits(gate->holder));
        code = hcl__atom(
            hcl__format(m->ctx, "%s(%s)", hcl__wiring_of(m, gate->holder)->name, code.text));
    } else {
        lo = tap->lo, hi = tap->hi;
        hcl__computed_span(gate, &lo, &hi);
        code = hcl__computed_bits(&p->d, gate, lo, hi - lo);
    }
    if (p->d.is_measuring)
        return;
    if (tap->uses == 1 && lo == tap->lo && hi == tap->hi && !gate->name &&
        strlen(code.text) <= HCL__LONGEST_INLINE && !hcl__computes_signed(gate, hi - lo))
        tap->code = code;
    else
        tap->net = hcl__declare_net(m, "wire", hcl__value_stem(p, gate), lo, hi - lo, code.text);
}

static bool hcl__uses_memory_port(const hcl__gate *gate) {
    return (gate->kind == HCL__LOAD_GATE || gate->kind == HCL__STORE_GATE) &&
           gate->holder->kind != HCL__LOGIC_TABLE;
}

/* The gates with which an older iteration can use the gate's port, once stalls have parted them. */
static hcl__gates hcl__rivals_for_port(const hcl__pipe *p, const hcl__gate *gate) {
    const hcl__gates *all = hcl__get(&p->accesses, gate->holder);
    hcl__gates rivals = {0};
    int first = all->count;
    while (first && all->at[first - 1]->start > gate->start + p->d.stride)
        first--;
    for (int i = first; i < all->count; i++)
        if (all->at[i]->kind == gate->kind && all->at[i]->port == gate->port)
            HCL__APPEND(p->d.m->ctx, rivals, all->at[i]);
    return rivals;
}

/* A memory holds its word while the reader waits, unless a rival runs on and reads another. */
static hcl__net *hcl__loaded_word(hcl__pipe *p, const hcl__gate *gate) {
    hcl__rtl *m = p->d.m;
    hcl__net *word = hcl__holder_net(m, gate->holder, HCL__RDATA, gate->port);
    if (!p->stages[gate->start + 1].stall || !hcl__rivals_for_port(p, gate).count)
        return word;
    const char *stem = hcl__value_stem(p, gate);
    hcl__code fresh = hcl__control_bit(m, "reg", stem, "_fresh", NULL);
    hcl__net *kept =
        hcl__declare_net(m, "reg", hcl__claim_name(&m->names, stem, "_kept"), 0, word->bits, NULL);
    hcl__code either =
        hcl__choice_code(m->ctx, fresh, hcl__whole_net(m, word), hcl__whole_net(m, kept));
    word = hcl__declare_net(m, "wire", stem, 0, word->bits, either.text);
    hcl__rtl_line(m, "always @(posedge clk) {%s, %s} <= {%s, %s};", fresh.text, kept->name,
                  hcl__stage_moves(p, gate->start).text, hcl__whole_net(m, word).text);
    return word;
}

static hcl__code hcl__guard_bit(hcl__pipe *p, const hcl__gate *gate, int stage) {
    return gate->guard ? hcl__gate_bits(&p->d, gate->guard, stage, 0, 1) : hcl__atom("1'b1");
}

/* What a gate asks of its holder. */
static void hcl__print_access(hcl__pipe *p, const hcl__gate *gate) {
    hcl__rtl *m = p->d.m;
    hcl__ctx *ctx = m->ctx;
    const hcl__holder *holder = gate->holder;
    hcl__rtl_stage *stage = &p->stages[gate->start];
    bool writes = hcl__gate_gives_data(gate);
    hcl__port_use use = {0};
    hcl__code guard = hcl__guard_bit(p, gate, gate->start);
    if (hcl__uses_memory_port(gate))
        use.address = hcl__operand_bits(&p->d, gate, 0, 0, hcl__address_bits(holder));
    if (writes)
        use.data = hcl__operand_bits(&p->d, gate, gate->count - 1, 0, holder->type.bits);
    if (p->d.is_measuring) {
        if (gate->kind != HCL__WRITE_GATE) /* it is written out more than once */
            hcl__guard_bit(p, gate, gate->start);
        return;
    }
    use.select = hcl__bit_and(ctx, hcl__stage_valid(p, gate->start), guard);
    use.enable = hcl__bit_and(ctx, hcl__stage_moves(p, gate->start), guard);
    if (hcl__is_channel_holder(holder)) {
        hcl__net *ready = hcl__holder_net(m, holder, writes ? HCL__WREADY : HCL__RVALID, 0);
        hcl__code waits = hcl__bit_and(ctx, guard, hcl__bit_not(ctx, hcl__whole_net(m, ready)));
        stage->waits = hcl__bit_or(ctx, stage->waits, waits);
    }
    if (gate->kind != HCL__WRITE_GATE || !hcl__has_one_writer(m, holder)) {
        hcl__use_port(m, holder, writes, gate->port, use);
        return;
    }
    hcl__strings *statements = p->d.stride > 1 ? &stage->clocked : &stage->writes;
    const char *target = hcl__wiring_of(m, holder)->value->name;
    HCL__APPEND(ctx, *statements, hcl__clocked(ctx, guard, target, use.data));
}

static void hcl__print_gate(hcl__pipe *p, const hcl__gate *gate) {
    hcl__rtl *m = p->d.m;
    hcl__tap *tap = p->d.values[gate->index].taps.at;
    if (gate->kind == HCL__WRITE_GATE || hcl__uses_memory_port(gate) ||
        (gate->holder && hcl__is_channel_holder(gate->holder)))
        hcl__print_access(p, gate);
    if (!tap)
        return;
    if (hcl__unit_of(gate).module)
        hcl__print_unit(p, gate, tap);
    else if (gate->kind == HCL__COMPUTE_GATE || gate->holder->kind == HCL__LOGIC_TABLE)
        hcl__print_logic(p, gate, tap);
    else if (p->d.is_measuring)
        return;
    else if (gate->kind == HCL__LOAD_GATE)
        tap->net = hcl__loaded_word(p, gate);
    else
        tap->net = hcl__holder_net(m, gate->holder,
                                   gate->kind == HCL__POP_GATE ? HCL__RDATA : HCL__VALUE, 0);
}

/* Whether the iteration that leaves stage ii - 1 has met an exit. */
static hcl__code hcl__meets_exit(hcl__pipe *p) {
    hcl__code exits = hcl__atom("1'b0");
    HCL__EACH(i, p->d.block->gates)
        if (p->d.block->gates.at[i]->kind == HCL__EXIT_GATE)
            exits = hcl__bit_or(p->d.m->ctx, exits,
                                hcl__guard_bit(p, p->d.block->gates.at[i], p->d.stride - 1));
    return exits;
}

/* Finds the bits that each tap must have. A gate's users come after it. */
static void hcl__measure_taps(hcl__pipe *p) {
    hcl__gates gates = p->d.block->gates;
    p->d.is_measuring = true;
    hcl__meets_exit(p);
    for (int i = gates.count - 1; i >= 0; i--) {
        const hcl__tapped *value = &p->d.values[i];
        for (int k = value->taps.count - 1; k > 0; k--) {
            hcl__tap tap = value->taps.at[k];
            hcl__tap_bits(&p->d, gates.at[i], k - 1, tap.lo, tap.hi - tap.lo);
        }
        hcl__print_gate(p, gates.at[i]);
    }
    p->d.is_measuring = false;
    HCL__EACH(i, gates) {
        HCL__APPEND(p->d.m->ctx, p->stages[gates.at[i]->start].gates, gates.at[i]);
        for (int k = 1; k < p->d.values[i].taps.count; k++)
            HCL__APPEND(p->d.m->ctx, p->stages[hcl__tap_end(&p->d, gates.at[i], k - 1)].carried,
                        gates.at[i]);
    }
}

/* Declares the register that takes the value as the stage ends; or a delay line, if it only passes
 * through several stages that move together. */
static void hcl__carry_value(hcl__pipe *p, const hcl__gate *gate, int stage) {
    hcl__rtl *m = p->d.m;
    hcl__tapped *value = &p->d.values[gate->index];
    int first = (stage - hcl__tap_end(&p->d, gate, 0)) / p->d.stride + 1, last = first;
    hcl__tap *taps = value->taps.at;
    if (!taps[first].uses || taps[first].net) /* it is part of a delay line */
        return;
    while (p->d.stride == 1 && last + 1 < value->taps.count && taps[last].uses == 1 &&
           p->stages[stage + last + 1 - first].stall == p->stages[stage].stall)
        last++;
    int cycles = last + 1 - first < HCL__SHORTEST_DELAY_LINE ? 1 : last + 1 - first;
    hcl__tap *tap = &taps[first + cycles - 1];
    int bits = tap->hi - tap->lo;
    hcl__code source = hcl__tap_bits(&p->d, gate, first - 1, tap->lo, bits);
    const char *name = hcl__claim_name(&m->names, hcl__value_stem(p, gate),
                                       hcl__format(m->ctx, "_s%d", stage + cycles));
    tap->net = hcl__declare_net(m, cycles > 1 ? "wire" : "reg", name, tap->lo, bits, NULL);
    if (cycles == 1) {
        HCL__APPEND(m->ctx, p->stages[stage].clocked,
                    hcl__format(m->ctx, "%s <= %s;", name, source.text));
        return;
    }
    for (int k = 0; k < cycles - 1; k++)
        taps[first + k].uses = 0;
    hcl__use_fixed_module(m, hcl__template_verilog_hcl_delay_v);
    hcl__rtl_line(m,
                  "hcl_delay #(.WIDTH(%d), .CYCLES(%d)) %s (.clk(clk), .en(%s), .a(%s), .y(%s));",
                  bits, cycles, hcl__claim_name(&m->names, name, "_inst"),
                  hcl__stage_enable(p, stage).text, source.text, name);
}

static void hcl__print_clocked(hcl__rtl *m, hcl__code enable, hcl__strings statements) {
    bool always = hcl__is_level(enable, true);
    const char *test = always ? "" : hcl__format(m->ctx, " if (%s)", enable.text);
    if (statements.count == 1 && strncmp(statements.at[0], "if (", 4) != 0) {
        hcl__rtl_line(m, "always @(posedge clk)%s %s", test, statements.at[0]);
        return;
    }
    hcl__rtl_line(m, "always @(posedge clk)%s begin", test);
    HCL__EACH(i, statements)
        hcl__rtl_line(m, "    %s", statements.at[i]);
    hcl__rtl_line(m, "end");
}

static void hcl__print_stage(hcl__pipe *p, int index) {
    hcl__rtl *m = p->d.m;
    hcl__rtl_stage *stage = &p->stages[index];
    size_t before = m->text.length;
    if (p->count > 1)
        hcl__rtl_heading(m, hcl__format(m->ctx, "Stage %d", index));
    size_t after = m->text.length;
    HCL__EACH(i, stage->gates)
        hcl__print_gate(p, stage->gates.at[i]);
    HCL__EACH(i, stage->carried)
        hcl__carry_value(p, stage->carried.at[i], index);
    if (stage->clocked.count)
        hcl__print_clocked(m, hcl__stage_enable(p, index), stage->clocked);
    if (stage->writes.count)
        hcl__print_clocked(m, hcl__stage_moves(p, index), stage->writes);
    if (m->text.length == after)
        m->text.chars[m->text.length = before] = '\0';
}

#endif
