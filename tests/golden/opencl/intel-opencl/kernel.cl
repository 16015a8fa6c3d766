// The OpenCL kernels of scale, for arria10. Written by hcl: change the generator, not this file.

// Integers of 192 bits: two's complement, lowest word first.
typedef struct {
    ulong word[3];
} i192_t, u192_t;

static i192_t hcl_add_i192(i192_t a, i192_t b) {
    ulong carry = 0;
    #pragma unroll
    for (int i = 0; i < 3; i++) {
        const ulong sum = a.word[i] + b.word[i];
        a.word[i] = sum + carry;
        carry = (ulong)(sum < b.word[i] || a.word[i] < sum);
    }
    return a;
}

// Keeps the low bits, which end in the last word, and extends them.
static i192_t hcl_wrap_i192(i192_t a, int bits) {
    const int spare = 192 - bits;
    a.word[2] = (ulong)((long)(a.word[2] << spare) >> spare);
    return a;
}

static i192_t hcl_cast_i192_i64(long a) {
    i192_t result;
    #pragma unroll
    for (int i = 0; i < 3; i++) {
        result.word[i] = (ulong)(i == 0 ? a : a >> 63);
    }
    return result;
}

// gain is fixed(12,8).
__attribute__((max_global_work_dim(0)))
kernel void scale_kernel(global const short (*restrict A_0)[2],
        global const short (*restrict A_1)[2], global short (*restrict B)[4],
        global i192_t *restrict total, int gain) {
    // B
    for (int y = 0; y < 2; y++) {
        B[y][0] =
                (short)min(max(((((gain & 0xfff) ^ 0x800) - 2048) *
                ((((int)A_0[y][0] & 0x3ff) ^ 0x200) - 512)) >> 8, -512), 511);
        B[y][1] =
                (short)min(max(((((gain & 0xfff) ^ 0x800) - 2048) *
                ((((int)A_1[y][0] & 0x3ff) ^ 0x200) - 512)) >> 8, -512), 511);
        B[y][2] =
                (short)min(max(((((gain & 0xfff) ^ 0x800) - 2048) *
                ((((int)A_0[y][1] & 0x3ff) ^ 0x200) - 512)) >> 8, -512), 511);
        B[y][3] =
                (short)min(max(((((gain & 0xfff) ^ 0x800) - 2048) *
                ((((int)A_1[y][1] & 0x3ff) ^ 0x200) - 512)) >> 8, -512), 511);
    }

    total[0] = hcl_wrap_i192(hcl_add_i192(hcl_wrap_i192(total[0], 130),
            hcl_cast_i192_i64((long)((((int)A_0[0][0] & 0x3ff) ^ 0x200) - 512))), 130);
}
