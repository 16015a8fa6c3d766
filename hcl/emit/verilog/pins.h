/* hcl/emit/verilog/pins.h - the one description of a top module's ports, from which the module,
 * its simulation and its test bench are all written.
 *
 * Besides these pins each top module has `clk`, `rst`, `start` and `done`. */
#ifndef HCL__EMIT_VERILOG_PINS_H
#define HCL__EMIT_VERILOG_PINS_H

#include "../../base/list.h"
#include "../../base/text.h"

typedef enum {
    HCL__VALUE_PIN, /* a scalar input */
    HCL__IN_DATA_PIN,
    HCL__IN_VALID_PIN,
    HCL__IN_READY_PIN,
    HCL__OUT_DATA_PIN,
    HCL__OUT_VALID_PIN,
    HCL__OUT_READY_PIN,
    HCL__OUT_LAST_PIN,
    HCL__READ_ENABLE_PIN,
    HCL__READ_ADDRESS_PIN,
    HCL__READ_DATA_PIN,
    HCL__WRITE_ENABLE_PIN,
    HCL__WRITE_ADDRESS_PIN,
    HCL__WRITE_DATA_PIN,
    HCL__FAILURE_PIN /* 0, or the number of the assertion that failed, from 1 */
} hcl__pin_role;

typedef struct {
    const char *name;
    hcl__pin_role role;
    int bits;
    int parameter; /* of the top function; -1 for the failure */
    int port;      /* which of a memory's read or write ports */
} hcl__pin;

typedef struct {
    const char *module;
    HCL__LIST(hcl__pin) pins;
    hcl__strings assertions; /* their messages */
} hcl__rtl_top;

#endif
