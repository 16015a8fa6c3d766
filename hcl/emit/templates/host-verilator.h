/* Verilator as the simulator. The file that includes this defines MODEL(verb), the names of the
 * functions in models.cpp. */
#ifndef HOST_VERILATOR_H
#define HOST_VERILATOR_H

#include "host-pins.h"

/* Those that return text give NULL, or the cause of a failure. */
const char *MODEL(open)(struct model *model, int kernel, int seed, const char *waveform);
void MODEL(evaluate)(void *handle, bool clock);
const char *MODEL(flush)(void *handle);
void MODEL(close)(void *handle);

static int open_model(struct model *model, int kernel, const char *name, struct pinout pinout,
                      const char *binary, uint64_t seed, const char *waveform) {
    (void)name, (void)pinout, (void)binary;
    const char *cause = MODEL(open)(model, kernel, (int)(seed % INT32_MAX) + 1, waveform);
    return cause ? fail(FAILED, "%s", cause) : SUCCESS;
}

static int settle_model(struct model *model) {
    MODEL(evaluate)(model->handle, false);
    return SUCCESS;
}

static void clock_model(struct model *model) {
    MODEL(evaluate)(model->handle, true);
}

static const char *flush_model(struct model *model) {
    return MODEL(flush)(model->handle);
}

static void close_model(struct model *model) {
    MODEL(close)(model->handle);
}

#endif
