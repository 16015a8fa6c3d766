/* hcl/cplusplus.h - the macros that need _Generic or compound literals, again for C++. */
#ifndef HCL_H /* hcl.h includes this file at its end */
#include "../hcl.h"
#elif defined(__cplusplus) && !defined(HCL__CPLUSPLUS_H)
#define HCL__CPLUSPLUS_H
#pragma GCC system_header

extern "C++" {
#include <type_traits>

/* An element that converts as C's initialisers do, where C++'s would refuse to narrow. */
template <class hcl__type> struct hcl__item {
    hcl__type value;
    template <class hcl__given> hcl__item(hcl__given given) : value(given) {}
};

/* The array lasts to the end of the statement. */
template <class hcl__type, size_t hcl__length>
const hcl__type *hcl__items(const hcl__item<hcl__type> (&items)[hcl__length]) {
    return &items[0].value;
}

template <class hcl__type, size_t hcl__length>
char (&hcl__byte_for_each(const hcl__item<hcl__type> (&)[hcl__length]))[hcl__length];

template <class hcl__type> constexpr hcl__c_number hcl__kind_of_number() {
    return std::is_floating_point<hcl__type>::value ? HCL__C_REAL
           : std::is_signed<hcl__type>::value       ? HCL__C_SIGNED
           : std::is_unsigned<hcl__type>::value     ? HCL__C_UNSIGNED
                                                    : HCL__NO_NUMBER;
}

template <class hcl__type> hcl__c_array hcl__numbers_in(const hcl__type &array) {
    using hcl__row = typename std::remove_reference<decltype(*array)>::type;
    using hcl__number = typename std::remove_all_extents<hcl__row>::type;
    static_assert(std::is_arithmetic<hcl__number>::value, "give an array of numbers, or a pointer");
    return {array, array, std::is_array<hcl__type>::value ? sizeof array : 0, sizeof(hcl__number),
            hcl__kind_of_number<hcl__number>()};
}

#define HCL__BINDS(type, binder)                                                          \
    inline void hcl__bind_any(hcl__site site, const char *name, bool bound, type value) { \
        binder(site, name, bound, value);                                                 \
    }
HCL__BINDS(hcl_tensor, hcl__bind_tensor)
HCL__BINDS(hcl_module, hcl__bind_module)
HCL__BINDS(hcl_expr, hcl__bind_expr)
HCL__BINDS(hcl_type, hcl__bind_type)
HCL__BINDS(double, hcl__bind_real)
HCL__BINDS(int, hcl__bind_signed)
HCL__BINDS(long, hcl__bind_signed)
HCL__BINDS(long long, hcl__bind_signed)
HCL__BINDS(unsigned, hcl__bind_unsigned)
HCL__BINDS(unsigned long, hcl__bind_unsigned)
HCL__BINDS(unsigned long long, hcl__bind_unsigned)
}

#undef HCL__BINDER
#undef HCL__ITEMS
#undef HCL__LENGTH
#undef HCL__LISTED
#undef HCL__NUMBERS_IN
#undef HCL__OPTIONS
#define HCL__BINDER(x) hcl__bind_any
#define HCL__ITEMS(type, ...) (hcl__items<type>({__VA_ARGS__}))
#define HCL__LENGTH(type, ...) (int)sizeof(hcl__byte_for_each<type>({__VA_ARGS__}))
#define HCL__LISTED(...)                                                                           \
    HCL__OPTIONS(hcl__c_array, NULL, HCL__ITEMS(long double, __VA_ARGS__),                         \
                 sizeof(long double) * HCL__LENGTH(long double, __VA_ARGS__), sizeof(long double), \
                 HCL__C_REAL)
#define HCL__NUMBERS_IN(a) hcl__numbers_in(a)
#define HCL__OPTIONS(type, ...) (type{__VA_ARGS__})

#endif
