/* hcl/eval/bytecode.h - the instructions of the interpreter, and how they hold values.
 *
 * Every value, and every element of a tensor, lies in 64-bit slots. An integer is in two's
 * complement, in as many slots as hold its type and a sign; those that need one slot have
 * instructions of their own. Operands are slots of the running function's frame, which starts as a
 * copy of an image that holds the constants. The processes of a region share the frame of their
 * function, and no slot serves two of them. */
#ifndef HCL__EVAL_BYTECODE_H
#define HCL__EVAL_BYTECODE_H

#include "../ir/program.h"

typedef union hcl__slot {
    uint64_t bits;
    int64_t integer;
    float single;
    double real;
    union hcl__slot *slots; /* a tensor's elements, or a frame */
    const struct hcl__instruction *call;
    struct hcl__queue *queue;
    struct hcl__task *tasks;
} hcl__slot;

/* How every frame starts. The parameters follow in order; a tensor or channel takes one slot. */
enum { HCL__CALLER_SLOT, HCL__CALL_SLOT, HCL__ZERO_SLOT, HCL__FIRST_PARAM_SLOT };

/* `to`, `a`, `b` and `c` are slots. The "element" is a * scale + b + amount slots into the tensor
 * `c`, and must be below `limit`. A jump goes `amount` instructions on. */
typedef enum {
    HCL__VM_MOVE,
    HCL__VM_ADD,
    HCL__VM_SUB,
    HCL__VM_MUL,
    HCL__VM_MUL_ADD, /* a * b + c */
    HCL__VM_DIV,
    HCL__VM_MOD,
    HCL__VM_MIN,
    HCL__VM_MAX,
    HCL__VM_NEG,
    HCL__VM_ABS,
    HCL__VM_SHL,
    HCL__VM_SHR,
    HCL__VM_AND,
    HCL__VM_OR,
    HCL__VM_XOR,
    HCL__VM_WRAP, /* keeps the bits in `limit` and extends the sign bit `amount`, if any */
    HCL__VM_EQ,
    HCL__VM_NE,
    HCL__VM_LT,
    HCL__VM_LE,
    HCL__VM_ADD_SINGLE,
    HCL__VM_SUB_SINGLE,
    HCL__VM_MUL_SINGLE,
    HCL__VM_ADD_REAL,
    HCL__VM_SUB_REAL,
    HCL__VM_MUL_REAL,
    HCL__VM_CALCULATE, /* any other operation, and any on wide integers */
    HCL__VM_CHECK,     /* fails unless the subscript `a` is below `limit` */
    HCL__VM_CHECK_WIDE,
    HCL__VM_LOAD,
    HCL__VM_STORE, /* of `to` */
    HCL__VM_REFER,
    HCL__VM_CLEAR,  /* `limit` slots of `c` */
    HCL__VM_POISON, /* likewise */
    HCL__VM_JUMP,
    HCL__VM_JUMP_EQ,
    HCL__VM_JUMP_NE,
    HCL__VM_JUMP_LT,
    HCL__VM_JUMP_LE,
    HCL__VM_COUNT,  /* adds 1 to `a`, and jumps if it is below `b`; may end the time slice */
    HCL__VM_REPEAT, /* jumps; may end the time slice */
    HCL__VM_SPEND,  /* one iteration of the loop budget */
    HCL__VM_CALL,
    HCL__VM_RETURN, /* `amount` slots from `a` */
    HCL__VM_PUSH,   /* `to` into the channel `c` */
    HCL__VM_POP,
    HCL__VM_CLOSE, /* the channel `c` must be empty */
    HCL__VM_FORK,  /* starts processes, kept in `c`, and jumps when all have ended */
    HCL__VM_END,
    HCL__VM_PRINT,
    HCL__VM_FAIL
} hcl__opcode;

typedef struct {
    int slot;
    hcl__type type;
} hcl__operand;

typedef struct {
    hcl__op op;
    hcl__type result, a, b;
    int fraction;
    hcl__rounding rounding;
} hcl__calculation;

/* A node, and where the values of its children are, for messages. */
typedef struct {
    hcl__ir node;
    const hcl__operand *operands;
    int dimension; /* that a CHECK is about */
} hcl__evidence;

typedef struct {
    int routine;
    hcl__ints slots; /* that fill the callee's parameters */
} hcl__call_plan;

typedef struct {
    const char *name;
    int start;          /* relative to the FORK */
    hcl__ints channels; /* the slots of those that it uses */
} hcl__task_plan;

typedef struct hcl__instruction {
    hcl__opcode code;
    int to, a, b, c;
    bool from_data; /* its element depends on data, which may be poison */
    int64_t amount;
    uint64_t scale, limit;
    union {
        hcl__ir node;
        const hcl__calculation *calculation;
        const hcl__evidence *evidence;
        const hcl__call_plan *call;
        const hcl__task_plan *tasks; /* `limit` of them */
    } about;
} hcl__instruction;

/* A tensor or channel that each frame owns; `slot` points to it. */
typedef struct {
    hcl__ir alloc;
    int slot;
    int home; /* the first element of a tensor that lies in the frame itself, or 0 */
} hcl__possession;

typedef struct {
    hcl__sym symbol;
    HCL__LIST(hcl__instruction) code;
    HCL__LIST(hcl__slot) image;
    HCL__LIST(hcl__possession) possessions;
} hcl__routine;

typedef struct {
    hcl__program program;
    hcl__routine *routines; /* one for each function */
    int *port_owners;       /* for each port, the first that holds the same elements */
} hcl__bytecode;

static int hcl__slots_for(hcl__type type) {
    return hcl__is_integer(type) ? (type.bits - (type.kind == HCL__INT)) / 64 + 1 : 1;
}

static int64_t hcl__tensor_slots(hcl__sym tensor) {
    return hcl__element_count(tensor) * hcl__slots_for(tensor->type);
}

/* Makes any bits a value of the type. */
static void hcl__wrap_slots(hcl__slot *value, hcl__type type) {
    if (type.bits < 64) {
        uint64_t sign = (uint64_t)(type.kind == HCL__INT) << (type.bits - 1);
        value->bits = ((value->bits & UINT64_MAX >> (64 - type.bits)) ^ sign) - sign;
    } else {
        hcl__words_wrap(&value->bits, hcl__slots_for(type), type.bits, type.kind == HCL__INT);
    }
}

/* Reads an element laid out as ir/layout.h says, into a value of a type at least as wide. */
static void hcl__unpack_element(hcl__slot *value, hcl__type type, const void *element,
                                hcl__type stored) {
    int count = hcl__slots_for(stored);
    size_t bytes = hcl__element_bytes(stored);
    value[count - 1].bits = 0;
    memcpy(value, element, bytes);
    hcl__wrap_slots(value, stored);
    if (type.bits != stored.bits || type.kind != stored.kind) {
        hcl__words_resize(&value->bits, hcl__slots_for(type), &value->bits, count);
        hcl__wrap_slots(value, type);
    }
}

#endif
