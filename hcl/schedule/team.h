/* hcl/schedule/team.h - divides a run of a block's statements into processes that may run at once.
 *
 * A process may read what an earlier one wrote. Statements that write one tensor, or that read it
 * before such a write, share a process with all that stands between them. */
#ifndef HCL__SCHEDULE_TEAM_H
#define HCL__SCHEDULE_TEAM_H

#include "../analysis/users.h"

/* A statement that is in no process runs before its region, or after it. */
enum { HCL__BEFORE_REGION = -1, HCL__AFTER_REGION = -2 };

typedef struct {
    hcl__nodes block;
    hcl__block_usage usage;
    int *process;    /* of each statement, counted through the block */
    int *joined_to;  /* of each statement: the furthest later one that must share its process */
    hcl__sym *cause; /* and the tensor that makes it so */
    int process_count;
} hcl__team;

/* At first every statement is in a process. */
static hcl__team hcl__new_team(hcl__ctx *ctx, hcl__nodes block) {
    hcl__team team = {.block = block, .usage = hcl__find_users(ctx, block)};
    team.process = HCL__NEW(ctx, int, block.count);
    team.joined_to = HCL__NEW(ctx, int, block.count);
    team.cause = HCL__NEW(ctx, hcl__sym, block.count);
    HCL__EACH(i, block)
        team.process[i] = block.at[i]->op == HCL__ALLOC ? HCL__BEFORE_REGION : 0;
    return team;
}

static const hcl__symbol_users *hcl__team_usage(const hcl__team *team, hcl__sym symbol) {
    return hcl__get(&team->usage.by_symbol, symbol);
}

static bool hcl__is_own_channel(const hcl__symbol_users *usage) {
    return usage->symbol->kind == HCL__CHANNEL_SYMBOL && usage->declared >= 0;
}

static void hcl__join_statements(hcl__team *team, int first, int last, hcl__sym cause) {
    if (last > hcl__max64(first, team->joined_to[first])) {
        team->joined_to[first] = last;
        team->cause[first] = cause;
    }
}

static void hcl__join_conflicts(hcl__ctx *ctx, hcl__team *team, int first, int last) {
    hcl__map first_users = {0};
    for (int i = first; i <= last; i++)
        for (int j = 0; team->process[i] >= 0 && j < team->usage.uses[i].count; j++) {
            hcl__use use = team->usage.uses[i].at[j];
            int *earliest = HCL__RECORD(ctx, &first_users, use.symbol, int); /* its index + 1 */
            *earliest = *earliest ? *earliest : i + 1;
            if (hcl__uses_conflict(hcl__team_usage(team, use.symbol), 0, use.access))
                hcl__join_statements(team, *earliest - 1, i, use.symbol);
        }
}

static void hcl__number_processes(hcl__team *team, int first, int last) {
    for (int i = first, reach = -1; i <= last; i++) {
        if (team->process[i] < 0)
            continue;
        team->process_count += i > reach;
        team->process[i] = team->process_count - 1;
        reach = (int)hcl__max64(reach, team->joined_to[i]);
    }
}

/* Why a statement shares its process with the next. */
static const char *hcl__why_joined(hcl__ctx *ctx, const hcl__team *team, int statement) {
    int from = statement;
    while (team->joined_to[from] <= statement)
        from--;
    return hcl__format(ctx, "%s and %s both use '%s', and one of them writes it",
                       hcl__statement_name(ctx, team->block.at[from]),
                       hcl__statement_name(ctx, team->block.at[team->joined_to[from]]),
                       team->cause[from]->name);
}

static void hcl__check_channel_ends(hcl__ctx *ctx, const hcl__team *team) {
    HCL__EACH(i, team->usage.all) {
        const hcl__symbol_users *usage = team->usage.all.at[i];
        if (!hcl__is_own_channel(usage) || usage->users.count < 2)
            continue;
        int writer = usage->users.at[0].statement,
            reader = usage->users.at[usage->users.count - 1].statement;
        if (team->process[writer] == team->process[reader])
            hcl__fail(ctx, team->block.at[usage->declared]->as.memory->site,
                      "cannot stream '%s': its two ends cannot run at once, since %s" HCL__HELP
                      "have that write go to another tensor, or remove this stream",
                      usage->symbol->origin->name, hcl__why_joined(ctx, team, writer));
    }
}

static hcl__ir hcl__unguarded(hcl__ir statement) {
    while (statement->op == HCL__IF)
        statement = statement->kids[HCL__THEN];
    return statement;
}

static bool hcl__copies_buffer(hcl__ir statement) {
    statement = hcl__unguarded(statement);
    return statement->op == HCL__STAGE && statement->symbol->computes &&
           statement->symbol->computes->is_buffer;
}

/* Named after its last stage; or, if other work comes after that or before a buffer's copy, after
 * the last tensor that it writes. */
static hcl__ir hcl__process_of(hcl__ctx *ctx, hcl__ir body) {
    hcl__nodes statements = hcl__statements(ctx, body);
    int chief = statements.count - 1;
    while (chief > 0 && hcl__copies_buffer(statements.at[chief]))
        chief--;
    if (chief < 0 || statements.at[chief]->op == HCL__ALLOC)
        chief = statements.count - 1;
    hcl__ir stage = chief < 0 ? body : hcl__unguarded(statements.at[chief]);
    if (stage->op == HCL__STAGE)
        return hcl__node_of(ctx, HCL__PROCESS, stage->symbol, 1, &body);
    const char *name = "step";
    hcl__uses uses = hcl__free_uses(ctx, body);
    HCL__EACH(i, uses)
        if (uses.at[i].access & HCL__WRITES && (uses.at[i].symbol->rank || !strcmp(name, "step")))
            name = hcl__format(ctx, "compute_%s", uses.at[i].symbol->name);
    return hcl__node_of(ctx, HCL__PROCESS,
                        hcl__new_symbol(ctx, HCL__STAGE_SYMBOL, name, (hcl_type){0}), 1, &body);
}

/* Whether all the users are in processes of the statements from `first` to `last`. */
static bool hcl__is_used_only_in(const hcl__team *team, const hcl__symbol_users *usage, int first,
                                 int last) {
    HCL__EACH(i, usage->users) {
        int user = usage->users.at[i].statement;
        if (user < first || user > last || team->process[user] < 0)
            return false;
    }
    return true;
}

/* The DATAFLOW of the numbered statements from `first` to `last`. It takes over each declaration
 * that it alone uses, which leaves an empty statement in the block. */
static hcl__ir hcl__region_of_team(hcl__ctx *ctx, hcl__team *team, int first, int last) {
    hcl__nodes kids = {0}, *bodies = HCL__NEW(ctx, hcl__nodes, last - first + 1);
    int base = -1, count = 0;
    for (int i = first; i <= last; i++) {
        if (team->process[i] < 0)
            continue;
        base = base < 0 ? team->process[i] : base;
        count = team->process[i] - base + 1;
        HCL__EACH(j, team->usage.uses[i]) {
            const hcl__symbol_users *usage =
                hcl__team_usage(team, team->usage.uses[i].at[j].symbol);
            if (usage->declared < 0 || usage->users.at[0].statement != i ||
                !hcl__is_used_only_in(team, usage, first, last))
                continue;
            bool shared = team->process[usage->users.at[usage->users.count - 1].statement] !=
                          team->process[i];
            hcl__nodes *home = shared || hcl__is_own_channel(usage) ? &kids : &bodies[count - 1];
            HCL__APPEND(ctx, *home, team->block.at[usage->declared]);
            team->block.at[usage->declared] = hcl__nothing(ctx);
        }
        HCL__APPEND(ctx, bodies[count - 1], team->block.at[i]);
    }
    for (int i = 0; i < count; i++)
        HCL__APPEND(ctx, kids, hcl__process_of(ctx, hcl__block(ctx, bodies[i])));
    return hcl__node_of(ctx, HCL__DATAFLOW, NULL, kids.count, kids.at);
}

#endif
