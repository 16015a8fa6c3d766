/* hcl/auto/tune/knobs.h - the declarations whose formats are searched, and schemes made of them. */
#ifndef HCL__AUTO_TUNE_KNOBS_H
#define HCL__AUTO_TUNE_KNOBS_H

#include "../../emit/dtype.h"
#include "study.h"

static const char *hcl__path_from_top(hcl__ctx *ctx, hcl__sym symbol) {
    if (!symbol->parent)
        return symbol->name;
    return hcl__format(ctx, "%s.%s", hcl__path_from_top(ctx, symbol->parent), symbol->name);
}

static void hcl__list_declarations(hcl_design *design, hcl__sym parent, hcl__symbols *all) {
    hcl__symbols members = hcl__family_of(design, parent)->members;
    HCL__EACH(i, members) {
        hcl__sym member = members.at[i];
        if (member->kind == HCL__STAGE_SYMBOL || member->kind == HCL__FUNCTION_SYMBOL) {
            hcl__list_declarations(design, member, all);
            continue;
        }
        HCL__APPEND(&design->ctx, *all, member);
        if (member->computed_by)
            hcl__list_declarations(design, member->computed_by, all);
    }
}

/* `ties` leads from a symbol to another of its set. */
static hcl__sym hcl__tie_leader(const hcl__map *ties, hcl__sym symbol) {
    symbol = symbol->origin;
    for (hcl__sym next; (next = hcl__get(ties, symbol));)
        symbol = next;
    return symbol;
}

/* A tensor goes by reference, so a parameter must have the format of all that it is given. */
static void hcl__tie_arguments(hcl_design *design, hcl__ir node, hcl__map *ties) {
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        hcl__tie_arguments(design, kid, ties);
        if (node->op != HCL__CALL || kid->op != HCL__REF)
            continue;
        hcl__sym given = hcl__tie_leader(ties, kid->symbol);
        hcl__sym taken =
            hcl__tie_leader(ties, hcl__function_of(&design->algorithm, node->symbol)->params.at[i]);
        if (given != taken)
            hcl__put(&design->ctx, ties, taken, given);
    }
}

static hcl__map hcl__tied_symbols(hcl_design *design) {
    hcl__map ties = {0};
    HCL__EACH(i, design->algorithm.functions)
        hcl__tie_arguments(design, design->algorithm.functions.at[i].body, &ties);
    return ties;
}

/* NULL if it has none. */
static hcl__knob *hcl__knob_of(const hcl__study *study, const hcl__map *ties, hcl__sym symbol) {
    HCL__EACH(k, study->knobs)
        if (hcl__tie_leader(ties, study->knobs.at[k].members.at[0]) ==
            hcl__tie_leader(ties, symbol))
            return &study->knobs.at[k];
    return NULL;
}

static void hcl__add_to_knob(hcl__study *study, const hcl__map *ties, hcl__sym symbol) {
    hcl__ctx *ctx = study->ctx;
    if (!hcl__knob_of(study, ties, symbol)) {
        hcl__knob fresh = {.declared = symbol->format, .is_converted = true};
        HCL__APPEND(ctx, fresh.members, symbol);
        HCL__APPEND(ctx, study->knobs, fresh);
    }
    hcl__knob *knob = hcl__knob_of(study, ties, symbol);
    if (knob->members.at[0] != symbol)
        HCL__APPEND(ctx, knob->members, symbol);
    knob->is_table |= symbol->table != NULL;
    if (symbol->is_output ||
        !(symbol->table || symbol->is_input ||
          (symbol->rank && hcl__declaration_for(study->base, symbol)->is_parameter)))
        knob->is_converted = false;
    if (symbol->is_input && hcl__npy_words(symbol->format))
        knob->why_kept = "its data files may hold raw words";
}

static void hcl__find_knobs(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl__symbols all = {0};
    hcl__strings paths = {0}, keep = hcl__strings_until_null(study->options.keep);
    hcl__map ties = hcl__tied_symbols(study->base);
    hcl__list_declarations(study->base, NULL, &all);
    HCL__EACH(i, all) {
        hcl__sym symbol = all.at[i];
        HCL__APPEND(ctx, paths, hcl__path_from_top(ctx, symbol));
        if (!symbol->format.record)
            hcl__add_to_knob(study, &ties, symbol);
        else if (hcl__override_of(study->base, hcl__declaration_for(study->base, symbol)->key))
            hcl__fail(ctx, symbol->site,
                      "the scheme gives '%s' a struct, which a tuned one could not name" HCL__HELP
                      "declare it with that struct, or tune without the scheme",
                      symbol->name);
        else
            hcl__notice(ctx, symbol->site, "'%s' is a struct, whose fields are not tuned",
                        symbol->name);
    }
    HCL__EACH(i, keep) {
        hcl__knob *knob =
            hcl__knob_of(study, &ties, all.at[hcl__chosen(ctx, "declaration", keep.at[i], paths)]);
        if (knob)
            knob->why_kept = "as asked", knob->is_kept_by_user = true;
    }
}

/* The caller frees it. Every knob is named, so that none follows another through hcl_type_of. */
static hcl_design *hcl__build_in_formats(const hcl__study *study, const hcl_type *formats) {
    hcl__ctx *ctx = study->ctx;
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__scheme scheme = {.by_declaration.by_text = true};
    HCL__EACH(k, study->knobs)
        HCL__EACH(i, study->knobs.at[k].members) {
            hcl__sym member = study->knobs.at[k].members.at[i];
            hcl__override *override =
                HCL__RECORD(ctx, &scheme.by_declaration,
                            hcl__declaration_for(study->base, member)->key, hcl__override);
            *override = (hcl__override){formats[k], member->site, member->name, false};
            HCL__APPEND(ctx, scheme.overrides, override);
        }
    hcl_build_options options = study->base->options;
    options.scheme = NULL;
    hcl_design *design = hcl__build_with(study->base->name, study->body, &options, &scheme);
    hcl__release_to(ctx, mark);
    if (!design)
        hcl__out_of_memory(ctx);
    return design;
}

#endif
