/* hcl/schedule/crossing.h - the options of hcl_to, and the memory banks that a platform has. */
#ifndef HCL__SCHEDULE_CROSSING_H
#define HCL__SCHEDULE_CROSSING_H

#include "../ir/program.h"
#include "../target/platform.h"

/* Reads up to four digits; -1 if there are none. */
static int hcl__take_bank_number(const char **text) {
    size_t digits = strspn(*text, "0123456789");
    int number = digits && digits <= 4 ? (int)strtol(*text, NULL, 10) : -1;
    *text += digits;
    return number;
}

static bool hcl__parse_banks(const char *text, hcl__crossing *crossing) {
    size_t length = strcspn(text, "[");
    for (int kind = HCL__DDR; kind <= HCL__PLRAM; kind++)
        if (strlen(hcl__memory_kind_names[kind]) == length &&
            !strncmp(text, hcl__memory_kind_names[kind], length))
            crossing->memory = (hcl__memory_kind)kind;
    if (!crossing->memory || !text[length])
        return false;
    text += length + 1;
    crossing->first_bank = crossing->last_bank = hcl__take_bank_number(&text);
    if (*text == ':') {
        text++;
        crossing->last_bank = hcl__take_bank_number(&text);
    }
    return crossing->first_bank >= 0 && crossing->last_bank >= crossing->first_bank &&
           !strcmp(text, "]");
}

static hcl__crossing hcl__crossing_of(hcl__ctx *ctx, hcl__to_options options) {
    hcl__crossing crossing = {.mode = options.mode, .width = (int)options.width};
    if (options.mode != HCL_BURST && options.mode != HCL_STREAM)
        hcl__fail(ctx, ctx->site,
                  "%d is not a way to transfer" HCL__HELP "give .mode = HCL_BURST or HCL_STREAM",
                  (int)options.mode);
    if (options.width && (options.width < 8 || options.width > HCL__WIDEST_PORT ||
                          options.width & (options.width - 1)))
        hcl__fail(ctx, ctx->site,
                  "a port cannot be %" PRId64 " bits wide" HCL__HELP
                  "give .width a power of two from 8 to %d",
                  options.width, HCL__WIDEST_PORT);
    if (options.memory && !hcl__parse_banks(options.memory, &crossing))
        hcl__fail(ctx, ctx->site,
                  "'%s' does not name a memory bank" HCL__HELP
                  "give .memory such as \"DDR[1]\", \"HBM[2]\", \"HBM[0:3]\" or \"PLRAM[0]\"",
                  options.memory);
    return crossing;
}

/* "HBM[0:3]" */
static const char *hcl__banks_text(hcl__ctx *ctx, hcl__crossing crossing) {
    const char *last =
        crossing.last_bank > crossing.first_bank ? hcl__format(ctx, ":%d", crossing.last_bank) : "";
    return hcl__format(ctx, "%s[%d%s]", hcl__memory_kind_names[crossing.memory],
                       crossing.first_bank, last);
}

static int hcl__bank_count(const hcl__platform *platform, hcl__memory_kind kind) {
    return kind == HCL__DDR   ? platform->ddr_banks
           : kind == HCL__HBM ? platform->hbm_banks
                              : platform->plram_banks;
}

static double hcl__bank_bytes(const hcl__platform *platform, hcl__memory_kind kind) {
    return kind == HCL__DDR ? ldexp(platform->ddr_gib, 30) : ldexp(1, kind == HCL__HBM ? 28 : 17);
}

/* Why the platform cannot keep that many bytes there, with a help line; or NULL. */
static const char *hcl__bank_obstacle(hcl__ctx *ctx, const hcl__platform *platform,
                                      hcl__crossing crossing, double bytes) {
    const char *asked = hcl__banks_text(ctx, crossing);
    if (crossing.last_bank >= hcl__bank_count(platform, crossing.memory)) {
        hcl__text all = {0};
        for (int kind = HCL__DDR; kind <= HCL__PLRAM; kind++) {
            hcl__crossing every = {.memory = (hcl__memory_kind)kind};
            every.last_bank = hcl__bank_count(platform, every.memory) - 1;
            if (every.last_bank >= 0)
                hcl__write(ctx, &all, "%s%s", all.length ? ", " : "choose among ",
                           hcl__banks_text(ctx, every));
        }
        return hcl__format(ctx, "%s has no %s" HCL__HELP "%s", platform->name, asked,
                           all.length ? all.chars
                                      : "it has no banks to choose among; remove .memory");
    }
    if (crossing.last_bank > crossing.first_bank && crossing.memory != HCL__HBM)
        return hcl__format(
            ctx, "a buffer cannot span %s" HCL__HELP "name one bank; only HBM takes a range",
            asked);
    double room =
        hcl__bank_bytes(platform, crossing.memory) * (crossing.last_bank - crossing.first_bank + 1);
    if (bytes > room)
        return hcl__format(ctx,
                           "%s holds %.0f bytes, and would need %.0f" HCL__HELP
                           "name a larger memory, or a range of HBM banks",
                           asked, room, bytes);
    return NULL;
}

#endif
