/* hcl/front/numbers/numbers.h - the definitions of all that value.h declares. */
#ifndef HCL__FRONT_NUMBERS_NUMBERS_H
#define HCL__FRONT_NUMBERS_NUMBERS_H

#include "builtins.h"
#include "literals.h"

#endif
