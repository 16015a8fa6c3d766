/* hcl/run/report/findings.h - all that a report says, and the words that its forms share. */
#ifndef HCL__RUN_REPORT_FINDINGS_H
#define HCL__RUN_REPORT_FINDINGS_H

#include "../../hw/estimate.h"
#include "synthesis.h"

typedef struct {
    const char *name;
    hcl__target target;
    bool is_hardware; /* for a processor there are only loops and traffic */
    hcl__estimate figures;
    hcl__syntheses syntheses;
    hcl__strings notes;
} hcl__findings;

/* `absent` stands for a negative one. */
static const char *hcl__count_text(hcl__ctx *ctx, double count, const char *absent) {
    return count < 0 ? absent : hcl__format(ctx, "%" PRId64, hcl__whole_count(count));
}

static const char *hcl__tenths_text(hcl__ctx *ctx, double value, const char *absent) {
    int64_t tenths = hcl__whole_count(fmax(value, 0) * 10);
    return value < 0 ? absent : hcl__format(ctx, "%" PRId64 ".%d", tenths / 10, (int)(tenths % 10));
}

/* Without control characters, which would break a line or steer a terminal. */
static const char *hcl__printable_text(hcl__ctx *ctx, const char *text) {
    char *copy = hcl__copy(ctx, text, strlen(text) + 1);
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    return copy;
}

/* The tensor's, unless several FIFOs carry that. */
static const char *hcl__fifo_row_name(const hcl__estimate *figures, int index) {
    hcl__sym channel = figures->fifos.at[index].channel;
    HCL__EACH(i, figures->fifos)
        if (i != index && figures->fifos.at[i].channel->origin == channel->origin)
            return channel->name;
    return channel->origin->name;
}

static const char *hcl__end_name(hcl__sym stage) {
    return stage ? stage->origin->name : "";
}

/* The line that the user wrote the loop on, where there is one. */
static hcl__site hcl__site_of_row(const hcl__loop_figures *loop) {
    hcl__sym counter = loop->loop->symbol;
    return counter && counter->origin->site.file ? counter->origin->site : loop->loop->site;
}

#endif
