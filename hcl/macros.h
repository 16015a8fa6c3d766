/* hcl/macros.h - what the builder macros of hcl.h expand to. All of it is private.
 *
 * A block is a `for` that runs once and closes the block in its step:
 *
 *     HCL_STAGE(s) {...}   =>   hcl_stage s = begin("s");
 *                               for (bool once = enter(); once; once = leave()) {...}
 *
 * C's break, return and goto skip that step, which the next leave() or the body's end notices. */
#ifndef HCL_H /* hcl.h includes this file in its middle */
#include "../hcl.h"
#elif !defined(HCL__MACROS_H)
#define HCL__MACROS_H

/* ---- Lists ---- */

#define HCL__TEXT(...) HCL__QUOTE(__VA_ARGS__)
#define HCL__QUOTE(...) #__VA_ARGS__
#define HCL__JOIN(a, b) HCL__PASTE(a, b)
#define HCL__PASTE(a, b) a##b
#define HCL__BARE(...) __VA_ARGS__
#define HCL__LENGTH(type, ...) (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define HCL__ITEMS(type, ...) ((type const[]){__VA_ARGS__})
/* The arguments `count, array`. */
#define HCL__ARRAY(type, ...) HCL__LENGTH(type, __VA_ARGS__), HCL__ITEMS(type, __VA_ARGS__)

/* f(a), f(b), ... for up to 32 items. */
#define HCL__MAP(f, ...) HCL__JOIN(HCL__MAP_, HCL__HOW_MANY(__VA_ARGS__))(f, __VA_ARGS__)
#define HCL__HOW_MANY(...)                                                                         \
    HCL__PICK(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, \
              14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define HCL__PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, \
                  _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, picked,    \
                  ...)                                                                             \
    picked
#define HCL__MAP_1(f, x) f(x)
#define HCL__MAP_2(f, x, ...) f(x), HCL__MAP_1(f, __VA_ARGS__)
#define HCL__MAP_3(f, x, ...) f(x), HCL__MAP_2(f, __VA_ARGS__)
#define HCL__MAP_4(f, x, ...) f(x), HCL__MAP_3(f, __VA_ARGS__)
#define HCL__MAP_5(f, x, ...) f(x), HCL__MAP_4(f, __VA_ARGS__)
#define HCL__MAP_6(f, x, ...) f(x), HCL__MAP_5(f, __VA_ARGS__)
#define HCL__MAP_7(f, x, ...) f(x), HCL__MAP_6(f, __VA_ARGS__)
#define HCL__MAP_8(f, x, ...) f(x), HCL__MAP_7(f, __VA_ARGS__)
#define HCL__MAP_9(f, x, ...) f(x), HCL__MAP_8(f, __VA_ARGS__)
#define HCL__MAP_10(f, x, ...) f(x), HCL__MAP_9(f, __VA_ARGS__)
#define HCL__MAP_11(f, x, ...) f(x), HCL__MAP_10(f, __VA_ARGS__)
#define HCL__MAP_12(f, x, ...) f(x), HCL__MAP_11(f, __VA_ARGS__)
#define HCL__MAP_13(f, x, ...) f(x), HCL__MAP_12(f, __VA_ARGS__)
#define HCL__MAP_14(f, x, ...) f(x), HCL__MAP_13(f, __VA_ARGS__)
#define HCL__MAP_15(f, x, ...) f(x), HCL__MAP_14(f, __VA_ARGS__)
#define HCL__MAP_16(f, x, ...) f(x), HCL__MAP_15(f, __VA_ARGS__)
#define HCL__MAP_17(f, x, ...) f(x), HCL__MAP_16(f, __VA_ARGS__)
#define HCL__MAP_18(f, x, ...) f(x), HCL__MAP_17(f, __VA_ARGS__)
#define HCL__MAP_19(f, x, ...) f(x), HCL__MAP_18(f, __VA_ARGS__)
#define HCL__MAP_20(f, x, ...) f(x), HCL__MAP_19(f, __VA_ARGS__)
#define HCL__MAP_21(f, x, ...) f(x), HCL__MAP_20(f, __VA_ARGS__)
#define HCL__MAP_22(f, x, ...) f(x), HCL__MAP_21(f, __VA_ARGS__)
#define HCL__MAP_23(f, x, ...) f(x), HCL__MAP_22(f, __VA_ARGS__)
#define HCL__MAP_24(f, x, ...) f(x), HCL__MAP_23(f, __VA_ARGS__)
#define HCL__MAP_25(f, x, ...) f(x), HCL__MAP_24(f, __VA_ARGS__)
#define HCL__MAP_26(f, x, ...) f(x), HCL__MAP_25(f, __VA_ARGS__)
#define HCL__MAP_27(f, x, ...) f(x), HCL__MAP_26(f, __VA_ARGS__)
#define HCL__MAP_28(f, x, ...) f(x), HCL__MAP_27(f, __VA_ARGS__)
#define HCL__MAP_29(f, x, ...) f(x), HCL__MAP_28(f, __VA_ARGS__)
#define HCL__MAP_30(f, x, ...) f(x), HCL__MAP_29(f, __VA_ARGS__)
#define HCL__MAP_31(f, x, ...) f(x), HCL__MAP_30(f, __VA_ARGS__)
#define HCL__MAP_32(f, x, ...) f(x), HCL__MAP_31(f, __VA_ARGS__)

/* ---- Designs and declarations ---- */

#ifdef __GNUC__
#define HCL__UNUSED __attribute__((unused))
#define HCL__PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define HCL__UNUSED
#define HCL__PRINTF(position)
#endif

#define HCL__DESIGN(body)            \
    void body(void *hcl__user_data); \
    void body(void *hcl__user_data HCL__UNUSED)
#define HCL__GENERATOR(text, body)                         \
    static void body(void *hcl__user_data);                \
    int main(int hcl__argc, char **hcl__argv) {            \
        return hcl_main(text, body, hcl__argc, hcl__argv); \
    }                                                      \
    static void body(void *hcl__user_data HCL__UNUSED)

#define HCL__NAMED(type, name, value) \
    type name = value;                \
    (void)name
/* Also makes the name known to expressions. */
#define HCL__KNOWN(type, name, value) \
    type name = value;                \
    HCL__KNOW(name)
#define HCL__KNOW(name) HCL__BINDER(name)(HCL__HERE, #name, false, name)
#define HCL__BIND_ONE(name) HCL__BINDER(name)(HCL__HERE, #name, true, name)

/* clang-format off */
#define HCL__BINDER(x) _Generic((x), \
    hcl_tensor: hcl__bind_tensor, hcl_module: hcl__bind_module, hcl_expr: hcl__bind_expr, \
    hcl_type: hcl__bind_type, float: hcl__bind_real, double: hcl__bind_real, \
    bool: hcl__bind_signed, char: hcl__bind_signed, signed char: hcl__bind_signed, \
    short: hcl__bind_signed, int: hcl__bind_signed, long: hcl__bind_signed, \
    long long: hcl__bind_signed, unsigned char: hcl__bind_unsigned, \
    unsigned short: hcl__bind_unsigned, unsigned: hcl__bind_unsigned, \
    unsigned long: hcl__bind_unsigned, unsigned long long: hcl__bind_unsigned)
/* clang-format on */

/* The list is a type and then any dims; a last 0 keeps the array from being empty. */
#define HCL__DECLARE(role, name, ...)                                              \
    HCL__KNOWN(hcl_tensor, name,                                                   \
               hcl__new_tensor(HCL__HERE, role, #name, HCL__FIRST(__VA_ARGS__, 0), \
                               -1 + HCL__ARRAY(int64_t, HCL__REST(__VA_ARGS__, 0))))

#define HCL__STRUCT(name, ...)                                               \
    HCL__KNOWN(hcl_type, name,                                               \
               hcl__new_struct(HCL__HERE, #name, HCL__HOW_MANY(__VA_ARGS__), \
                               HCL__ITEMS(hcl__member, HCL__MAP(HCL__MEMBER, __VA_ARGS__))))
#define HCL__MEMBER(pair) HCL__MEMBER_OF pair
#define HCL__MEMBER_OF(name, type) HCL__OPTIONS(hcl__member, HCL__TEXT(name), type)

/* ---- Tables ---- */

typedef enum { HCL__NO_NUMBER, HCL__C_SIGNED, HCL__C_UNSIGNED, HCL__C_REAL } hcl__c_number;

/* Numbers in the program's memory. */
typedef struct {
    const void *whole, *first; /* they differ if the rows are pointers */
    size_t bytes;              /* 0 behind a pointer */
    size_t each;
    hcl__c_number kind;
} hcl__c_array;

#define HCL__TABLE(name, type, dims, numbers) \
    HCL__KNOWN(                               \
        hcl_tensor, name,                     \
        hcl__new_table(HCL__HERE, #name, type, HCL__ARRAY(int64_t, HCL__BARE dims), numbers))
#define HCL__LISTED(...)                                      \
    ((hcl__c_array){NULL, (const long double[]){__VA_ARGS__}, \
                    sizeof((long double[]){__VA_ARGS__}), sizeof(long double), HCL__C_REAL})
#define HCL__NUMBERS_IN(a) HCL__NUMBERS_AT(a, HCL__INWARD(HCL__INWARD(HCL__INWARD(a))))
#define HCL__NUMBERS_AT(a, first) \
    ((hcl__c_array){a, first, HCL__ARRAY_BYTES(a), sizeof *(first), HCL__KIND_OF(*(first))})

/* clang-format off */
#define HCL__KIND_OF(x) _Generic((x), \
    char: (char)-1 < 0 ? HCL__C_SIGNED : HCL__C_UNSIGNED, signed char: HCL__C_SIGNED, \
    short: HCL__C_SIGNED, int: HCL__C_SIGNED, long: HCL__C_SIGNED, long long: HCL__C_SIGNED, \
    bool: HCL__C_UNSIGNED, unsigned char: HCL__C_UNSIGNED, unsigned short: HCL__C_UNSIGNED, \
    unsigned: HCL__C_UNSIGNED, unsigned long: HCL__C_UNSIGNED, \
    unsigned long long: HCL__C_UNSIGNED, float: HCL__C_REAL, double: HCL__C_REAL, \
    long double: HCL__C_REAL, default: HCL__NO_NUMBER)
/* The first row of an array of arrays, or else the array. */
#define HCL__INWARD(a) _Generic((char (*)[1 + HCL__KIND_OF(*(a))])0, char (*)[1]: *(a), default: (a))
/* clang-format on */

#ifdef __GNUC__
#define HCL__ARRAY_BYTES(a) \
    (__builtin_types_compatible_p(__typeof__(a), __typeof__(&*(a))) ? 0 : sizeof(__typeof__(a)))
#else
#define HCL__ARRAY_BYTES(a) (sizeof(a) == sizeof(void *) ? 0 : sizeof(a))
#endif

/* ---- Blocks ---- */

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names that are being declared. */
/* A flag shows the C compiler that the body runs, so that what it assigns counts as assigned. */
#define HCL__ONCE(flag)                                         \
    for (bool flag = (hcl__enter_block(HCL__HERE), true); flag; \
         flag = (hcl__leave_block(HCL__HERE), false))
/* These have no name to make a flag's from, and may nest on one line. */
#define HCL__BLOCK_OF(begin) \
    for (begin, hcl__enter_block(HCL__HERE); hcl__just_entered(); hcl__leave_block(HCL__HERE))
#define HCL__SCOPE_BLOCK(flag)                                                               \
    for (bool flag = (hcl__begin_scope(HCL__HERE), hcl__enter_block(HCL__HERE), true); flag; \
         flag = (hcl__leave_block(HCL__HERE), false))
#define HCL__CHOICE(flag, chosen)                                         \
    for (bool flag = chosen && (hcl__enter_block(HCL__HERE), true); flag; \
         flag = (hcl__leave_block(HCL__HERE), false))

#define HCL__STAGE_BLOCK(name)                           \
    HCL__NAMED(hcl_stage, name, hcl_begin_stage(#name)); \
    HCL__ONCE(hcl__in_##name)
#define HCL__MODULE(name, type)                                              \
    HCL__NAMED(hcl_module, name, hcl__begin_module(HCL__HERE, #name, type)); \
    HCL__ONCE(hcl__in_##name)

/* Declares the counters, and as the flag a pointer to the first. */
#define HCL__COUNTED(flag, first, counters, uses)                                          \
    for (hcl_expr HCL__BARE counters, *flag = (hcl__enter_block(HCL__HERE), &first); flag; \
         uses, hcl__leave_block(HCL__HERE), flag = NULL)
#define HCL__COUNTER(axis) HCL__COUNTER_OF axis
#define HCL__COUNTER_OF(name, ...) name
#define HCL__USE_COUNTER(axis) (void)HCL__COUNTER(axis)

#define HCL__LOOPS_BLOCK(...) \
    HCL__LOOPS_FROM(HCL__COUNTER(HCL__COUNTER_OF(__VA_ARGS__, 0)), __VA_ARGS__)
#define HCL__LOOPS_FROM(first, ...)                                                          \
    HCL__COUNTED(HCL__JOIN(hcl__in_loop_, first), first, (HCL__MAP(HCL__LOOP, __VA_ARGS__)), \
                 (HCL__MAP(HCL__USE_COUNTER, __VA_ARGS__)))
#define HCL__LOOP(axis) HCL__COUNTER(axis) = hcl__parse_loop(HCL__HERE, HCL__TEXT(axis))

/* The list is a type and then any axes; a last axis, which is dropped, keeps it from being empty.
 */
#define HCL__COMPUTE(name, ...)                                             \
    HCL__COMPUTE_OVER(name, HCL__FIRST(__VA_ARGS__, 0), hcl__end_of_##name, \
                      HCL__REST(__VA_ARGS__, (hcl__end_of_##name, 0)))
#define HCL__COMPUTE_OVER(name, type, last, ...)                                               \
    HCL__NAMED(hcl_tensor, name,                                                               \
               hcl__begin_compute(                                                             \
                   HCL__HERE, HCL__ITEMS(const char *, HCL__MAP(HCL__AXIS_NAME, __VA_ARGS__)), \
                   #name, type, -1 + HCL__ARRAY(int64_t, HCL__MAP(HCL__EXTENT, __VA_ARGS__)),  \
                   NULL));                                                                     \
    HCL__COUNTED(hcl__in_##name, last, (HCL__MAP(HCL__NEXT_AXIS, __VA_ARGS__)),                \
                 (HCL__MAP(HCL__USE_COUNTER, __VA_ARGS__)))
#define HCL__EXTENT(axis) HCL__EXTENT_OF axis
#define HCL__EXTENT_OF(name, extent) extent
#define HCL__AXIS_NAME(axis) HCL__TEXT(HCL__COUNTER(axis))
#define HCL__NEXT_AXIS(axis) \
    HCL__COUNTER(axis) = hcl__named_counter(HCL__HERE, HCL__AXIS_NAME(axis))

/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- What the macros call ---- */

typedef enum { HCL__AS_INPUT, HCL__AS_STORAGE, HCL__AS_ARGUMENT } hcl__tensor_role;

typedef struct {
    const char *name;
    hcl_type type;
} hcl__member;

int hcl__new_param(hcl__site site, const char *name, int value);
hcl_tensor hcl__new_tensor(hcl__site site, hcl__tensor_role role, const char *name, hcl_type type,
                           int rank, const int64_t *dims);
hcl_tensor hcl__new_variable(hcl__site site, const char *name, hcl_type type, hcl_expr value);
hcl_tensor hcl__new_table(hcl__site site, const char *name, hcl_type type, int rank,
                          const int64_t *dims, hcl__c_array numbers);
hcl_type hcl__new_struct(hcl__site site, const char *name, int count, const hcl__member *members);
void hcl__mark_outputs(hcl__site site, int count, const hcl_tensor *tensors);
int hcl__rank_of(hcl__site site, hcl_tensor tensor);
int hcl__dim_of(hcl__site site, hcl_tensor tensor, int dim);
hcl_type hcl__type_of(hcl__site site, hcl_tensor tensor);
const char *hcl__own_name(hcl__site site, hcl__handle handle);
HCL__PRINTF(2) void hcl__refuse_design(hcl__site site, const char *format, ...);
void hcl__quantize(hcl__site site, hcl_tensor tensor, hcl_type type);
void hcl__rename(hcl__site site, hcl__handle handle, const char *name);
hcl_tensor hcl__find_tensor(hcl__site site, const char *path);
hcl_stage hcl__find_stage(hcl__site site, const char *path);

/* `bound` is false for a declaration. */
void hcl__bind_signed(hcl__site site, const char *name, bool bound, long long value);
void hcl__bind_unsigned(hcl__site site, const char *name, bool bound, unsigned long long value);
void hcl__bind_real(hcl__site site, const char *name, bool bound, double value);
void hcl__bind_type(hcl__site site, const char *name, bool bound, hcl_type value);
void hcl__bind_tensor(hcl__site site, const char *name, bool bound, hcl_tensor value);
void hcl__bind_module(hcl__site site, const char *name, bool bound, hcl_module value);
void hcl__bind_expr(hcl__site site, const char *name, bool bound, hcl_expr value);

hcl_expr hcl__parse_expression(hcl__site site, const char *text);
void hcl__parse_statement(hcl__site site, const char *text);
hcl_expr hcl__parse_loop(hcl__site site, const char *text);
hcl_expr hcl__named_counter(hcl__site site, const char *name);
hcl_expr hcl__integer_expr(hcl__site site, int64_t value);
hcl_expr hcl__real_expr(hcl__site site, double value);
hcl_expr hcl__element_expr(hcl__site site, hcl_tensor tensor, const hcl_expr *index);
hcl_expr hcl__apply_expr(hcl__site site, const char *operation, int count,
                         const hcl_expr *operands);
hcl_expr hcl__cast_expr(hcl__site site, hcl_type type, hcl_expr value);
hcl_expr hcl__axis_expr(hcl__site site, const char *name, hcl_expr lo, hcl_expr hi);
hcl_expr hcl__reduce_expr(hcl__site site, const char *reduction, int count, const hcl_expr *axes,
                          hcl_expr term);

hcl_expr hcl__add_let(hcl__site site, const char *name, hcl_expr value);
void hcl__add_assignment(hcl__site site, hcl_expr place, hcl_expr value);
void hcl__add_yield(hcl__site site, hcl_expr value);
void hcl__add_break(hcl__site site);
void hcl__add_return(hcl__site site, const char *text);
void hcl__add_print(hcl__site site, const char *format, const char *text);
void hcl__add_assert(hcl__site site, hcl_expr test, const char *message);

/* `axes` names the counters. Without `index`, they and the tensor become known to expressions. */
hcl_tensor hcl__begin_compute(hcl__site site, const char *const *axes, const char *name,
                              hcl_type type, int rank, const int64_t *dims, hcl_expr *index);
hcl_stage hcl__begin_stage(hcl__site site, const char *name);
hcl_module hcl__begin_module(hcl__site site, const char *name, hcl_type type);
hcl_expr hcl__begin_for(hcl__site site, const char *name, hcl_expr lo, hcl_expr hi, int64_t step);
void hcl__begin_while(hcl__site site, hcl_expr test);
void hcl__begin_if(hcl__site site, hcl_expr test);
void hcl__begin_elif(hcl__site site, hcl_expr test);
void hcl__begin_else(hcl__site site);
void hcl__begin_scope(hcl__site site);
bool hcl__begin_scheme(hcl__site site, const char *name);
void hcl__add_metric(hcl__site site, const char *name, hcl_metric *function);
bool hcl__begin_schedule(hcl__site site, const char *name);
void hcl__end_block(hcl__site site);

void hcl__enter_block(hcl__site site);
bool hcl__just_entered(void);
void hcl__leave_block(hcl__site site);

#endif
