/* hcl/emit/c/printer.h - the state of the printer of C99 and OpenCL C, and how its dialects differ.
 *
 * It prints a program that pass/legalise.h has made legal. The text takes an int to have 32 bits,
 * a conversion to a signed type to wrap, and >> to keep the sign, as every compiler for these
 * targets does. It has no undefined behaviour and no implicit conversion of a variable. */
#ifndef HCL__EMIT_C_PRINTER_H
#define HCL__EMIT_C_PRINTER_H

#include "../../ir/lanes.h"
#include "../../pass/legalise/types.h"
#include "../../target/platform.h"
#include "../code.h"
#include "../roles.h"
#include "../source.h"

typedef struct {
    const char *integers[2][4];  /* signed, then unsigned, by size */
    const char *long_suffix;     /* of a 64-bit literal */
    const char *float_suffix;    /* of a function of <math.h> */
    const char *table_qualifier; /* of a constant table */
    const char *unroll;          /* what stands before a loop to unroll it */
    const char *read, *write;    /* a channel */
    bool moves_words_by_address; /* to and from those two */
} hcl__c_dialect;

#define HCL__OPENCL_TYPES \
    {{"char", "short", "int", "long"}, {"uchar", "ushort", "uint", "ulong"}}, "L", "", "constant"

static const hcl__c_dialect hcl__c_dialects[] = {
    [HCL__C] = {{{"int8_t", "int16_t", "int", "int64_t"},
                 {"uint8_t", "uint16_t", "uint32_t", "uint64_t"}},
                "LL",
                "f",
                "static const",
                .unroll = ""},
    [HCL__INTEL_OPENCL] = {HCL__OPENCL_TYPES, "#pragma unroll", "read_channel_intel",
                           "write_channel_intel", false},
    [HCL__XILINX_OPENCL] = {HCL__OPENCL_TYPES, "__attribute__((opencl_unroll_hint))",
                            "read_pipe_block", "write_pipe_block", true}};

/* A vector, as the text of each register that holds some of its lanes. Integers are unsigned. */
typedef struct {
    hcl__type type;
    hcl__code *at;
    int count;
} hcl__registers;

/* One file, which may hold several programs. */
typedef struct hcl__c_file {
    hcl__source source;
    hcl__ctx *ctx;
    hcl__backend backend;
    const hcl__c_dialect *dialect;
    /* hcl__vector_of, for the files that it includes */
    hcl__registers (*vector_of)(struct hcl__c_file *file, hcl__ir node, int bits);
    hcl__text library; /* the pieces that are used so far */
    hcl__map pieces;   /* their identifiers */
    bool has_floats, has_doubles, has_channels, has_vectors;

    bool has_team;        /* it stands behind templates/cpu/threads.h */
    int large_arrays;     /* on the heap, so far */
    size_t stacked_bytes; /* likewise, of those on the stack */
    hcl__map shares;      /* parallel loop -> the symbol of its hcl_task */

    /* Of the program that is being printed. */
    hcl__roles roles;
    hcl__map functions; /* function symbol -> hcl__function */
    hcl__map spaces;    /* tensor parameter or table -> its OpenCL address space, unless private */
    hcl__map registers; /* the arrays that are built of them */
    hcl__map vectors;   /* vector symbol -> hcl__registers */
    hcl__lane_symbols lanes; /* of those symbols */
    hcl__registers mask;     /* the lanes that are on; empty outside any branch on a vector */
    bool updates_variable;   /* the vector that is being printed goes to one */
    hcl__sym top;            /* in C99 */
    const hcl__function *function;
    hcl__type entry_type;  /* of the table that is being printed */
    const char *announced; /* the last stage that a comment has named */
    bool reports_failure;  /* through a parameter */
    hcl__strings assertions;
} hcl__c_file;

static const hcl__type hcl__c_int = {HCL__INT, 32, 1}, hcl__c_word = {HCL__UINT, 64, 1};

/* Keywords of OpenCL C, and names that the printer's own text uses. */
static const char hcl__c_words[] =
    " abs assertion_failed ceil ceilf channel constant cos cosf exp expf fabs fabsf failure floor"
    " floorf generic global half kernel local log logf main max min pipe popcount pow powf printf"
    " quad read_channel_intel read_only read_pipe_block read_write sin sinf sqrt sqrtf tanh tanhf"
    " uchar uint ulong uniform ushort vec_step write_channel_intel write_only write_pipe_block ";

/* The library's functions start with hcl_ and its types are like i128_t. OpenCL has macros that
 * start with cl_, and keywords like image2d_t. */
static bool hcl__is_c_library_name(const char *word) {
    bool is_type = strlen(word) > 3 && !strcmp(word + strlen(word) - 2, "_t") &&
                   strchr("iuf", word[0]) && strpbrk(word, "0123456789");
    return is_type || !strncmp(word, "hcl_", 4) || !strncmp(word, "cl_", 3);
}

static const char *hcl__c_claim(hcl__c_file *f, const char *name, const char *suffix) {
    hcl__ctx *ctx = f->ctx;
    name = hcl__identifier_stem(ctx, name);
    if (hcl__is_c_library_name(hcl__format(ctx, "%s%s", name, suffix)))
        name = hcl__format(ctx, "my_%s", name);
    return hcl__claim_name(&f->source.names, name, suffix);
}

static const char *hcl__c_declare(hcl__c_file *f, hcl__sym symbol, const char *suffix) {
    const char *identifier = hcl__c_claim(f, symbol->name, suffix);
    hcl__put(f->ctx, &f->source.identifiers, symbol, identifier);
    return identifier;
}

static hcl__type hcl__as_unsigned(hcl__type type) {
    return hcl__scalar_type(HCL__UINT, type.bits);
}

/* "i32", "u128" or "f64". */
static const char *hcl__short_type_name(hcl__ctx *ctx, hcl__type type) {
    return hcl__format(ctx, "%s%d",
                       type.kind == HCL__FLOAT  ? "f"
                       : type.kind == HCL__UINT ? "u"
                                                : "i",
                       type.bits);
}

/* A parameter of rank 0 is a pointer. */
static bool hcl__is_c_pointer(const hcl__c_file *f, hcl__sym symbol) {
    return symbol->kind == HCL__TENSOR_SYMBOL && !symbol->rank &&
           hcl__index_of(f->function->params, symbol) >= 0;
}

#endif
