/* hcl/emit/names.h - identifiers for users' names, which may be any text.
 *
 * An identifier is the name's letters and digits, changed only if the language or its headers have
 * a claim on it, or if another in scope has it. So no identifier ever hides another. Headers
 * declare too many functions to list, so a printer gives each global name a suffix or a namespace.
 */
#ifndef HCL__EMIT_NAMES_H
#define HCL__EMIT_NAMES_H

#include "../base/list.h"
#include "../base/map.h"
#include "../base/text.h"

typedef struct {
    const char *identifier;
    int *next_number, number; /* of its stem */
} hcl__claimed_name;

typedef struct {
    hcl__ctx *ctx;
    const char *reserved; /* words, each between spaces, beyond those of C and C++ */
    hcl__map taken;       /* identifier -> itself, while it is in scope */
    hcl__map numbers;     /* stem -> the lowest number that may be free */
    HCL__LIST(hcl__claimed_name) claimed;
} hcl__names;

/* Keywords, and macros that are not in capitals. */
static const char hcl__c_family_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl complex concept const const_cast consteval constexpr constinit"
    " continue decltype default delete do double dynamic_cast else enum explicit export extern"
    " false float for friend goto if imaginary inline int long mutable namespace new noexcept"
    " noreturn not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual union unsigned using virtual void volatile while xor xor_eq"
    " I alloca assert assert_perror be16toh be32toh be64toh errno htobe16 htobe32 htobe64 htole16"
    " htole32 htole64 i386 issubnormal le16toh le32toh le64toh linux math_errhandling offsetof"
    " pthread_cleanup_pop pthread_cleanup_pop_restore_np pthread_cleanup_push"
    " pthread_cleanup_push_defer_np L_ctermid L_cuserid L_tmpnam P_tmpdir"
    " sched_priority std stderr stdin stdout strdupa strndupa unix va_arg va_copy va_end va_start ";

static hcl__names hcl__new_names(hcl__ctx *ctx, const char *reserved) {
    return (hcl__names){ctx, reserved, .taken.by_text = true, .numbers.by_text = true};
}

static bool hcl__is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

/* Letters and digits, with one underscore for each run of anything else between them. */
static const char *hcl__identifier_stem(hcl__ctx *ctx, const char *name) {
    enum { hcl__longest = 64 };
    char *stem = HCL__NEW(ctx, char, hcl__longest + 3);
    int length = 0;
    bool gap = false;
    for (const char *c = name; *c && length < hcl__longest; c++) {
        bool digit = *c >= '0' && *c <= '9';
        if (!digit && !hcl__is_capital(*c) && (*c < 'a' || *c > 'z')) {
            gap = length > 0;
            continue;
        }
        if (gap || (digit && !length))
            stem[length++] = gap ? '_' : 'n';
        stem[length++] = *c;
        gap = false;
    }
    return length ? stem : "unnamed";
}

/* Headers name their macros like EOF, M_PIl and PRId64. None is like a kernel's name, which must
 * not end in an underscore, since AMD's linker adds another. */
static bool hcl__looks_like_a_macro(const char *word) {
    size_t length = strlen(word);
    if (length < 3 || strstr(word, "_kernel"))
        return false;
    if (hcl__is_capital(word[0]) && (hcl__is_capital(word[1]) || !strncmp(word, "E2", 2)))
        return true;
    return strchr("FLMPRWX", word[0]) && word[1] == '_' &&
           (hcl__is_capital(word[2]) || (word[0] == 'M' && word[3] == '_'));
}

/* Of the headers' types, emitted code names only size_t and those like uint8_t. */
static bool hcl__looks_like_a_type(const char *word) {
    size_t length = strlen(word);
    return length > 2 && !strcmp(word + length - 2, "_t") &&
           (strstr(word, "int") || strstr(word, "size"));
}

static const char *hcl__unreserved(const hcl__names *names, const char *word) {
    bool reserved = hcl__looks_like_a_macro(word) || hcl__looks_like_a_type(word) ||
                    hcl__is_listed(word, hcl__c_family_words) ||
                    hcl__is_listed(word, names->reserved);
    return reserved ? hcl__format(names->ctx, "%s_", word) : word;
}

/* A new identifier for the name, followed by `suffix`. It is in scope until it is released. */
static const char *hcl__claim_name(hcl__names *names, const char *name, const char *suffix) {
    hcl__ctx *ctx = names->ctx;
    const char *stem = hcl__format(ctx, "%s%s", hcl__identifier_stem(ctx, name), suffix);
    int *next = HCL__RECORD(ctx, &names->numbers, stem, int), number;
    const char *identifier;
    do {
        number = (*next)++;
        identifier =
            hcl__unreserved(names, number ? hcl__format(ctx, "%s_%d", stem, number) : stem);
    } while (hcl__get(&names->taken, identifier));
    hcl__put(ctx, &names->taken, identifier, identifier);
    HCL__APPEND(ctx, names->claimed, (hcl__claimed_name){identifier, next, number});
    return identifier;
}

/* Ends the scope that began when `claimed.count` was `count`. */
static void hcl__release_names(hcl__names *names, int count) {
    while (names->claimed.count > count) {
        hcl__claimed_name last = names->claimed.at[--names->claimed.count];
        hcl__put(names->ctx, &names->taken, last.identifier, NULL);
        *last.next_number = last.number;
    }
}

#endif
