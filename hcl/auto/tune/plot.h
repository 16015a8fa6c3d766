/* hcl/auto/tune/plot.h - draws cost against error as SVG. */
#ifndef HCL__AUTO_TUNE_PLOT_H
#define HCL__AUTO_TUNE_PLOT_H

#include "search.h"

enum { HCL__PLOT_LEFT = 80, HCL__PLOT_RIGHT = 700, HCL__PLOT_TOP = 70, HCL__PLOT_BOTTOM = 410 };

/* The error is on a scale of log2(strain), around the limit. */
typedef struct {
    const hcl__study *study;
    hcl__text svg;
    double least_log, most_log, least_cost, most_cost;
} hcl__plot;

static const char *hcl__xml_text(hcl__ctx *ctx, const char *chars) {
    hcl__text text = {0};
    for (; *chars; chars++)
        hcl__write(ctx, &text, strchr("<>&", *chars) ? "&#%d;" : "%c",
                   *chars < ' ' || *chars > '~' ? '?' : *chars);
    return hcl__chars(&text);
}

/* What lies beyond the scale, as no error at all does, is drawn at its edge. */
static int hcl__plot_x(const hcl__plot *plot, double strain) {
    double share = (log2(strain) - plot->least_log) / (plot->most_log - plot->least_log);
    return HCL__PLOT_LEFT + (int)(fmin(fmax(share, 0), 1) * (HCL__PLOT_RIGHT - HCL__PLOT_LEFT));
}

static int hcl__plot_y(const hcl__plot *plot, double cost) {
    double share = (cost - plot->least_cost) / (plot->most_cost - plot->least_cost);
    return HCL__PLOT_BOTTOM - (int)(share * (HCL__PLOT_BOTTOM - HCL__PLOT_TOP));
}

static bool hcl__is_in_plot(const hcl__plot *plot, const hcl__trial *trial) {
    double cost = trial->verdict->measures.cost;
    return log2(trial->strain[HCL__SEARCHED]) <= plot->most_log && cost >= plot->least_cost &&
           cost <= plot->most_cost;
}

static void hcl__plot_label(hcl__plot *plot, int x, int y, const char *style, const char *text) {
    hcl__write(plot->study->ctx, &plot->svg, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, style,
               hcl__xml_text(plot->study->ctx, text));
}

static void hcl__plot_line(hcl__plot *plot, int x1, int y1, int x2, int y2, const char *style) {
    hcl__write(plot->study->ctx, &plot->svg, "<path d=\"M%d %dL%d %d\" %s/>\n", x1, y1, x2, y2,
               style);
}

static void hcl__plot_dot(hcl__plot *plot, int x, int y, const char *style) {
    hcl__write(plot->study->ctx, &plot->svg, "<circle cx=\"%d\" cy=\"%d\" %s/>\n", x, y, style);
}

static void hcl__plot_trial(hcl__plot *plot, const hcl__trial *trial, const char *style) {
    if (trial && hcl__is_in_plot(plot, trial))
        hcl__plot_dot(plot, hcl__plot_x(plot, trial->strain[HCL__SEARCHED]),
                      hcl__plot_y(plot, trial->verdict->measures.cost), style);
}

/* Returns the step between the marks of the cost. */
static double hcl__choose_plot_scales(hcl__plot *plot, const hcl__tune_outcome *outcome) {
    const hcl__trial *centre = outcome->chosen ? outcome->chosen : outcome->declared;
    double strain = fmin(fmax(centre->strain[HCL__SEARCHED], 1), 1e30);
    double least = centre->verdict->measures.cost, most = least;
    plot->least_log = -5;
    plot->most_log = ceil(log2(strain)) + 5;
    HCL__EACH(i, plot->study->trials) {
        const hcl__trial *trial = plot->study->trials.at[i];
        double place = log2(trial->strain[HCL__SEARCHED]);
        if (trial == outcome->single || (place >= plot->least_log && place <= plot->most_log)) {
            least = fmin(least, trial->verdict->measures.cost);
            most = fmax(most, trial->verdict->measures.cost);
        }
    }
    double span = fmax(most - least, 8), step = pow(10, floor(log10(span / 4)));
    step *= span / step > 20 ? 5 : span / step > 8 ? 2 : 1;
    plot->least_cost = floor(least / step) * step;
    plot->most_cost = (floor(most / step) + 1) * step;
    return step;
}

/* One limit with room in it has its own units. Otherwise the scale shows the strain. */
static void hcl__plot_axes(hcl__plot *plot, double step) {
    hcl__ctx *ctx = plot->study->ctx;
    const hcl__quality_limit *limit = plot->study->limits.at;
    const char *grid = "stroke=\"#e4e4e4\"", *middle = "text-anchor=\"middle\"";
    bool in_units =
        plot->study->limits.count == 1 && limit->bound != (limit->kind == HCL__AGREEMENT ? 1 : 0);
    for (int i = 0; plot->least_cost + (i - 0.5) * step < plot->most_cost; i++) {
        double cost = plot->least_cost + i * step;
        int y = hcl__plot_y(plot, cost);
        hcl__plot_line(plot, HCL__PLOT_LEFT, y, HCL__PLOT_RIGHT, y, grid);
        hcl__plot_label(plot, HCL__PLOT_LEFT - 8, y + 4, "text-anchor=\"end\"",
                        hcl__format(ctx, "%.0f", cost));
    }
    for (int log = -4; log <= plot->most_log;
         log += log < 0 ? 2 : 2 + 2 * (int)(plot->most_log / 16)) {
        double strain = exp2(log), value = !in_units ? strain : hcl__error_at_strain(limit, strain);
        int x = hcl__plot_x(plot, strain);
        hcl__plot_line(plot, x, HCL__PLOT_TOP, x, HCL__PLOT_BOTTOM,
                       log ? grid : "stroke=\"#c0392b\" stroke-dasharray=\"6 4\"");
        if (value >= 0)
            hcl__plot_label(plot, x, HCL__PLOT_BOTTOM + 18, middle,
                            hcl__format(ctx, "%.4g", value));
    }
    hcl__plot_label(plot, hcl__plot_x(plot, 1) + 6, HCL__PLOT_TOP + 14, "fill=\"#c0392b\"",
                    "limit");
    hcl__plot_label(plot, (HCL__PLOT_LEFT + HCL__PLOT_RIGHT) / 2, HCL__PLOT_BOTTOM + 42, middle,
                    hcl__format(ctx, "%s on the searched samples",
                                in_units ? limit->name : "worst error over its limit"));
    hcl__plot_label(plot, -(HCL__PLOT_TOP + HCL__PLOT_BOTTOM) / 2, 18,
                    "text-anchor=\"middle\" transform=\"rotate(-90)\"", "estimated cost, in LUTs");
}

static void hcl__plot_front(hcl__plot *plot, hcl__trials front, const char *style) {
    const char *stroke = "stroke=\"#1f66b3\" stroke-width=\"1.5\"";
    for (int i = 0, x = 0, y = 0; i < front.count; i++) {
        if (!hcl__is_in_plot(plot, front.at[i]))
            continue;
        int next_x = hcl__plot_x(plot, front.at[i]->strain[HCL__SEARCHED]);
        int next_y = hcl__plot_y(plot, front.at[i]->verdict->measures.cost);
        if (x) {
            hcl__plot_line(plot, x, y, x, next_y, stroke);
            hcl__plot_line(plot, x, next_y, next_x, next_y, stroke);
        }
        x = next_x, y = next_y;
        hcl__plot_dot(plot, x, y, style);
    }
}

static const char *hcl__plot_of_outcome(const hcl__study *study, const hcl__tune_outcome *outcome) {
    const char *const marks[][2] = {
        {"trial", "r=\"2\" fill=\"#b5b5b5\""},
        {"front", "r=\"3\" fill=\"#1f66b3\""},
        {"one width", "r=\"3\" fill=\"#e08a00\""},
        {"best width", "r=\"7\" fill=\"none\" stroke=\"#e08a00\" stroke-width=\"2\""},
        {outcome->is_met ? "chosen" : "closest",
         "r=\"7\" fill=\"none\" stroke=\"#1a8a3c\" stroke-width=\"2.5\""}};
    hcl__ctx *ctx = study->ctx;
    hcl__plot plot = {.study = study};
    hcl__write(ctx, &plot.svg,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"730\" height=\"465\" "
               "font-family=\"sans-serif\" font-size=\"12\">\n"
               "<rect width=\"730\" height=\"465\" fill=\"white\"/>\n");
    hcl__plot_label(&plot, HCL__PLOT_LEFT, 26, "font-size=\"15\" font-weight=\"bold\"",
                    hcl__format(ctx, "%s on %s: cost against error", study->base->name,
                                study->base->target.platform->name));
    for (int i = 0; i < HCL__COUNT_OF(marks); i++) {
        hcl__plot_dot(&plot, HCL__PLOT_LEFT + 7 + 110 * i, 48, marks[i][1]);
        hcl__plot_label(&plot, HCL__PLOT_LEFT + 20 + 110 * i, 52, "fill=\"#333\"", marks[i][0]);
    }
    hcl__plot_axes(&plot, hcl__choose_plot_scales(&plot, outcome));
    HCL__EACH(i, study->trials)
        hcl__plot_trial(&plot, study->trials.at[i], marks[0][1]);
    HCL__EACH(i, study->trials)
        hcl__plot_trial(&plot, study->trials.at[i]->width ? study->trials.at[i] : NULL,
                        marks[2][1]);
    hcl__plot_front(&plot, outcome->front, marks[1][1]);
    hcl__plot_trial(&plot, outcome->single, marks[3][1]);
    hcl__plot_trial(&plot, outcome->chosen, marks[4][1]);
    hcl__write(ctx, &plot.svg, "</svg>\n");
    return plot.svg.chars;
}

#endif
