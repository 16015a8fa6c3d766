/* Registers of 32 bytes, and the operations on them that C's operators do not give.
 *
 * Each has a form for AVX2 and a portable one, with the same result. Memory is little-endian.
 * Integers are always held in
 * unsigned types, where they wrap; an operation whose name has an i takes them as signed. */
#ifndef KERNEL_VECTORS_H
#define KERNEL_VECTORS_H

#include <math.h>
#include <stdint.h>

// clang-format off
#pragma GCC diagnostic ignored "-Wpsabi"           /* no vector leaves this file */
#pragma GCC diagnostic ignored "-Wunused-variable" /* a shuffle may need only some registers */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#endif

#ifdef __AVX2__
#include <immintrin.h>
#define HCL_EITHER(native, ...) return native;
#else
#define HCL_EITHER(native, ...) __VA_ARGS__
#endif

#define HCL_INLINE static inline __attribute__((always_inline, unused))
#define HCL_LANES(v) (int)(sizeof(v) / sizeof((v)[0]))
#define HCL_AVX(T, name, a, b) (T##_t) _mm256_##name((__m256i)(a), (__m256i)(b))
#define HCL_LOW(a) _mm256_castsi256_si128((__m256i)(a))
#define HCL_HIGH(a) _mm256_extracti128_si256((__m256i)(a), 1)

/* The body of a function that gives each lane i of a T the value. */
#define HCL_EACH(T, value)                                                                         \
    T##_t r = {0};                                                                                 \
    for (int i = 0; i < HCL_LANES(r); i++)                                                         \
        r[i] = value;                                                                              \
    return r;

/* ---- Types and memory ---- */

#define HCL_TYPE(T, E)                                                                             \
    typedef E T##_t __attribute__((vector_size(32)));                                              \
    typedef E hcl_##T##_in_memory __attribute__((vector_size(32), aligned(1), may_alias));

HCL_TYPE(u8x32, uint8_t)
HCL_TYPE(i8x32, int8_t)
HCL_TYPE(u16x16, uint16_t)
HCL_TYPE(i16x16, int16_t)
HCL_TYPE(u32x8, uint32_t)
HCL_TYPE(i32x8, int32_t)
HCL_TYPE(u64x4, uint64_t)
HCL_TYPE(i64x4, int64_t)
HCL_TYPE(f32x8, float)
HCL_TYPE(f64x4, double)

/* The count is a constant. */
HCL_INLINE u8x32_t hcl_load_bytes(const void *from, unsigned count) {
#ifdef __AVX2__
    if (count == 16)
        return (u8x32_t)_mm256_zextsi128_si256(_mm_loadu_si128(from));
    if (count <= 8) {
        uint64_t word = 0;
        __builtin_memcpy(&word, from, count < 8 ? count : 8);
        return (u8x32_t)(u64x4_t){word};
    }
#endif
    u8x32_t r = {0};
    __builtin_memcpy(&r, from, count);
    return r;
}

HCL_INLINE void hcl_store_bytes(void *to, u8x32_t a, unsigned count) {
#ifdef __AVX2__
    if (count == 16) {
        _mm_storeu_si128(to, HCL_LOW(a));
        return;
    }
#endif
    __builtin_memcpy(to, &a, count);
}

/* loadn and storen touch only the first `lanes`. A mask has all ones in each lane that is on.
 * gcc would repeat a plain load for each instruction that uses it, so sums use load_once. */
#define HCL_BASICS(T, E, MASK, ...)                                                                \
    HCL_INLINE T##_t hcl_all_##T(E a) {                                                            \
        return (T##_t){__VA_ARGS__};                                                               \
    }                                                                                              \
    HCL_INLINE T##_t hcl_load_##T(const void *from) {                                              \
        return *(const hcl_##T##_in_memory *)from;                                                 \
    }                                                                                              \
    HCL_INLINE T##_t hcl_load_once_##T(const void *from) {                                         \
        HCL_EITHER((T##_t)_mm256_lddqu_si256(from), return hcl_load_##T(from);)                    \
    }                                                                                              \
    HCL_INLINE void hcl_store_##T(void *to, T##_t a) {                                             \
        *(hcl_##T##_in_memory *)to = a;                                                            \
    }                                                                                              \
    HCL_INLINE T##_t hcl_loadn_##T(const void *from, unsigned lanes) {                             \
        return (T##_t)hcl_load_bytes(from, lanes * (unsigned)sizeof(E));                           \
    }                                                                                              \
    HCL_INLINE void hcl_storen_##T(void *to, T##_t a, unsigned lanes) {                            \
        hcl_store_bytes(to, (u8x32_t)a, lanes * (unsigned)sizeof(E));                              \
    }                                                                                              \
    HCL_INLINE T##_t hcl_choose_##T(MASK##_t on, T##_t a, T##_t b) {                               \
        HCL_EITHER((T##_t)_mm256_blendv_epi8((__m256i)b, (__m256i)a, (__m256i)on),                 \
                   return (T##_t)(((MASK##_t)a & on) | ((MASK##_t)b & ~on));)                      \
    }

#define HCL_FOUR a, a, a, a
#define HCL_SIXTEEN HCL_FOUR, HCL_FOUR, HCL_FOUR, HCL_FOUR
HCL_BASICS(u8x32, uint8_t, u8x32, HCL_SIXTEEN, HCL_SIXTEEN)
HCL_BASICS(u16x16, uint16_t, u16x16, HCL_SIXTEEN)
HCL_BASICS(u32x8, uint32_t, u32x8, HCL_FOUR, HCL_FOUR)
HCL_BASICS(u64x4, uint64_t, u64x4, HCL_FOUR)
HCL_BASICS(f32x8, float, u32x8, HCL_FOUR, HCL_FOUR)
HCL_BASICS(f64x4, double, u64x4, HCL_FOUR)

/* A bit for each byte of a mask. */
HCL_INLINE uint32_t hcl_bytes_on(u8x32_t mask) {
    HCL_EITHER((uint32_t)_mm256_movemask_epi8((__m256i)mask), uint32_t bits = 0;
               for (int i = 0; i < 32; i++) bits |= (uint32_t)(mask[i] >> 7) << i; return bits;)
}

/* ---- Shuffles ---- */

/* A register of two halves from memory. */
HCL_INLINE u8x32_t hcl_load_halves(const void *low, const void *high) {
    HCL_EITHER((u8x32_t)_mm256_loadu2_m128i(high, low),
               HCL_EACH(u8x32, ((const uint8_t *)(i < 16 ? low : high))[i % 16]))
}

/* Half `i` of a, and then half `j` of b. */
#ifdef __AVX2__
#define hcl_join_halves(a, i, b, j)                                                                \
    ((u8x32_t)_mm256_permute2x128_si256((__m256i)(a), (__m256i)(b), (i) | (2 + (j)) << 4))
#else
HCL_INLINE u8x32_t hcl_join_halves(u8x32_t a, int of_a, u8x32_t b, int of_b) {
    HCL_EACH(u8x32, i < 16 ? a[16 * of_a + i] : b[16 * of_b + i - 16])
}
#endif

/* Each byte is the one that its pick names within the same half, or 0 if that is negative. */
HCL_INLINE u8x32_t hcl_pick_bytes(u8x32_t a, i8x32_t picks) {
    HCL_EITHER(HCL_AVX(u8x32, shuffle_epi8, a, picks),
               HCL_EACH(u8x32, picks[i] < 0 ? 0 : a[(i & 16) + picks[i]]))
}

/* ---- Widening and narrowing ---- */

/* Loads elements of the type E, as many as fill a WIDE. */
#define HCL_WIDE_LOAD(WIDE, FROM, E, name, load)                                                   \
    HCL_INLINE WIDE##_t hcl_load_##FROM##_as_##WIDE(const E *from) {                               \
        HCL_EITHER((WIDE##_t)_mm256_cvt##name(load((const void *)from)), HCL_EACH(WIDE, from[i]))  \
    }
#define HCL_WIDE_LOADS(WIDE, bits, wide, load)                                                     \
    HCL_WIDE_LOAD(WIDE, u##bits, uint##bits##_t, epu##bits##_epi##wide, load)                      \
    HCL_WIDE_LOAD(WIDE, i##bits, int##bits##_t, epi##bits##_epi##wide, load)
#define HCL_LOAD_FOUR_BYTES(from) HCL_LOW(hcl_load_bytes(from, 4))

HCL_WIDE_LOADS(u16x16, 8, 16, _mm_loadu_si128)
HCL_WIDE_LOADS(u32x8, 8, 32, _mm_loadl_epi64)
HCL_WIDE_LOADS(u64x4, 8, 64, HCL_LOAD_FOUR_BYTES)
HCL_WIDE_LOADS(u32x8, 16, 32, _mm_loadu_si128)
HCL_WIDE_LOADS(u64x4, 16, 64, _mm_loadl_epi64)
HCL_WIDE_LOADS(u64x4, 32, 64, _mm_loadu_si128)

/* The low or the high half of the lanes, at twice the width. */
#define HCL_WIDEN(T, HELD, WIDE, name)                                                             \
    HCL_INLINE WIDE##_t hcl_low_##T(HELD##_t a) {                                                  \
        HCL_EITHER((WIDE##_t)_mm256_cvt##name(HCL_LOW(a)),                                         \
                   HCL_EACH(WIDE, ((T##_t)a)[i]))                                                  \
    }                                                                                              \
    HCL_INLINE WIDE##_t hcl_high_##T(HELD##_t a) {                                                 \
        HCL_EITHER((WIDE##_t)_mm256_cvt##name(HCL_HIGH(a)),                                        \
                   HCL_EACH(WIDE, ((T##_t)a)[HCL_LANES(r) + i]))                                   \
    }

HCL_WIDEN(u8x32, u8x32, u16x16, epu8_epi16)
HCL_WIDEN(i8x32, u8x32, u16x16, epi8_epi16)
HCL_WIDEN(u16x16, u16x16, u32x8, epu16_epi32)
HCL_WIDEN(i16x16, u16x16, u32x8, epi16_epi32)
HCL_WIDEN(u32x8, u32x8, u64x4, epu32_epi64)
HCL_WIDEN(i32x8, u32x8, u64x4, epi32_epi64)

HCL_INLINE int32_t hcl_clamp(int32_t a, int32_t least, int32_t most) {
    return a < least ? least : a > most ? most : a;
}

/* The signed lanes of a and then b, or of a alone, clamped to what a T holds. */
#define HCL_PACK(T, HELD, WIDE, name, least, most)                                                 \
    HCL_INLINE HELD##_t hcl_pack_##T(u##WIDE##_t a, u##WIDE##_t b) {                               \
        HCL_EITHER((HELD##_t)_mm256_permute4x64_epi64((__m256i)HCL_AVX(HELD, name, a, b), 0xd8),   \
                   enum { N = HCL_LANES(a) };                                                      \
                   HCL_EACH(HELD, hcl_clamp(((i##WIDE##_t)(i < N ? a : b))[i % N], least, most)))  \
    }                                                                                              \
    HCL_INLINE HELD##_t hcl_pack_one_##T(u##WIDE##_t a) {                                          \
        HCL_EITHER((HELD##_t)_mm256_zextsi128_si256(_mm_##name(HCL_LOW(a), HCL_HIGH(a))),          \
                   return hcl_pack_##T(a, a);)                                                     \
    }

HCL_PACK(u8x32, u8x32, 16x16, packus_epi16, 0, UINT8_MAX)
HCL_PACK(i8x32, u8x32, 16x16, packs_epi16, INT8_MIN, INT8_MAX)
HCL_PACK(u16x16, u16x16, 32x8, packus_epi32, 0, UINT16_MAX)
HCL_PACK(i16x16, u16x16, 32x8, packs_epi32, INT16_MIN, INT16_MAX)

/* This one keeps their low halves. */
HCL_INLINE u32x8_t hcl_pack_u32x8(u64x4_t a, u64x4_t b) {
    HCL_EITHER((u32x8_t)_mm256_permute4x64_epi64(
                   (__m256i)_mm256_shuffle_ps((__m256)a, (__m256)b, 0x88), 0xd8),
               HCL_EACH(u32x8, (uint32_t)(i < 4 ? a : b)[i % 4]))
}

HCL_INLINE u32x8_t hcl_pack_one_u32x8(u64x4_t a) {
    return hcl_pack_u32x8(a, a);
}

/* ---- Integers ---- */

/* The portable form sees the operands as x and y, with the lanes of a T. */
#define HCL_BINARY(name, T, HELD, native, value)                                                   \
    HCL_INLINE HELD##_t hcl_##name##_##T(HELD##_t a, HELD##_t b) {                                 \
        HCL_EITHER(native, T##_t x = (T##_t)a, y = (T##_t)b; HCL_EACH(HELD, value))                \
    }
#define HCL_LEAST_AND_MOST(T, HELD, name)                                                          \
    HCL_BINARY(min, T, HELD, HCL_AVX(HELD, min_##name, a, b), y[i] < x[i] ? y[i] : x[i])           \
    HCL_BINARY(max, T, HELD, HCL_AVX(HELD, max_##name, a, b), x[i] < y[i] ? y[i] : x[i])
#define HCL_ORDERED(shape, bits)                                                                   \
    HCL_LEAST_AND_MOST(u##shape, u##shape, epu##bits)                                              \
    HCL_LEAST_AND_MOST(i##shape, u##shape, epi##bits)                                              \
    HCL_INLINE u##shape##_t hcl_abs_i##shape(u##shape##_t a) {                                     \
        HCL_EITHER((u##shape##_t)_mm256_abs_epi##bits((__m256i)a),                                 \
                   return hcl_max_i##shape(a, -a);)                                                \
    }

HCL_ORDERED(8x32, 8)
HCL_ORDERED(16x16, 16)
HCL_ORDERED(32x8, 32)

/* The mean rounds up. mulhi is the high half of a product, and mul the product of low halves. */
HCL_BINARY(mean, u8x32, u8x32, HCL_AVX(u8x32, avg_epu8, a, b), (x[i] + y[i] + 1) >> 1)
HCL_BINARY(mean, u16x16, u16x16, HCL_AVX(u16x16, avg_epu16, a, b), (x[i] + y[i] + 1) >> 1)
HCL_BINARY(mulhi, u16x16, u16x16, HCL_AVX(u16x16, mulhi_epu16, a, b), (uint32_t)x[i] * y[i] >> 16)
HCL_BINARY(mulhi, i16x16, u16x16, HCL_AVX(u16x16, mulhi_epi16, a, b), x[i] * y[i] >> 16)
HCL_BINARY(mul, u64x4, u64x4, HCL_AVX(u64x4, mul_epu32, a, b),
           (x[i] & UINT32_MAX) * (y[i] & UINT32_MAX))
HCL_BINARY(mul, i64x4, u64x4, HCL_AVX(u64x4, mul_epi32, a, b),
           (int64_t)(int32_t)x[i] * (int32_t)y[i])

/* Lanes of a beside those of b: their low half, or their high one. */
#define HCL_PAIRS(name, half)                                                                      \
    HCL_INLINE u32x8_t hcl_##name##_pairs_u32x8(u16x16_t a, u16x16_t b) {                          \
        HCL_EITHER((u32x8_t)hcl_join_halves(HCL_AVX(u8x32, unpacklo_epi16, a, b), half,            \
                                            HCL_AVX(u8x32, unpackhi_epi16, a, b), half),           \
                   HCL_EACH(u32x8, a[8 * half + i] | (uint32_t)b[8 * half + i] << 16))             \
    }

HCL_PAIRS(low, 0)
HCL_PAIRS(high, 1)

HCL_INLINE u32x8_t hcl_all_pairs_u32x8(uint16_t a, uint16_t b) {
    return hcl_all_u32x8(a | (uint32_t)b << 16);
}

HCL_INLINE u32x8_t hcl_load_pair_u32x8(const void *from) {
    uint32_t pair;
    __builtin_memcpy(&pair, from, sizeof pair);
    return hcl_all_u32x8(pair);
}

/* Each lane holds two signed halves, and gets the sum of their two products. */
HCL_INLINE u32x8_t hcl_dot_u32x8(u32x8_t a, u32x8_t b) {
    HCL_EITHER(HCL_AVX(u32x8, madd_epi16, a, b), i16x16_t x = (i16x16_t)a, y = (i16x16_t)b;
               HCL_EACH(u32x8, (uint32_t)(x[2 * i] * y[2 * i]) +
                                   (uint32_t)(x[2 * i + 1] * y[2 * i + 1])))
}

HCL_INLINE u8x32_t hcl_popcount_u8x32(u8x32_t a) {
    const u8x32_t counts = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                            0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return hcl_pick_bytes(counts, (i8x32_t)(a & 15)) +
           hcl_pick_bytes(counts, (i8x32_t)((u8x32_t)((u16x16_t)a >> 4) & 15));
}

HCL_INLINE u16x16_t hcl_popcount_u16x16(u16x16_t a) {
    return (u16x16_t)hcl_popcount_u8x32((u8x32_t)a) * 0x101 >> 8;
}

HCL_INLINE u32x8_t hcl_popcount_u32x8(u32x8_t a) {
    return (u32x8_t)hcl_popcount_u8x32((u8x32_t)a) * 0x1010101 >> 24;
}

HCL_INLINE u64x4_t hcl_popcount_u64x4(u64x4_t a) {
    HCL_EITHER(HCL_AVX(u64x4, sad_epu8, hcl_popcount_u8x32((u8x32_t)a), hcl_all_u8x32(0)),
               HCL_EACH(u64x4, (uint64_t)__builtin_popcountll(a[i])))
}

/* ---- Floats ---- */

#define HCL_FLOAT(name, T, suffix, function)                                                       \
    HCL_INLINE T##_t hcl_##name##_##T(T##_t a) {                                                   \
        HCL_EITHER(_mm256_##name##_##suffix(a), HCL_EACH(T, function(a[i])))                       \
    }

HCL_FLOAT(sqrt, f32x8, ps, sqrtf)
HCL_FLOAT(sqrt, f64x4, pd, sqrt)
HCL_FLOAT(floor, f32x8, ps, floorf)
HCL_FLOAT(floor, f64x4, pd, floor)
HCL_FLOAT(ceil, f32x8, ps, ceilf)
HCL_FLOAT(ceil, f64x4, pd, ceil)

HCL_INLINE f32x8_t hcl_abs_f32x8(f32x8_t a) {
    return (f32x8_t)((u32x8_t)a & INT32_MAX);
}

HCL_INLINE f64x4_t hcl_abs_f64x4(f64x4_t a) {
    return (f64x4_t)((u64x4_t)a & INT64_MAX);
}

HCL_INLINE f32x8_t hcl_real_f32x8(u32x8_t a) {
    return __builtin_convertvector((i32x8_t)a, f32x8_t);
}

/* Clamps, and rounds toward zero. NaN gives 0. */
HCL_INLINE u32x8_t hcl_whole_u32x8(f32x8_t a, f32x8_t least, f32x8_t most) {
    a = (f32x8_t)((u32x8_t)a & (u32x8_t)(a == a));
    a = hcl_choose_f32x8((u32x8_t)(a < least), least, a);
    a = hcl_choose_f32x8((u32x8_t)(a > most), most, a);
    return (u32x8_t)__builtin_convertvector(a, i32x8_t);
}

#endif
