/* hcl/base/list.h - growable arrays in the arena. A zeroed list is empty. */
#ifndef HCL__BASE_LIST_H
#define HCL__BASE_LIST_H

#include "context.h"

#define HCL__LIST(type)      \
    struct {                 \
        type *at;            \
        int count, capacity; \
    }

typedef HCL__LIST(int) hcl__ints;
typedef HCL__LIST(const char *) hcl__strings;

static void *hcl__grow(hcl__ctx *ctx, void *items, int count, int *capacity, size_t size) {
    if (count < *capacity)
        return items;
    if (count > 0x3fffffff)
        hcl__out_of_memory(ctx);
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = hcl__alloc(ctx, (size_t)*capacity, size);
    return count ? memcpy(larger, items, (size_t)count * size) : larger;
}

/* The value must not itself append to the list. */
#define HCL__APPEND(ctx, list, ...)                                                             \
    ((list).at = hcl__grow(ctx, (list).at, (list).count, &(list).capacity, sizeof(list).at[0]), \
     (list).at[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Declares the index `i` and runs it over the list. */
#define HCL__EACH(i, list) for (int i = 0; i < (list).count; i++)

#endif
