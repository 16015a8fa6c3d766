/* hcl/hw/circuit.h - a lowered program as scheduled hardware.
 *
 * Each function is a machine: holders of data, and a tree of steps. The leaves are blocks, which
 * are graphs of gates with no control flow, each gate placed in a cycle. Verilog is printed from a
 * circuit. For a vendor's back end, the circuit is hcl's estimate of what that tool will build. */
#ifndef HCL__HW_CIRCUIT_H
#define HCL__HW_CIRCUIT_H

#include "../analysis/address.h"
#include "../ir/program.h"
#include "../target/platform.h"

typedef enum {
    HCL__REGISTER,    /* a variable, an element, a counter, or a value that outlives its block */
    HCL__RAM,         /* one bank, or a table. A read gives the old word, in the next cycle */
    HCL__LOGIC_TABLE, /* a small table, read within the cycle by any number of gates */
    HCL__FIFO,
    HCL__MEMORY_PORT, /* an argument, timed like a RAM */
    HCL__STREAM_PORT  /* an argument that is read or written in order, once: popped or pushed */
} hcl__holder_kind;

/* Users of one port never want it in the same cycle, so their requests can simply be merged. Steps
 * that run at once have different ports. */
typedef struct {
    hcl__holder_kind kind;
    const char *name; /* any text, and not unique */
    hcl__sym symbol;  /* that it holds all or part of; NULL if the circuit added it */
    int index;        /* among its machine's holders */
    hcl__type type;
    int64_t words;            /* of a memory; the depth of a FIFO */
    hcl_storage_kind storage; /* as the user asked, or 0 */
    const hcl__ir *contents;  /* of a table: a constant for each word */
    int parameter; /* which of its function's it belongs to, or -1 if the machine owns it */
    int read_ports, write_ports; /* 0 if unused that way; at most 1 of a register or a channel */
} hcl__holder;

typedef enum {
    HCL__CONSTANT_GATE, /* `node` is a CONST or a REAL */
    HCL__COUNTER_GATE,  /* the counter `holder` of its block, as the iteration starts */
    HCL__READ_GATE,     /* of a register, as it is before the cycle's writes */
    HCL__WRITE_GATE,    /* value; to a register */
    HCL__LOAD_GATE,     /* address; of a RAM, a logic table or a memory port */
    HCL__STORE_GATE,    /* address, value */
    HCL__POP_GATE,      /* of a FIFO or a stream port; gives the word within the cycle */
    HCL__PUSH_GATE,     /* value */
    HCL__COMPUTE_GATE,  /* `op`, which means what it does in the IR */
    HCL__EXIT_GATE      /* this iteration is the last of its block; it starts before cycle ii */
} hcl__gate_kind;

typedef struct hcl__gate hcl__gate;
typedef HCL__LIST(hcl__gate *) hcl__gates;

/* An access of the program that a gate carries out, and the truth under which it does. */
typedef struct {
    hcl__address address;
    hcl__gate *condition; /* NULL for always */
} hcl__touch;

/* Every gate computes in every iteration, on any operands; only a guard holds back an effect.
 * An integer operand is extended as its type says, and a result is wrapped to `type`, as a value is
 * to its holder's type. The operands and guard are taken in cycle `start` of the iteration, and the
 * result can be used from cycle `start + latency`. */
struct hcl__gate {
    hcl__gate_kind kind;
    hcl__op op;
    hcl__type type;
    int index;        /* in its block, after its operands; -1 if it is in none */
    const char *name; /* the user's, if the value has one; or NULL */
    hcl__ir node;     /* where it came from, for lines and conversions' settings; may be NULL */
    int count;
    hcl__gate *operands[3];
    hcl__gate *guard; /* one bit; NULL for always */
    hcl__holder *holder;
    int port;       /* which of the holder's read or write ports */
    bool is_steady; /* a constant, or a register that its block leaves alone: good in any cycle */
    int start, latency;

    /* For building and scheduling. */
    int serial;       /* in order of creation */
    int latest_input; /* the greatest serial of a load or pop that it depends on, or is */
    bool is_live;
    bool is_fixed; /* the same in every iteration */
    hcl__gate *next_alike;
    const hcl__gate *bypassed; /* of a load: the store whose latest word it need not see */
    HCL__LIST(hcl__touch) touches;
};

/* Counts from lo while below hi. The bounds are steady gates outside any block, as are the other
 * inputs of steps: constants, or reads of registers. The range may be empty. */
typedef struct {
    hcl__holder *holder;
    hcl__gate *lo, *hi;
    hcl__ir loop;
} hcl__hw_counter;

typedef HCL__LIST(hcl__hw_counter) hcl__hw_counters;

typedef enum {
    HCL__NO_LIMIT,         /* the interval is 1, or as the user stated it */
    HCL__NOT_PIPELINED,    /* the interval is the depth */
    HCL__PORT_LIMIT,       /* `turns` accesses want the `ports` of one bank, argument or FIFO */
    HCL__RECURRENCE_LIMIT, /* `latency` cycles lead to the iteration `distance` later */
    HCL__EXIT_LIMIT        /* it takes `latency` cycles to know whether the loop goes on */
} hcl__limit_kind;

/* Why a block's interval is no less. */
typedef struct {
    hcl__limit_kind kind;
    hcl__ir node; /* the access or the exit; its symbol and site are the user's */
    int turns, ports;
    int64_t latency, distance;
    const char *cause; /* all this as a phrase, in the user's names; NULL with no limit */
    const char *remedy;
} hcl__interval_limit;

/* Straight code, run once or as the body of a loop. An iteration starts every `ii` cycles and lasts
 * `depth`. The schedule stays right if any iteration is held up, together with all later ones; but
 * ports are shared by cycle modulo ii, so those must resume in step with any that ran on. */
typedef struct {
    hcl__gates gates;
    hcl__ir loop;              /* the innermost FOR, or the WHILE; NULL if it runs once */
    hcl__hw_counters counters; /* outermost first; with none, only an exit ends the loop */
    int ii, depth;             /* both at least 1 */
    hcl__interval_limit limit;
    int port_ii; /* the least interval that ports alone allow */
    int mhz;     /* the clock that a stated interval leaves, if less than the platform's; or 0 */
} hcl__hw_block;

typedef enum {
    HCL__BLOCK_STEP,
    HCL__SEQUENCE_STEP, /* its kids in turn; it may have none */
    HCL__LOOP_STEP,   /* one kid. It ends with its counter, or after a turn that left `test` set */
    HCL__BRANCH_STEP, /* the first kid if `test`, else the second */
    HCL__CALL_STEP,
    HCL__PARALLEL_STEP /* its kids at once, but each only after those in its `after` */
} hcl__hw_step_kind;

/* What a callee's parameter stands for during one call. */
typedef struct {
    hcl__holder *parameter;
    hcl__holder *holder; /* of the caller; NULL for a value */
    hcl__gate *value;    /* that value; or else what is added to each address, or NULL */
    int first_read_port, first_write_port; /* of `holder`, which the callee's port 0 uses */
} hcl__hw_binding;

typedef struct hcl__hw_machine hcl__hw_machine;
typedef struct hcl__hw_step hcl__hw_step;

struct hcl__hw_step {
    hcl__hw_step_kind kind;
    hcl__ir node;   /* the statement that it carries out; may be NULL */
    hcl__sym stage; /* the innermost stage or process around it; or NULL */
    HCL__LIST(hcl__hw_step *) kids;
    hcl__ints after; /* of a kid of a parallel step: earlier kids that must have ended */

    hcl__hw_block *block;
    hcl__hw_counter counter; /* of a loop; its holder is NULL if it has none */
    hcl__gate *test;         /* one bit; may be NULL in a loop */

    const hcl__hw_machine *callee;
    int instance; /* calls of one callee with the same number take turns at one copy of it */
    HCL__LIST(hcl__hw_binding) bindings; /* one for each holder of a parameter, in order */
};

/* A function's result is one more parameter, after the others: a register that it writes. */
struct hcl__hw_machine {
    const hcl__function *function;
    HCL__LIST(hcl__holder *) holders; /* those of parameters first */
    hcl__hw_step *body;
};

typedef struct {
    const hcl__program *program;
    hcl__target target;
    HCL__LIST(hcl__hw_machine *) machines; /* callees before callers, so the top one is last */
} hcl__circuit;

static int hcl__gate_ready(const hcl__gate *gate) {
    return gate->start + gate->latency;
}

/* Its operands, and then its guard, which may be NULL. */
static hcl__gate *hcl__gate_input(const hcl__gate *gate, int index) {
    return index < gate->count ? gate->operands[index] : gate->guard;
}

static bool hcl__is_constant_gate(const hcl__gate *gate) {
    return gate->kind == HCL__CONSTANT_GATE;
}

static bool hcl__gate_gives_data(const hcl__gate *gate) {
    return gate->kind == HCL__STORE_GATE || gate->kind == HCL__PUSH_GATE ||
           gate->kind == HCL__WRITE_GATE;
}

static bool hcl__is_channel_holder(const hcl__holder *holder) {
    return holder->kind == HCL__FIFO || holder->kind == HCL__STREAM_PORT;
}

static hcl__type hcl__address_type(const hcl__holder *holder) {
    return hcl__type_for(hcl__range_of(0, hcl__max64(holder->words - 1, 0)));
}

#endif
