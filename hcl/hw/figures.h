/* hcl/hw/figures.h - what a design is expected to take: time, traffic and area. */
#ifndef HCL__HW_FIGURES_H
#define HCL__HW_FIGURES_H

#include "circuit.h"

/* In the platform's own units. A logic cell of an iCE40 counts as a LUT, whatever it is used for.
 */
typedef struct {
    double luts, flip_flops, block_rams, ultra_rams, dsps;
} hcl__resources;

/* A loop of the circuit; or a nest, if one pipeline runs it all. Counts stop at INT64_MAX. */
typedef struct {
    hcl__ir loop;      /* the innermost FOR, or the WHILE */
    hcl__nodes nest;   /* the FORs that it runs as one, outermost first */
    hcl__sym stage;    /* the innermost stage or process around it, or else its function */
    int level;         /* how many loops are around it */
    int64_t runs;      /* how often it starts */
    int64_t trips;     /* of all its runs together */
    int64_t cycles;    /* likewise, with no wait for a FIFO */
    int64_t ii, depth; /* of a loop around other steps, both are the cycles of a mean turn */
    bool is_pipelined;
    bool is_assumed; /* its trips depend on data */
    hcl__interval_limit limit;
} hcl__loop_figures;

typedef struct {
    hcl__sym channel;
    hcl__sym writer, reader; /* stages */
    int64_t depth;
    double words; /* that pass through it */
    int bits;     /* of a word */
} hcl__fifo_figures;

/* All the banks of a tensor, in elements. */
typedef struct {
    hcl__sym tensor;
    const char *name; /* unique among them */
    bool is_off_chip;
    bool is_bound; /* data decides some accesses, and all are counted */
    double reads, writes;
    hcl__symbols readers, writers; /* stages */
} hcl__tensor_figures;

/* What was taken for granted where data decides. */
typedef struct {
    hcl__site site;
    const char *text;
} hcl__assumption;

typedef HCL__LIST(hcl__assumption) hcl__assumptions;

typedef struct {
    int64_t cycles;                     /* of the parts on the device, in turn */
    HCL__LIST(hcl__loop_figures) loops; /* in program order, outer ones first */
    HCL__LIST(hcl__fifo_figures) fifos;
    HCL__LIST(hcl__tensor_figures) tensors;
    hcl__assumptions assumptions; /* of the cycles */
    hcl__assumptions caveats;     /* of the traffic */
    hcl__resources resources;
    double cost; /* the resources as one number: LUTs, with the rest at what they are worth */
} hcl__estimate;

enum { HCL__RESOURCE_KINDS = 5 };

static double hcl__resource_at(hcl__resources r, int kind) {
    return (double[]){r.luts, r.flip_flops, r.block_rams, r.ultra_rams, r.dsps}[kind];
}

static hcl__resources hcl__whole_chip(const hcl__platform *p) {
    return (hcl__resources){(double)p->luts, (double)p->flip_flops, (double)p->block_rams,
                            (double)p->ultra_rams, (double)p->dsps};
}

#endif
