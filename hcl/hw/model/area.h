/* hcl/hw/model/area.h - the resources of a circuit: its blocks, its holders and its control. */
#ifndef HCL__HW_MODEL_AREA_H
#define HCL__HW_MODEL_AREA_H

#include "../holders.h"
#include "area_gates.h"

/* How many gates and calls use a holder's ports; [1] are those that write. */
typedef struct {
    int users[2];
} hcl__holder_demand;

typedef struct {
    hcl__ctx *ctx;
    hcl__target target;
    hcl__fabric fabric;
    hcl__map bills;   /* by machine, with those of its callees */
    hcl__map copies;  /* callee -> int: how many the present machine has */
    hcl__map sources; /* a parameter -> the holder that the latest call bound it to */
    hcl__holder_demand *demands;
    hcl__bill *bill;
} hcl__area_pricer;

static double hcl__address_width(int64_t words) {
    return ceil(log2((double)words));
}

/* ---- Memories ---- */

/* The fewest blocks that hold it, in `*rows` of which one is chosen by the address. */
static double hcl__blocks_for(const hcl__area_pricer *p, int64_t words, int bits, int64_t *rows) {
    int64_t size = p->target.platform->block_ram_bits, least = INT64_MAX;
    int widest = size == 4096 ? 16 : size == 20480 ? 40 : 36, narrowest = size == 4096 ? 2 : 1;
    for (int64_t width = widest, depth = size / widest; width >= narrowest;
         width /= 2, depth *= 2) {
        int64_t blocks = hcl__ceil_div(words, depth) * hcl__ceil_div(bits, width);
        if (blocks <= least)
            *rows = hcl__ceil_div(words, depth);
        least = hcl__min64(least, blocks);
    }
    return (double)least;
}

/* Synthesis takes the cheapest of flip-flops, LUT RAM and blocks, unless it is told. */
static void hcl__bill_memory(hcl__area_pricer *p, const hcl__holder *memory, int copies) {
    hcl__bill *bill = p->bill;
    int bits = memory->type.bits;
    int64_t rows = 1;
    double words = (double)memory->words, all = words * bits * copies;
    double blocks = hcl__blocks_for(p, memory->words, bits, &rows) * copies;
    double lut_rams = ceil(words / 16) * ceil(bits / 4.0) * 4 * copies;
    bool is_ice40 = p->fabric == HCL__ICE40_FABRIC;
    bool is_small = memory->contents ? all / 16 < blocks * (is_ice40 ? 64 : 128)
                    : is_ice40       ? all / copies < blocks * 64
                               : lut_rams < blocks * (p->fabric == HCL__ECP5_FABRIC ? 128 : 72);
    if (memory->storage == HCL_URAM) {
        bill->fixed.ultra_rams += ceil(words / 4096) * ceil(bits / 72.0);
    } else if (memory->storage ? memory->storage == HCL_BRAM : !is_small) {
        bill->fixed.block_rams += blocks;
        bill->parts[HCL__CHOICE_BIT] += (double)(rows - 1) * (bits * 0.7 + 1) * copies;
    } else {
        bool is_plain = is_ice40 && !memory->contents;
        bill->parts[HCL__TABLE_BIT] += memory->contents ? all : 0;
        bill->parts[HCL__LUT_RAM_WORDS] += memory->contents ? 0 : lut_rams;
        bill->parts[HCL__CHOICE_BIT] += is_plain ? all * 0.8 + words
                                        : memory->contents
                                            ? 0
                                            : (ceil(words / 16) - 1) * (bits * 0.7 + 1) * copies;
        hcl__bill_registers(bill, bits * copies + (is_plain ? all / copies : 0),
                            is_plain ? all / copies : 0);
    }
}

static void hcl__bill_fifo(hcl__area_pricer *p, hcl__holder fifo) {
    double depth = (double)fifo.words, bits = fifo.type.bits;
    if (fifo.words <= HCL__DEEPEST_REGISTERS) {
        hcl__bill_control(p->bill, depth + 1);
        hcl__bill_registers(p->bill, depth * bits, bits);
        p->bill->parts[HCL__CHOICE_BIT] += (depth - 1) * bits;
        return;
    }
    hcl__bill_memory(p, &fifo, 1);
    hcl__bill_control(p->bill, 8);
    hcl__bill_registers(p->bill, 3 * hcl__address_width(fifo.words), 0);
    p->bill->parts[HCL__COUNTER_BIT] += 3.5 * hcl__address_width(fifo.words);
}

static void hcl__bill_holder(hcl__area_pricer *p, const hcl__holder *holder, bool is_top) {
    hcl__holder_demand demand = p->demands[holder->index];
    double bits = holder->type.bits, address = hcl__address_width(holder->words);
    double readers = fmax(demand.users[0] - holder->read_ports, 0);
    double writers = fmax(demand.users[1] - holder->write_ports, 0);
    bool has_address = holder->kind == HCL__RAM || holder->kind == HCL__MEMORY_PORT;
    p->bill->parts[HCL__CHOICE_BIT] +=
        writers * bits + (has_address ? (readers + writers) * address : 0);
    if (holder->kind == HCL__STREAM_PORT && is_top && holder->write_ports) {
        hcl__bill_fifo(p, (hcl__holder){.type = holder->type, .words = 2});
        hcl__bill_registers(p->bill, address + 1, 0);
        p->bill->parts[HCL__COUNTER_BIT] += address + 1;
    }
    if (holder->parameter >= 0)
        return;
    if (holder->kind == HCL__REGISTER && holder->read_ports && demand.users[1])
        hcl__bill_registers(p->bill, bits, demand.users[1] > 1 ? 0 : bits);
    else if (holder->kind == HCL__FIFO)
        hcl__bill_fifo(p, *holder);
    else if (holder->kind == HCL__RAM && holder->read_ports)
        hcl__bill_memory(p, holder, p->fabric == HCL__VENDOR_FABRIC ? 1 : holder->read_ports);
}

/* ---- Steps ---- */

static void hcl__bill_counter(hcl__area_pricer *p, hcl__hw_counter counter) {
    double bits = counter.holder->type.bits;
    hcl__bill_control(p->bill, 1);
    hcl__bill_registers(p->bill, bits, 0);
    p->bill->parts[HCL__COUNTER_BIT] += bits;
    p->bill->parts[HCL__CARRY_CHAIN] += bits > 2;
    if (hcl__is_constant_gate(counter.lo) && hcl__is_constant_gate(counter.hi))
        return;
    hcl__bill_comparison(p->bill, HCL__LT, counter.lo, counter.hi);
    p->bill->parts[HCL__SUM_BIT] += hcl__is_constant_gate(counter.hi) ? 0 : bits;
    p->bill->parts[HCL__CHOICE_BIT] += bits;
}

static void hcl__add_bill(hcl__bill *sum, const hcl__bill *more) {
    for (int i = 0; i < HCL__LOGIC_PART_COUNT; i++)
        sum->parts[i] += more->parts[i];
    sum->fixed.flip_flops += more->fixed.flip_flops;
    sum->fixed.block_rams += more->fixed.block_rams;
    sum->fixed.ultra_rams += more->fixed.ultra_rams;
    sum->fixed.dsps += more->fixed.dsps;
}

static void hcl__bill_call(hcl__area_pricer *p, const hcl__hw_step *call) {
    int *copies = HCL__RECORD(p->ctx, &p->copies, call->callee, int);
    bool is_shared = call->instance < *copies;
    for (; *copies <= call->instance; ++*copies)
        hcl__add_bill(p->bill, hcl__get(&p->bills, call->callee));
    hcl__bill_control(p->bill, 1 + is_shared);
    HCL__EACH(i, call->bindings) {
        hcl__hw_binding binding = call->bindings.at[i];
        bool is_given =
            !binding.holder || (binding.parameter->read_ports &&
                                hcl__get(&p->sources, binding.parameter) != binding.holder);
        hcl__put(p->ctx, &p->sources, binding.parameter, binding.holder);
        p->bill->parts[HCL__CHOICE_BIT] += is_shared && is_given ? binding.parameter->type.bits : 0;
        if (!binding.holder)
            continue;
        int ports = binding.parameter->read_ports + binding.parameter->write_ports;
        p->demands[binding.holder->index].users[0] += binding.parameter->read_ports;
        p->demands[binding.holder->index].users[1] += binding.parameter->write_ports;
        p->bill->parts[HCL__SUM_BIT] +=
            binding.value ? ports * hcl__address_width(binding.holder->words) : 0;
    }
}

static void hcl__bill_step(hcl__area_pricer *p, const hcl__hw_step *step) {
    const hcl__hw_block *block = step->block;
    if (block) {
        hcl__bill_gates(p->ctx, p->fabric, block, p->bill);
        hcl__bill_control(p->bill, hcl__stage_count(block) + 1);
        HCL__EACH(i, block->counters)
            hcl__bill_counter(p, block->counters.at[i]);
        HCL__EACH(i, block->gates) {
            const hcl__gate *gate = block->gates.at[i];
            if (gate->holder)
                p->demands[gate->holder->index].users[hcl__gate_gives_data(gate)]++;
        }
    }
    if (step->counter.holder)
        hcl__bill_counter(p, step->counter);
    if (step->kind == HCL__CALL_STEP)
        hcl__bill_call(p, step);
    if (step->kind == HCL__LOOP_STEP || step->kind == HCL__PARALLEL_STEP)
        hcl__bill_control(p->bill, step->kids.count + 1);
    HCL__EACH(i, step->kids)
        hcl__bill_step(p, step->kids.at[i]);
}

/* Adds to the sum. A vendor's shell, and the adapters between a kernel and its bus, are left out.
 */
static void hcl__bill_circuit(hcl__ctx *ctx, const hcl__circuit *circuit, hcl__bill *sum) {
    hcl__area_pricer p = {ctx, circuit->target, .fabric = hcl__fabric_of(circuit->target.platform)};
    HCL__EACH(i, circuit->machines) {
        const hcl__hw_machine *machine = circuit->machines.at[i];
        p.bill = HCL__RECORD(ctx, &p.bills, machine, hcl__bill);
        p.copies = (hcl__map){0};
        p.demands = HCL__NEW(ctx, hcl__holder_demand, machine->holders.count);
        hcl__bill_step(&p, machine->body);
        HCL__EACH(j, machine->holders)
            hcl__bill_holder(&p, machine->holders.at[j], i + 1 == circuit->machines.count);
        if (i + 1 == circuit->machines.count)
            hcl__add_bill(sum, p.bill);
    }
}

static hcl__resources hcl__resources_of(const hcl__bill *bill, const hcl__platform *platform) {
    hcl__resources used = bill->fixed;
    for (int i = 0; i < HCL__LOGIC_PART_COUNT; i++)
        used.luts += fmax(bill->parts[i], 0) * hcl__logic_prices[i][hcl__fabric_of(platform)];
    used.luts = ceil(used.luts);
    used.flip_flops = ceil(used.flip_flops);
    return used;
}

#endif
