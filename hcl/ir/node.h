/* hcl/ir/node.h - the IR: immutable trees of one node type, for expressions and statements.
 *
 * Integer operations are exact, whatever the types of their operands. Each integer node carries a
 * range that holds its value wherever it is evaluated, and its type holds that range. Only CAST and
 * the float conversions lose anything. So algebra on the IR is the algebra of integers, and a back
 * end may compute a node in any type that holds it. Floats of different widths never meet.
 *
 * A declaration (LET, ALLOC) holds to the end of the SEQ that it stands in.
 * SELECT, ANDALSO, ORELSE and IF evaluate only what they need, lane by lane: a guard is how a load,
 * a store or a channel operation is predicated. */
#ifndef HCL__IR_NODE_H
#define HCL__IR_NODE_H

#include "symbol.h"

/* clang-format off */
/* name, spelling, number of children (-1: any), what it accepts; then children and meaning. */
#define HCL__OPS(X) \
    X(CONST,     "const",     0, OTHER)    /* the integer range.lo */ \
    X(REAL,      "real",      0, OTHER)    /* the float as.real */ \
    X(VAR,       "var",       0, OTHER)    /* the value symbol */ \
    X(LOAD,      "load",     -1, OTHER)    /* one subscript a dimension */ \
    X(REF,       "&",        -1, OTHER)    /* leading subscripts; a tensor or channel argument */ \
    X(POP,       "pop",       0, OTHER)    /* waits; only as the value of a LET or STORE */ \
    X(CALL,      "call",     -1, OTHER)    /* arguments; a statement if the result is void */ \
    X(CAST,      "cast",      1, OTHER)    /* wraps an integer, or rounds a float to a float */ \
    X(BITCAST,   "bitcast",   1, OTHER)    /* between a float and an unsigned integer */ \
    X(TO_FLOAT,  "to_float",  1, OTHER)    /* a / 2^fraction, rounded once, to nearest even */ \
    X(TO_INT,    "to_int",    1, OTHER)    /* a * 2^fraction, rounded, saturated; NaN gives 0 */ \
    X(ADD,       "+",         2, NUMBERS) \
    X(SUB,       "-",         2, NUMBERS) \
    X(MUL,       "*",         2, NUMBERS) \
    X(DIV,       "/",         2, NUMBERS)  /* integers truncate; a zero divisor gives 0 */ \
    X(MOD,       "%",         2, INTEGERS) /* likewise */ \
    X(MIN,       "min",       2, NUMBERS)  /* b < a ? b : a */ \
    X(MAX,       "max",       2, NUMBERS)  /* a < b ? b : a */ \
    X(NEG,       "-",         1, NUMBERS) \
    X(ABS,       "abs",       1, NUMBERS) \
    X(SHL,       "<<",        2, INTEGERS) /* the count's range is not negative */ \
    X(SHR,       ">>",        2, INTEGERS) /* floors; the count may exceed any width */ \
    X(AND,       "&",         2, INTEGERS) /* on endless two's complement */ \
    X(OR,        "|",         2, INTEGERS) \
    X(XOR,       "^",         2, INTEGERS) \
    X(POPCOUNT,  "popcount",  1, INTEGERS) /* the operand's range is not negative */ \
    X(EQ,        "==",        2, COMPARES) \
    X(NE,        "!=",        2, COMPARES) \
    X(LT,        "<",         2, COMPARES) \
    X(LE,        "<=",        2, COMPARES) \
    X(ANDALSO,   "&&",        2, TRUTHS)   /* a truth is an integer within [0, 1] */ \
    X(ORELSE,    "||",        2, TRUTHS) \
    X(NOT,       "!",         1, TRUTHS) \
    X(SQRT,      "sqrt",      1, FLOATS) \
    X(EXP,       "exp",       1, FLOATS) \
    X(LOG,       "log",       1, FLOATS) \
    X(POW,       "pow",       2, FLOATS) \
    X(SIN,       "sin",       1, FLOATS) \
    X(COS,       "cos",       1, FLOATS) \
    X(TANH,      "tanh",      1, FLOATS) \
    X(FLOOR,     "floor",     1, FLOATS) \
    X(CEIL,      "ceil",      1, FLOATS) \
    X(SELECT,    "select",    3, OTHER)    /* truth, if so, if not */ \
    X(WITH,      "with",      2, OTHER)    /* value, result: the symbol is the value in the result */ \
    X(REDUCE,    "reduce",   -1, OTHER)    /* AXIS nodes, term; ARGMIN and ARGMAX add a payload */ \
    X(AXIS,      "axis",      2, OTHER)    /* lo, hi of the symbol; may use earlier axes */ \
    X(RAMP,      "ramp",      2, OTHER)    /* base, stride */ \
    X(BROADCAST, "broadcast", 1, OTHER) \
    X(SHUFFLE,   "shuffle",  -1, OTHER)    /* as.picks chooses among all the children's lanes */ \
    X(SEQ,       "seq",      -1, STATEMENT) /* never directly inside another */ \
    X(LET,       "let",       1, STATEMENT) \
    X(ALLOC,     "alloc",     0, STATEMENT) /* a tensor with undefined contents, or a channel */ \
    X(CLEAR,     "clear",     0, STATEMENT) /* sets the whole tensor to zero */ \
    X(STORE,     "store",    -1, STATEMENT) /* subscripts, then a value that fits the tensor */ \
    X(PUSH,      "push",      1, STATEMENT) /* waits while the channel is full */ \
    X(FOR,       "for",       3, STATEMENT) /* lo, hi, body; the body cannot change lo or hi */ \
    X(WHILE,     "while",     2, STATEMENT) /* truth, body */ \
    X(IF,        "if",        3, STATEMENT) /* truth, if so, if not */ \
    X(BREAK,     "break",     0, STATEMENT) /* leaves the nearest FOR or WHILE */ \
    X(RETURN,    "return",   -1, STATEMENT) /* no value, or one that fits the function */ \
    X(PRINT,     "print",    -1, STATEMENT) /* values for as.message */ \
    X(ASSERT,    "assert",    1, STATEMENT) /* truth; as.message says what failed */ \
    X(STAGE,     "stage",     1, STATEMENT) /* the body of the stage symbol */ \
    X(PROCESS,   "process",   1, STATEMENT) /* one of those below, named by a stage symbol */ \
    X(PAR,       "par",      -1, STATEMENT) /* processes, at once, ordered by channels alone */ \
    X(DATAFLOW,  "dataflow", -1, STATEMENT) /* ALLOCs, then processes, at once; a process that \
                                               reads a tensor starts when its writer has ended */
/* clang-format on */

#define HCL__OP_ENUM(name, spelling, arity, accepts) HCL__##name,
#define HCL__OP_INFO(name, spelling, arity, accepts) {spelling, arity, HCL__ON_##accepts},

typedef enum { HCL__OPS(HCL__OP_ENUM) } hcl__op;

typedef enum {
    HCL__ON_NUMBERS,
    HCL__ON_INTEGERS,
    HCL__ON_FLOATS,
    HCL__ON_TRUTHS,
    HCL__ON_COMPARES,
    HCL__ON_OTHER,
    HCL__ON_STATEMENT
} hcl__op_class;

static const struct {
    const char *spelling;
    int arity;
    hcl__op_class accepts;
} hcl__ops[] = {HCL__OPS(HCL__OP_INFO)};

/* What a node, or any node under it, does. */
enum {
    HCL__READS = 1,     /* reads a tensor */
    HCL__WRITES = 2,    /* writes a tensor */
    HCL__SIGNALS = 4,   /* pushes or pops */
    HCL__SPEAKS = 8,    /* prints or asserts */
    HCL__BREAKS = 16,   /* leaves a loop that lies outside the node */
    HCL__RETURNS = 32,  /* leaves the function */
    HCL__COMPOUND = 64, /* holds a WITH or a REDUCE */
    HCL__CALLS = 128,
    HCL__LOOPS = 256, /* holds a FOR or a WHILE */
    HCL__JUMPS = HCL__BREAKS | HCL__RETURNS
};

/* A sum starts from 0 and a product from 1. The others start from their first term, take a later
 * one only if it is strictly better, and fail at run time if there is none. */
typedef enum {
    HCL__SUM,
    HCL__PRODUCT,
    HCL__LEAST,
    HCL__GREATEST,
    HCL__ARGMIN,
    HCL__ARGMAX
} hcl__reduction;

static const char *const hcl__reduction_spellings[] = {"sum",        "prod",   "reduce_min",
                                                       "reduce_max", "argmin", "argmax"};

enum { HCL__COMPLETELY = -1 };

/* What the schedule asked of a loop; all zero for a plain one. Only `overlapped` bears on meaning.
 */
typedef struct {
    const char *name; /* if it is not the counter's */
    hcl__site site;   /* of the latest request */
    int mhz;          /* the slower clock that a stated `ii` leaves in Verilog, or 0 */
    bool reduces;     /* it was the axis of a reduction */
    bool joined;      /* it is one more counter of the loop around it */
    bool pipelined;
    bool vectorized;   /* its iterations are the lanes of the loop around it */
    bool reassociates; /* of such lanes: their float updates may change order */
    int64_t ii;        /* 0 if none was stated */
    int64_t interval; /* what the pass "intervals" expects of a pipeline: `ii`, or else the least */
    int64_t depth;    /* likewise: the cycles of one iteration */
    int64_t unroll;   /* a factor, or HCL__COMPLETELY */
    int64_t units;    /* hcl_parallel's factor, or HCL__COMPLETELY if it gave none */
    bool is_one_of_overlapped; /* an overlapped loop became several, all with this one's bounds */
    bool overlapped; /* each process of its DATAFLOW body may run an iteration ahead of its readers
                      */
} hcl__loop;

typedef enum { HCL__WHOLE, HCL__COMPLETE, HCL__CYCLIC, HCL__BLOCK } hcl__banking;

/* How a tensor or channel is built; all zero leaves it to the tools. */
typedef struct {
    struct {
        hcl__banking kind;
        int64_t banks;
    } dims[HCL_MAX_RANK];
    hcl_storage_kind storage;
    bool is_off_chip;  /* a scratch buffer, which the host allocates */
    int64_t depth;     /* of a channel */
    bool depth_stated; /* by the user, at `site` */
    hcl__site site;
} hcl__memory;

/* A printf format with one conversion for each value, which has the matching format. */
typedef struct {
    const char *text;
    const hcl_type *formats;
} hcl__message;

typedef struct hcl__node hcl__node;
typedef const hcl__node *hcl__ir;

struct hcl__node {
    hcl__op op;
    hcl__type type;
    unsigned traits;
    int count;
    int depth;    /* of the tree */
    int64_t size; /* of the tree, counting a shared node at each use */
    const hcl__ir *kids;
    hcl__sym symbol;
    hcl__range range;
    hcl__site site;
    union {
        double real;
        struct {
            int fraction;
            hcl__rounding rounding;
        } conversion;
        unsigned access; /* of a REF: HCL__READS, HCL__WRITES or HCL__SIGNALS, by the callee */
        hcl__reduction reduction;
        const int *picks;
        const hcl__loop *loop;     /* FOR and WHILE */
        const hcl__memory *memory; /* ALLOC */
        const hcl__message *message;
    } as;
};

typedef HCL__LIST(hcl__ir) hcl__nodes;

/* The children of FOR and AXIS, and of IF and SELECT. */
enum { HCL__LO, HCL__HI };
enum { HCL__TEST, HCL__THEN, HCL__ELSE };

/* The body of a loop, stage or process; the value of a LET, STORE or PUSH. */
static hcl__ir hcl__last(hcl__ir node) {
    return node->kids[node->count - 1];
}

static bool hcl__is_statement(hcl__ir node) {
    return hcl__ops[node->op].accepts == HCL__ON_STATEMENT ||
           (node->op == HCL__CALL && node->type.kind == HCL__VOID);
}

static bool hcl__is_empty(hcl__ir statement) {
    return statement->op == HCL__SEQ && statement->count == 0;
}

static bool hcl__is_const(hcl__ir node, int64_t value) {
    return node->op == HCL__CONST && hcl__int_is(node->range.lo, value);
}

/* Whether the node is a constant that fits an int64_t, and if so which. */
static bool hcl__const_value(hcl__ir node, int64_t *value) {
    if (node->op != HCL__CONST || node->range.lo.words)
        return false;
    *value = node->range.lo.small;
    return true;
}

static bool hcl__is_truth(hcl__ir node) {
    return hcl__is_integer(node->type) && hcl__range_within(node->range, hcl__range_of(0, 1));
}

/* Its value depends on value symbols alone, so it can be evaluated wherever they are known. */
static bool hcl__is_pure(hcl__ir expr) {
    return !expr->traits;
}

/* An IF with no else, whose test reads no memory. */
static bool hcl__is_pure_guard(hcl__ir node) {
    return node->op == HCL__IF && hcl__is_pure(node->kids[HCL__TEST]) &&
           hcl__is_empty(node->kids[HCL__ELSE]);
}

static bool hcl__is_loop(hcl__ir node) {
    return node->op == HCL__FOR || node->op == HCL__WHILE;
}

static bool hcl__is_overlapped_loop(hcl__ir node) {
    return node->op == HCL__FOR && node->as.loop->overlapped;
}

static bool hcl__declares(hcl__ir node) {
    return node->op == HCL__LET || node->op == HCL__ALLOC || node->op == HCL__FOR ||
           node->op == HCL__AXIS || node->op == HCL__WITH;
}

static bool hcl__is_access(hcl__ir node) {
    return node->op == HCL__LOAD || node->op == HCL__STORE || node->op == HCL__CLEAR ||
           (node->op == HCL__REF && node->symbol->kind == HCL__TENSOR_SYMBOL);
}

/* How many of an access's children are subscripts; it touches all of any further dimension. */
static int hcl__subscript_count(hcl__ir access) {
    return access->count - (access->op == HCL__STORE);
}

/* What the node itself does to its symbol: HCL__READS, HCL__WRITES, HCL__SIGNALS. */
static unsigned hcl__own_access(hcl__ir node) {
    switch (node->op) {
    case HCL__LOAD: return HCL__READS;
    case HCL__STORE:
    case HCL__CLEAR: return HCL__WRITES;
    case HCL__PUSH:
    case HCL__POP: return HCL__SIGNALS;
    case HCL__REF: return node->as.access ? node->as.access : HCL__READS; /* even if unused */
    default: return 0;
    }
}

static const char *hcl__loop_name(hcl__ir loop) {
    if (loop->as.loop->name)
        return loop->as.loop->name;
    return loop->op == HCL__WHILE ? "while" : loop->symbol->name;
}

/* The statements of a block: those of a SEQ, or else the one. Read the list; appending copies it.
 */
static hcl__nodes hcl__statements(hcl__ctx *ctx, hcl__ir block) {
    if (block->op == HCL__SEQ)
        return (hcl__nodes){(hcl__ir *)block->kids, block->count, 0};
    return (hcl__nodes){hcl__copy(ctx, &block, sizeof(hcl__ir)), 1, 0};
}

/* The place in row-major order that constant subscripts name, or -1. */
static int64_t hcl__constant_place(hcl__ir access) {
    int64_t place = 0, index;
    for (int d = 0; d < access->symbol->rank; d++) {
        if (!hcl__const_value(access->kids[d], &index) || index < 0 ||
            index >= access->symbol->dims[d])
            return -1;
        place = place * access->symbol->dims[d] + index;
    }
    return place;
}

#endif
