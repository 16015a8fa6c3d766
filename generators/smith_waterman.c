// Smith-Waterman: the best local alignment of each query with its reference, and its path.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>

// The steps of a path. Each takes a letter from both sequences, or from one of them alone.
enum { STOP, BOTH, QUERY, REFERENCE };
enum { MATCH = 2, MISMATCH = -3, GAP = -2 };

// The narrowest type that holds every number from 0 to `most`.
static hcl_type up_to(double most) { return hcl_uint(1 + ilogb(fmax(most, 1))); }

HCL_GENERATOR(smith_waterman) {
    HCL_PARAM(PAIRS, 64);
    HCL_PARAM(M, 32);
    HCL_PARAM(N, 1024);
    const int LONGEST = M + M * MATCH / -GAP;  // matches must pay for every gap
    const hcl_type letter = hcl_uint(2), step = hcl_uint(2), points = up_to(M * MATCH);
    HCL_BIND(STOP, BOTH, QUERY, REFERENCE, MATCH, MISMATCH, GAP, LONGEST);

    HCL_INPUT(query, letter, PAIRS, M);
    HCL_INPUT(reference, letter, PAIRS, N);
    HCL_TENSOR(score, points, PAIRS);
    HCL_TENSOR(end, up_to(fmax(M, N)), PAIRS, 2);  // just past the last letter of each
    HCL_TENSOR(path, step, PAIRS, LONGEST);        // backward from there, padded with STOP

    HCL_STAGE(align) {
        HCL_FOR((p, PAIRS)) {
            HCL_TENSOR(came_by, step, N, M);
            HCL_VAR(best, points, 0);
            HCL_VAR(best_i, up_to(M), 0);
            HCL_VAR(best_j, up_to(N), 0);

            HCL_STAGE(fill) {
                HCL_TENSOR(column, points, M);
                HCL_FOR((j, N)) {
                    HCL_VAR(corner, points, 0);
                    HCL_VAR(above, points, 0);
                    HCL_VAR(peak, points, 0);
                    HCL_VAR(peak_i, up_to(M), 0);
                    HCL_FOR((i, M)) {
                        HCL_LET(by_both, corner + (query[p][i] == reference[p][j] ? MATCH : MISMATCH));
                        HCL_LET(by_query, above + GAP);
                        HCL_LET(from_above, max(max(by_both, by_query), 0));
                        HCL_LET(cell, max(from_above, column[i] + GAP));
                        HCL_DO(came_by[j][i] = cell == 0 ? STOP : cell == by_both ? BOTH
                                               : cell == by_query ? QUERY : REFERENCE);
                        HCL_DO(corner = column[i]);
                        HCL_DO(above = cell);
                        HCL_DO(column[i] = cell);
                        HCL_DO(peak_i = above > peak ? i + 1 : peak_i);
                        HCL_DO(peak = max(peak, above));
                    }
                    HCL_IF(peak > best) {
                        HCL_DO(best = peak);
                        HCL_DO(best_i = peak_i);
                        HCL_DO(best_j = j + 1);
                    }
                }
            }

            HCL_STAGE(trace) {
                HCL_VAR(i, up_to(M), best_i);
                HCL_VAR(j, up_to(N), best_j);
                HCL_DO(score[p] = best);
                HCL_DO(end[p][0] = i);
                HCL_DO(end[p][1] = j);
                HCL_FOR((s, LONGEST)) {
                    HCL_LET(taken, i > 0 && j > 0 ? came_by[j - 1][i - 1] : STOP);
                    HCL_DO(path[p][s] = taken);
                    HCL_DO(i -= taken == BOTH || taken == QUERY);
                    HCL_DO(j -= taken == BOTH || taken == REFERENCE);
                }
            }

            // A column a cycle. The pipeline staggers its M cells, which makes a systolic array.
            // One pair is traced back while the next is filled.
            HCL_SCHEDULE(fpga) {
                hcl_buffer_at(query, align, "p");
                hcl_partition(came_by, 1);
                hcl_partition(hcl_find_tensor("align.fill.column"), 0);
                hcl_pipeline(fill, "j", .ii = 1);
                hcl_pipeline(trace, "s");
                hcl_dataflow(align, "p");
            }
        }
    }
    HCL_OUTPUT(score, end, path);
}
