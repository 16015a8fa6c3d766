/* hcl/base/choices.h - looks a name up among those that are allowed, or suggests the nearest. */
#ifndef HCL__BASE_CHOICES_H
#define HCL__BASE_CHOICES_H

#include "list.h"
#include "text.h"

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

/* Whether one is the other cut short, to three characters or more. */
static bool hcl__start_alike(const char *a, const char *b) {
    size_t length = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
    return length >= 3 && !strncmp(a, b, length);
}

/* "did you mean 'x'? " for the nearest of the names, to start a help line; "" if none is near. */
static const char *hcl__suggestion(hcl__ctx *ctx, const char *name, hcl__strings names) {
    const char *guess = NULL;
    int allowed = strlen(name) > 4 ? 2 : strlen(name) > 1;
    HCL__EACH(i, names) {
        int distance = hcl__typing_distance(name, names.at[i], 2);
        if (distance <= allowed) {
            guess = names.at[i];
            allowed = distance - 1;
        } else if (!guess && hcl__start_alike(name, names.at[i])) {
            guess = names.at[i];
        }
    }
    return guess ? hcl__format(ctx, "did you mean '%s'? ", guess) : "";
}

/* The same among words that spaces part. */
static const char *hcl__suggested_word(hcl__ctx *ctx, const char *name, const char *words) {
    hcl__strings names = {0};
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        HCL__APPEND(ctx, names, hcl__format(ctx, "%.*s", (int)length, words));
    }
    return hcl__suggestion(ctx, name, names);
}

/* The index of the name. `what` is a noun that takes an s in the plural. */
static int hcl__chosen(hcl__ctx *ctx, const char *what, const char *name, hcl__strings names) {
    HCL__EACH(i, names)
        if (!strcmp(names.at[i], name))
            return i;
    const char *guess = hcl__suggestion(ctx, name, names);
    hcl__fail_with(ctx, HCL_BAD_USAGE, "there is no %s named '%s'" HCL__HELP "%s%s %ss%s%s", what,
                   name, guess, names.count ? "the" : "this design has no", what,
                   names.count ? " are " : "", hcl__comma_list(ctx, names));
}

/* A list that reads the array in place. */
#define HCL__NAMES_IN(array) ((hcl__strings){(const char **)(array), HCL__COUNT_OF(array), 0})

/* The stem, or else that with the least number from 2 which makes it new. */
static const char *hcl__unused_choice(hcl__ctx *ctx, const char *stem, hcl__strings taken) {
    const char *name = stem;
    for (int i = 0, number = 1; i < taken.count;)
        if (!strcmp(taken.at[i++], name)) {
            name = hcl__format(ctx, "%s%d", stem, ++number);
            i = 0;
        }
    return name;
}

#endif
