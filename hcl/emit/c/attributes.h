/* hcl/emit/c/attributes.h - what the two OpenCL compilers are told of loops and memories. hcl has
 * unrolled what was to be unrolled. A request that a compiler cannot be told draws a notice. */
#ifndef HCL__EMIT_C_ATTRIBUTES_H
#define HCL__EMIT_C_ATTRIBUTES_H

#include "../../analysis/distance.h"
#include "../../hw/homes.h"
#include "printer.h"

static hcl__site hcl__memory_site(hcl__ir alloc) {
    return alloc->as.memory->site.file ? alloc->as.memory->site : alloc->symbol->site;
}

static void hcl__tell_of_unstated_storage(hcl__c_file *f, hcl__ir alloc) {
    hcl__notice(f->ctx, hcl__memory_site(alloc),
                "%s has no way to state this kind of memory for '%s', so its compiler chooses",
                hcl__backend_names[f->backend], alloc->symbol->origin->name);
}

/* ---- Intel ---- */

/* The fewest iterations of a flattened nest between a write of the array and another access to that
 * element; INT64_MAX if there are none. */
static int64_t hcl__safe_length(hcl__ctx *ctx, hcl__nodes nest, hcl__sym array) {
    enum { hcl__most_accesses = 32 };
    const hcl__facts *facts = NULL;
    HCL__EACH(i, nest)
        facts = hcl__knowing(ctx, facts, nest.at[i], true);
    hcl__accesses all = hcl__accesses_in(ctx, hcl__last(nest.at[nest.count - 1]), facts, array);
    int64_t least = all.count > hcl__most_accesses ? 1 : INT64_MAX;
    HCL__EACH(level, nest)
        HCL__EACH(i, all)
            for (int j = 0; j < all.count && least > 1; j++)
                if (hcl__accesses_conflict(all.at[i].node, all.at[j].node, false))
                    least =
                        hcl__min64(least, hcl__distance_at(ctx, nest, level, all.at[i], all.at[j]));
    return least;
}

/* What is proved of each array that a pipeline reads and writes. It holds for the whole nest, so it
 * is true whether or not aoc coalesces that. */
static void hcl__ivdep_pragmas(hcl__c_file *f, hcl__nodes nest) {
    hcl__ctx *ctx = f->ctx;
    hcl__uses uses = hcl__free_uses(ctx, nest.at[nest.count - 1]);
    HCL__EACH(i, uses) {
        hcl__sym array = uses.at[i].symbol;
        if (uses.at[i].access != (HCL__READS | HCL__WRITES) || !array->rank ||
            hcl__get(&f->registers, array))
            continue;
        int64_t length = hcl__safe_length(ctx, nest, array);
        if (length > 1)
            hcl__source_line(&f->source, "#pragma ivdep%s array(%s)",
                             length < INT64_MAX ? hcl__format(ctx, " safelen(%" PRId64 ")", length)
                                                : "",
                             hcl__identifier_of(&f->source, array));
    }
}

/* aoc pipelines every loop, and takes an `ii` as a demand, so only a stated one is passed on. */
static void hcl__intel_loop_pragmas(hcl__c_file *f, hcl__ir loop) {
    hcl__nodes around = f->source.loops, nest = {around.at + around.count - 1, 1, 0};
    for (; nest.at > around.at && hcl__joins_loop(nest.at[-1], nest.at[0]); nest.count++)
        nest.at--;
    hcl__ir innermost = loop;
    int levels = 1;
    for (; hcl__joins_loop(innermost, hcl__inside_stages(hcl__last(innermost))); levels++)
        innermost = hcl__inside_stages(hcl__last(innermost));
    if (nest.count == 1 && levels > 1)
        hcl__source_line(&f->source, "#pragma loop_coalesce %d", levels);
    if (loop->as.loop->pipelined && loop->op == HCL__FOR)
        hcl__ivdep_pragmas(f, nest);
    if (loop->as.loop->pipelined && loop->as.loop->ii)
        hcl__source_line(&f->source, "#pragma ii %" PRId64, loop->as.loop->ii);
}

/* aoc divides the last dimension, by a power of two; pass/kernels/banks.h arranges for that. */
static void hcl__add_intel_memory(hcl__c_file *f, hcl__text *list, hcl__ir alloc) {
    hcl__ctx *ctx = f->ctx;
    hcl__sym array = alloc->symbol;
    const hcl__memory *memory = alloc->as.memory;
    int64_t banks = hcl__banks_along(memory, array->rank - 1), width = array->type.bits / 8;
    if (array->table) {
        if (memory->storage)
            hcl__tell_of_unstated_storage(f, alloc);
        return;
    }
    if (hcl__is_built_of_registers(alloc)) {
        hcl__put(ctx, &f->registers, array, alloc);
        hcl__write_item(ctx, list, ", ", "register");
        return;
    }
    if (memory->storage == HCL_URAM)
        hcl__tell_of_unstated_storage(f, alloc);
    else if (memory->storage)
        hcl__write(ctx, list, "memory(\"%s\")", memory->storage == HCL_BRAM ? "BLOCK_RAM" : "MLAB");
    if (banks > 1)
        hcl__write_item(ctx, list, ", ", hcl__format(ctx, "numbanks(%" PRId64 ")", banks));
    if (banks > 1 && !(width & (width - 1)))
        hcl__write(ctx, list, ", bankwidth(%" PRId64 ")", width);
}

/* ---- AMD ---- */

static void hcl__xilinx_loop_attributes(hcl__c_file *f, hcl__ir loop) {
    const hcl__loop *marks = loop->as.loop;
    int64_t trips;
    if (marks->pipelined)
        hcl__source_line(&f->source, "__attribute__((xcl_pipeline_loop(%" PRId64 ")))",
                         marks->ii ? marks->ii : hcl__max64(marks->interval, 1));
    if (loop->op == HCL__WHILE || hcl__const_trips(loop, &trips))
        return;
    trips = hcl__int_saturated(hcl__most_trips(f->ctx, loop));
    if (trips < INT32_MAX) /* for the reports, which otherwise give no latency */
        hcl__source_line(&f->source, "__attribute__((xcl_loop_tripcount(0, %" PRId64 ")))", trips);
}

/* Dimensions count from 1, and 0 means all. */
static void hcl__add_xilinx_memory(hcl__c_file *f, hcl__text *list, hcl__ir alloc) {
    hcl__ctx *ctx = f->ctx;
    const hcl__memory *memory = alloc->as.memory;
    if (hcl__is_built_of_registers(alloc)) {
        hcl__write(ctx, list, "xcl_array_partition(complete, 0)");
        return;
    }
    if (memory->storage)
        hcl__tell_of_unstated_storage(f, alloc);
    for (int d = 0; d < alloc->symbol->rank; d++) {
        int64_t banks = hcl__banks_along(memory, d);
        const char *how =
            banks >= alloc->symbol->dims[d]
                ? "complete"
                : hcl__format(ctx, "%s, %" PRId64,
                              memory->dims[d].kind == HCL__CYCLIC ? "cyclic" : "block", banks);
        if (banks > 1)
            hcl__write_item(ctx, list, ", ",
                            hcl__format(ctx, "xcl_array_partition(%s, %d)", how, d + 1));
    }
}

/* ---- Either ---- */

/* What follows the declarator of an array. */
static const char *hcl__c_memory_attributes(hcl__c_file *f, hcl__ir alloc) {
    hcl__text list = {0};
    if (alloc->symbol->rank && f->backend == HCL__INTEL_OPENCL)
        hcl__add_intel_memory(f, &list, alloc);
    if (alloc->symbol->rank && f->backend == HCL__XILINX_OPENCL)
        hcl__add_xilinx_memory(f, &list, alloc);
    return list.length ? hcl__format(f->ctx, " __attribute__((%s))", list.chars) : "";
}

/* Only AMD's reports use labels. Elsewhere a comment says which stage a loop belongs to. */
static bool hcl__c_before_loop(hcl__source *s, hcl__ir loop) {
    hcl__c_file *f = (hcl__c_file *)s;
    if (f->backend == HCL__XILINX_OPENCL) {
        hcl__xilinx_loop_attributes(f, loop);
        return true;
    }
    if (strcmp(s->stage, f->announced) != 0)
        hcl__source_line(s, "// %s", hcl__comment_text(f->ctx, s->stage));
    f->announced = s->stage;
    if (f->backend == HCL__INTEL_OPENCL)
        hcl__intel_loop_pragmas(f, loop);
    return false;
}

#endif
