/* hcl/schedule/request.h - a schedule, as data: one typed request for each call. */
#ifndef HCL__SCHEDULE_REQUEST_H
#define HCL__SCHEDULE_REQUEST_H

#include "../ir/program.h"

#define HCL__REQUESTS(X)                  \
    X(SPLIT, "hcl_split")                 \
    X(TILE, "hcl_tile")                   \
    X(REORDER, "hcl_reorder")             \
    X(FUSE, "hcl_fuse")                   \
    X(UNROLL, "hcl_unroll")               \
    X(PIPELINE, "hcl_pipeline")           \
    X(VECTORIZE, "hcl_vectorize")         \
    X(PARALLEL, "hcl_parallel")           \
    X(COMPUTE_AT, "hcl_compute_at")       \
    X(INLINE, "hcl_inline")               \
    X(REUSE_AT, "hcl_reuse_at")           \
    X(BUFFER_AT, "hcl_buffer_at")         \
    X(DOUBLE_BUFFER, "hcl_double_buffer") \
    X(PARTITION, "hcl_partition")         \
    X(RESHAPE, "hcl_reshape")             \
    X(STORAGE, "hcl_storage")             \
    X(STREAM, "hcl_stream")               \
    X(TO, "hcl_to")                       \
    X(DATAFLOW, "hcl_dataflow")           \
    X(REASSOCIATE, "hcl_reassociate")

#define HCL__REQUEST_ENUM(name, call) HCL__ASK_##name,
#define HCL__REQUEST_CALL(name, call) call,

typedef enum { HCL__REQUESTS(HCL__REQUEST_ENUM) } hcl__request_kind;

static const char *const hcl__request_calls[] = {HCL__REQUESTS(HCL__REQUEST_CALL)};

/* The symbols are those that the user's handles name: compare them with a symbol's `origin`. */
typedef struct {
    hcl__request_kind kind;
    hcl__site site;
    hcl__sym stage;     /* a stage or module: the one acted on, or the consumer */
    hcl__sym tensor;    /* the one acted on; for COMPUTE_AT and INLINE, the producer's */
    hcl__sym buffer;    /* what REUSE_AT or BUFFER_AT returned; lowering derives the real one */
    hcl__strings loops; /* as the user wrote them; none for the whole stage */
    int64_t amount;     /* a factor, ii, depth, number of banks or .split; 0 if none was given */
    union {
        struct {
            const char *outer, *inner; /* NULL for the usual names */
        } split;
        int64_t second_factor; /* of a TILE */
        struct {
            int dim;
            hcl__banking kind;
        } partition;
        struct {
            int rank;
            int64_t dims[HCL_MAX_RANK];
        } shape;
        hcl_storage_kind storage;
        struct {
            hcl_side side;
            hcl__crossing crossing;
            bool is_implied; /* by lanes or a pipeline, so that the port may be widened for them */
            bool streams;    /* set by the pass "transfers": it then acts as an hcl_stream too */
        } to;
    } as;
    bool is_in_block; /* an HCL_SCHEDULE made it */
    bool honoured;    /* set by whatever carries it out; lowering ends by checking them all */
} hcl__request;

typedef HCL__LIST(hcl__request *) hcl__requests;

typedef struct hcl__schedule {
    hcl__requests requests;
    hcl__site finisher;  /* of the hcl_autoschedule, if there is one */
    hcl_budget budget;   /* that it gave */
    const char *listing; /* of an automatic schedule, as an HCL_SCHEDULE block */
} hcl__schedule;

#endif
