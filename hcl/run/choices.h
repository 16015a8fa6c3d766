/* hcl/run/choices.h - looks a name up among those that an option allows. */
#ifndef HCL__RUN_CHOICES_H
#define HCL__RUN_CHOICES_H

#include "../base/list.h"
#include "../base/text.h"

static const char *hcl__comma_list(hcl__ctx *ctx, hcl__strings names) {
    hcl__text list = {0};
    HCL__EACH(i, names)
        hcl__write(ctx, &list, "%s%s", i ? ", " : "", names.at[i]);
    return hcl__chars(&list);
}

/* Edits from one to the other, where a swap of neighbours is one and case does not count. */
static int hcl__typing_distance(const char *a, const char *b, int limit) {
    while (*a && *b && (*a | 0x20) == (*b | 0x20))
        a++, b++;
    if (!*a || !*b || limit == 0)
        return (int)hcl__max64((int64_t)strlen(a), (int64_t)strlen(b));
    int64_t best = hcl__typing_distance(a + 1, b + 1, limit - 1);
    best = hcl__min64(best, hcl__typing_distance(a + 1, b, limit - 1));
    best = hcl__min64(best, hcl__typing_distance(a, b + 1, limit - 1));
    if (a[0] == b[1] && a[1] == b[0])
        best = hcl__min64(best, hcl__typing_distance(a + 2, b + 2, limit - 1));
    return (int)best + 1;
}

/* The index of the name. `what` is a noun that takes an s in the plural. */
static int hcl__chosen(hcl__ctx *ctx, const char *what, const char *name, hcl__strings names) {
    const char *guess = "";
    int allowed = strlen(name) > 4 ? 2 : strlen(name) > 1;
    HCL__EACH(i, names) {
        if (!strcmp(names.at[i], name))
            return i;
        int distance = hcl__typing_distance(name, names.at[i], 2);
        if (distance <= allowed) {
            guess = hcl__format(ctx, "did you mean '%s'? ", names.at[i]);
            allowed = distance - 1;
        }
    }
    hcl__fail_with(ctx, HCL_BAD_USAGE, "there is no %s named '%s'" HCL__HELP "%s%s %ss%s%s", what,
                   name, guess, names.count ? "the" : "this design has no", what,
                   names.count ? " are " : "", hcl__comma_list(ctx, names));
}

/* A list that reads the array in place. */
#define HCL__NAMES_IN(array) ((hcl__strings){(const char **)(array), HCL__COUNT_OF(array), 0})

#endif
