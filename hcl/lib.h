/* hcl/lib.h - operators on arrays, and the layers of neural networks. See docs/library.md.
 *
 * They are written with the public interface alone, and are all `static inline`: any number of
 * files may include this header, with or without HCL_IMPLEMENTATION. */
#ifndef HCL_LIB_H
#define HCL_LIB_H

#include "lib/activations.h"
#include "lib/arrays.h"
#include "lib/broadcast.h"
#include "lib/linear.h"
#include "lib/norms.h"
#include "lib/order.h"
#include "lib/packing.h"
#include "lib/pooling.h"

#endif
