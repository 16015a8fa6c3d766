/* hcl/ir/print.h - the IR as text, for the `ir` command, diagnostics and tests. */
#ifndef HCL__IR_PRINT_H
#define HCL__IR_PRINT_H

#include "program.h"

typedef struct {
    hcl__ctx *ctx;
    hcl__text text;
    bool distinct;  /* tells symbols of one name apart */
    hcl__map names; /* symbol -> its printed name */
    hcl__map taken; /* name -> how many symbols have it */
} hcl__ir_printer;

#define HCL__SAY(printer, ...) hcl__write((printer)->ctx, &(printer)->text, __VA_ARGS__)

static const char *hcl__printed_name(hcl__ir_printer *p, hcl__sym symbol) {
    if (!p->distinct || symbol->kind == HCL__STAGE_SYMBOL)
        return symbol->name;
    const char *name = hcl__get(&p->names, symbol);
    if (!name) {
        int earlier = (*HCL__RECORD(p->ctx, &p->taken, symbol->name, int))++;
        name = earlier ? hcl__format(p->ctx, "%s.%d", symbol->name, earlier) : symbol->name;
        hcl__put(p->ctx, &p->names, symbol, name);
    }
    return name;
}

/* C's precedence, higher binding tighter; 0 for what is written as a call. */
static int hcl__precedence(hcl__op op) {
    switch (op) {
    case HCL__SELECT: return 1;
    case HCL__ORELSE: return 2;
    case HCL__ANDALSO: return 3;
    case HCL__OR: return 4;
    case HCL__XOR: return 5;
    case HCL__AND: return 6;
    case HCL__EQ:
    case HCL__NE: return 7;
    case HCL__LT:
    case HCL__LE: return 8;
    case HCL__SHL:
    case HCL__SHR: return 9;
    case HCL__ADD:
    case HCL__SUB: return 10;
    case HCL__MUL:
    case HCL__DIV:
    case HCL__MOD: return 11;
    case HCL__NEG:
    case HCL__NOT: return 12;
    default: return 0;
    }
}

/* The shortest text that reads back as the same float; it always has a point or an exponent. */
static const char *hcl__real_text(hcl__ctx *ctx, double value, int bits) {
    if (!isfinite(value))
        return isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    char text[40];
    for (int digits = fabs(value) >= 1 && fabs(value) < 1e6 ? 6 : 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((bits == 32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    char *comma = strchr(text, ','); /* the program may have set a locale */
    if (comma)
        *comma = '.';
    return hcl__format(ctx, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void hcl__print_expr(hcl__ir_printer *p, hcl__ir node, int outer);

static void hcl__print_operands(hcl__ir_printer *p, hcl__ir node) {
    HCL__SAY(p, "(");
    for (int i = 0; i < node->count; i++) {
        HCL__SAY(p, "%s", i ? ", " : "");
        hcl__print_expr(p, node->kids[i], 0);
    }
    HCL__SAY(p, ")");
}

static void hcl__print_address(hcl__ir_printer *p, hcl__ir access) {
    HCL__SAY(p, "%s%s", access->op == HCL__REF ? "&" : "", hcl__printed_name(p, access->symbol));
    for (int d = 0; d < hcl__subscript_count(access); d++) {
        HCL__SAY(p, "[");
        hcl__print_expr(p, access->kids[d], 0);
        HCL__SAY(p, "]");
    }
}

/* What stands before the operands of a node that is written as a call. */
static void hcl__print_head(hcl__ir_printer *p, hcl__ir node) {
    static const char *const roundings[] = {"down", "half_up", "half_even", "toward_zero"};
    const char *spelling = hcl__ops[node->op].spelling, *type = hcl__type_name(p->ctx, node->type);
    switch (node->op) {
    case HCL__CALL: HCL__SAY(p, "%s", hcl__printed_name(p, node->symbol)); break;
    case HCL__REDUCE: HCL__SAY(p, "%s", hcl__reduction_spellings[node->as.reduction]); break;
    case HCL__CAST: HCL__SAY(p, "%s", type); break;
    case HCL__BITCAST: HCL__SAY(p, "bitcast<%s>", type); break;
    case HCL__TO_FLOAT: HCL__SAY(p, "to<%s, %d>", type, node->as.conversion.fraction); break;
    case HCL__TO_INT:
        HCL__SAY(p, "to<%s, %d, %s>", type, node->as.conversion.fraction,
                 roundings[node->as.conversion.rounding]);
        break;
    case HCL__RAMP:
    case HCL__BROADCAST: HCL__SAY(p, "%s<%d>", spelling, node->type.lanes); break;
    case HCL__SHUFFLE:
        for (int i = 0; i < node->type.lanes; i++)
            HCL__SAY(p, "%s%d", i ? ", " : "shuffle<", node->as.picks[i]);
        HCL__SAY(p, ">");
        break;
    default:
        HCL__SAY(p, "%s", spelling);
        if (node->symbol)
            HCL__SAY(p, "<%s>", hcl__printed_name(p, node->symbol));
    }
}

static void hcl__print_operator(hcl__ir_printer *p, hcl__ir node, int level) {
    if (node->count > 1)
        hcl__print_expr(p, node->kids[0], node->count == 3 ? level + 1 : level);
    if (node->count == 3) {
        HCL__SAY(p, " ? ");
        hcl__print_expr(p, node->kids[HCL__THEN], level + 1);
    }
    const char *spelling = node->count == 3 ? ":" : hcl__ops[node->op].spelling;
    HCL__SAY(p, node->count == 1 ? "%s" : " %s ", spelling);
    hcl__print_expr(p, hcl__last(node), node->count == 3 ? level : level + 1);
}

static void hcl__print_expr(hcl__ir_printer *p, hcl__ir node, int outer) {
    int level = hcl__precedence(node->op);
    if (level) {
        HCL__SAY(p, "%s", level < outer ? "(" : "");
        hcl__print_operator(p, node, level);
        HCL__SAY(p, "%s", level < outer ? ")" : "");
    } else if (node->op == HCL__CONST) {
        HCL__SAY(p, "%s", hcl__int_decimal(p->ctx, node->range.lo));
    } else if (node->op == HCL__REAL) {
        HCL__SAY(p, "%s%s", hcl__real_text(p->ctx, node->as.real, node->type.bits),
                 node->type.bits == 32 ? "f" : "");
    } else if (node->op == HCL__VAR || node->op == HCL__LOAD || node->op == HCL__REF) {
        hcl__print_address(p, node);
    } else if (node->op == HCL__POP) {
        HCL__SAY(p, "pop(%s)", hcl__printed_name(p, node->symbol));
    } else {
        hcl__print_head(p, node);
        hcl__print_operands(p, node);
    }
}

static void hcl__print_declared(hcl__ir_printer *p, hcl__sym symbol) {
    const char *type = symbol->type.lanes > 1 ? hcl__type_name(p->ctx, symbol->type)
                                              : hcl__format_name(p->ctx, symbol->format);
    HCL__SAY(p, symbol->kind == HCL__CHANNEL_SYMBOL ? "%s: channel<%s>%s" : "%s: %s%s",
             hcl__printed_name(p, symbol), type,
             hcl__bracketed(p->ctx, symbol->dims, symbol->rank));
}

static void hcl__print_memory(hcl__ir_printer *p, hcl__ir alloc) {
    static const char *const bankings[] = {"", "complete", "cyclic", "block"};
    static const char *const storages[] = {"", " bram", " uram", " lutram", " registers"};
    const hcl__memory *memory = alloc->as.memory;
    HCL__SAY(p, "%s ", alloc->symbol->table ? "table" : "alloc");
    hcl__print_declared(p, alloc->symbol);
    for (int d = 0; d < alloc->symbol->rank; d++)
        if (memory->dims[d].kind != HCL__WHOLE)
            HCL__SAY(p, " %s(dim %d, %" PRId64 " banks)", bankings[memory->dims[d].kind], d,
                     memory->dims[d].banks);
    HCL__SAY(p, "%s", storages[memory->storage]);
    if (memory->depth)
        HCL__SAY(p, " depth(%" PRId64 ")", memory->depth);
}

static void hcl__print_directive(hcl__ir_printer *p, const char *name, bool given, int64_t amount) {
    if (given)
        HCL__SAY(p, " %s", name);
    if (given && amount > 0)
        HCL__SAY(p, "(%" PRId64 ")", amount);
}

static void hcl__print_loop_head(hcl__ir_printer *p, hcl__ir node) {
    const hcl__loop *loop = node->as.loop;
    if (node->op == HCL__WHILE) {
        HCL__SAY(p, "while ");
        hcl__print_expr(p, node->kids[HCL__TEST], 0);
    } else {
        HCL__SAY(p, "for %s in [", hcl__printed_name(p, node->symbol));
        hcl__print_expr(p, node->kids[HCL__LO], 0);
        HCL__SAY(p, ", ");
        hcl__print_expr(p, node->kids[HCL__HI], 0);
        HCL__SAY(p, ")");
    }
    if (loop->name)
        HCL__SAY(p, " as %s", loop->name);
    hcl__print_directive(p, "joined", loop->joined, 0);
    hcl__print_directive(p, "pipeline", loop->pipelined, loop->ii);
    hcl__print_directive(p, "interval", !loop->ii && loop->interval > 1, loop->interval);
    hcl__print_directive(p, "vectorized", loop->vectorized, 0);
    hcl__print_directive(p, "unroll", loop->unroll && !loop->vectorized, loop->unroll);
    hcl__print_directive(p, "parallel", loop->units != 0, loop->units);
    hcl__print_directive(p, "overlapped", loop->overlapped, 0);
}

/* The first line of a statement. Returns the index of its first child that is a block. */
static int hcl__print_statement_head(hcl__ir_printer *p, hcl__ir node) {
    const char *spelling = hcl__ops[node->op].spelling;
    switch (node->op) {
    case HCL__FOR:
    case HCL__WHILE: hcl__print_loop_head(p, node); return node->count - 1;
    case HCL__STAGE:
    case HCL__PROCESS: HCL__SAY(p, "%s %s", spelling, node->symbol->name); return 0;
    case HCL__PAR:
    case HCL__DATAFLOW: HCL__SAY(p, "%s", spelling); return 0;
    case HCL__IF:
        HCL__SAY(p, "if ");
        hcl__print_expr(p, node->kids[HCL__TEST], 0);
        return HCL__THEN;
    case HCL__ALLOC: hcl__print_memory(p, node); break;
    case HCL__CALL: hcl__print_expr(p, node, 0); break;
    case HCL__LET:
    case HCL__STORE:
        HCL__SAY(p, "%s", node->op == HCL__LET ? "let " : "");
        if (node->op == HCL__LET)
            hcl__print_declared(p, node->symbol);
        else
            hcl__print_address(p, node);
        HCL__SAY(p, " = ");
        hcl__print_expr(p, hcl__last(node), 0);
        break;
    default:
        HCL__SAY(p, "%s", spelling);
        if (node->symbol)
            HCL__SAY(p, " %s", hcl__printed_name(p, node->symbol));
        if (node->op == HCL__PRINT || node->op == HCL__ASSERT)
            HCL__SAY(p, " \"%.*s\"", (int)strcspn(node->as.message->text, "\n"),
                     node->as.message->text);
        for (int i = 0; i < node->count; i++) {
            HCL__SAY(p, "%s", i || node->symbol ? ", " : " ");
            hcl__print_expr(p, node->kids[i], 0);
        }
    }
    return node->count;
}

static void hcl__print_statement(hcl__ir_printer *p, hcl__ir node, int indent) {
    int first = 0;
    if (node->op != HCL__SEQ) {
        HCL__SAY(p, "%*s", indent, "");
        first = hcl__print_statement_head(p, node);
        HCL__SAY(p, "%s\n", first < node->count ? ":" : "");
    }
    for (int i = first; i < node->count; i++) {
        if (node->op == HCL__IF && i == HCL__ELSE && !hcl__is_empty(node->kids[i]))
            HCL__SAY(p, "%*selse:\n", indent, "");
        hcl__print_statement(p, node->kids[i], node->op == HCL__SEQ ? indent : indent + 2);
    }
    /* A name is free again once its block has ended. */
    bool is_block = node->op == HCL__SEQ || node->op == HCL__DATAFLOW;
    for (int i = first; p->distinct && i < node->count; i++)
        if (node->kids[i]->op == HCL__LET || node->kids[i]->op == HCL__ALLOC)
            *HCL__RECORD(p->ctx, &p->taken, node->kids[i]->symbol->name, int) -= is_block;
    if (p->distinct && node->op == HCL__FOR)
        *HCL__RECORD(p->ctx, &p->taken, node->symbol->name, int) -= 1;
}

/* An expression, or the place that a store writes, in the user's names. */
static const char *hcl__expr_text(hcl__ctx *ctx, hcl__ir node) {
    hcl__ir_printer printer = {.ctx = ctx};
    if (hcl__is_access(node))
        hcl__print_address(&printer, node);
    else
        hcl__print_expr(&printer, node, 0);
    return hcl__chars(&printer.text);
}

/* What is wrong with a REDUCE that had nothing to choose from. */
static const char *hcl__no_terms_text(hcl__ctx *ctx, hcl__ir reduce) {
    hcl__ir_printer printer = {.ctx = ctx};
    hcl__print_head(&printer, reduce);
    HCL__SAY(&printer, " over '%s' has no terms", reduce->kids[0]->symbol->name);
    return hcl__chars(&printer.text);
}

static const char *hcl__program_text(hcl__ctx *ctx, const hcl__program *program) {
    hcl__ir_printer printer = {.ctx = ctx}, *p = &printer;
    HCL__EACH(i, program->tables)
        hcl__print_statement(p, program->tables.at[i], 0);
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        printer = (hcl__ir_printer){
            .ctx = ctx, .text = printer.text, .distinct = true, .taken.by_text = true};
        HCL__SAY(p, "%sdef %s(", printer.text.length ? "\n" : "", function->symbol->name);
        HCL__EACH(j, function->params) {
            HCL__SAY(p, "%s", j ? ", " : "");
            hcl__print_declared(p, function->params.at[j]);
            if (function == hcl__top(program) && j < program->ports.count &&
                program->ports.at[j].is_sequential)
                HCL__SAY(p, " sequential");
        }
        HCL__SAY(p, ")");
        if (function->symbol->type.kind != HCL__VOID)
            HCL__SAY(p, " -> %s", hcl__format_name(ctx, function->symbol->format));
        HCL__SAY(p, ":\n");
        hcl__print_statement(p, function->body, 2);
    }
    return hcl__chars(&printer.text);
}

#endif
