/* hcl/implementation.h - every header that defines a public function; each includes what it uses.
 */
#ifndef HCL__IMPLEMENTATION_H
#define HCL__IMPLEMENTATION_H

#ifdef __GNUC__
#pragma GCC diagnostic push
/* No local is read after a failure's jump. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif
/* The program's own globals may have any name. */
#ifndef HCL__WARN_OF_SHADOWS
#pragma GCC diagnostic ignored "-Wshadow"
#endif
#endif

#include "schedule/record.h"

#include "pass/lower.h"

#include "cli/main.h"
#include "emit/verilog/kernel.h"
#include "hw/build.h"
#include "hw/handover.h"

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
