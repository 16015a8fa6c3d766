/* hcl/emit/plan.h - the steps by which a host runs a system, and the buffers that they use.
 *
 * Ports that hold the same elements in the same layout and bank share a buffer, in whichever kernel
 * they are. A tensor is copied only when a step needs it where its latest value is not. */
#ifndef HCL__EMIT_PLAN_H
#define HCL__EMIT_PLAN_H

#include "../ir/system.h"
#include "launch.h"
#include "template.h"

/* What a back end made of a part. */
typedef struct {
    hcl__interface interface;
    hcl__launch launch;   /* on the device */
    const char *function; /* on the host */
} hcl__part_code;

typedef enum { HCL__ON_BOARD, HCL__AS_INTEGER, HCL__AS_REAL, HCL__IN_PLACE } hcl__buffer_place;

/* As `struct buffer` of templates/host-ports.h. */
typedef struct {
    const char *name;
    hcl__buffer_place place;
    int64_t bytes;
    hcl__crossing crossing;
    int tensor; /* among the system's; -1 if only kernels use it */
    size_t host_size, port_size;
    bool is_signed;
    int64_t first;
    const char *axes;

    bool is_current; /* holds the tensor's latest value */
    bool is_ahead;   /* and the host's array does not */
} hcl__host_buffer;

typedef struct {
    const hcl__kernel *kernel;
    int part, first;   /* the latter is the first kernel of its launch */
    hcl__ints buffers; /* for each argument; -1 for a stream */
} hcl__host_kernel;

typedef enum { HCL__SEND, HCL__FETCH, HCL__LAUNCH, HCL__COMPUTE_ON_HOST } hcl__host_action;

typedef struct {
    hcl__host_action action;
    int buffer; /* that is copied; of a launch, its failure or -1 */
    int part, first;
    hcl__ints buffers; /* that the host computes on */
} hcl__host_step;

typedef struct {
    const hcl__system *system;
    HCL__LIST(hcl__host_buffer) buffers;
    HCL__LIST(hcl__host_kernel) kernels;
    HCL__LIST(hcl__host_step) steps;
    bool *is_held; /* of each tensor: whether the host ever has it */
    hcl__map layouts;
} hcl__host_plan;

/* ---- Buffers ---- */

/* The port's slice as extents and strides. Axes that continue each other become one, so that a
 * whole argument is one copy. Returns whether it is the whole. */
static bool hcl__find_axes(hcl__ctx *ctx, hcl__host_buffer *buffer,
                           const hcl__interface_port *port) {
    int64_t extents[HCL_MAX_RANK], strides[HCL_MAX_RANK], pitch = 1;
    int count = 0;
    for (int d = port->argument->rank - 1; d >= 0; pitch *= port->argument->dims[d--]) {
        int64_t extent = port->slice.extent[d], stride = port->slice.step[d] * pitch;
        buffer->first += port->slice.first[d] * pitch;
        if (count && stride == extents[count - 1] * strides[count - 1]) {
            extents[count - 1] *= extent;
        } else if (extent > 1) {
            extents[count] = extent;
            strides[count++] = stride;
        }
    }
    bool is_whole = count ? count == 1 && extents[0] == pitch : pitch == 1;
    hcl__text axes = {0};
    while (count--)
        hcl__write_item(
            ctx, &axes, ", ",
            hcl__format(ctx, "{%" PRId64 ", %" PRId64 "}", extents[count], strides[count]));
    buffer->axes = hcl__chars(&axes);
    return is_whole;
}

static hcl__host_buffer hcl__buffer_for_port(hcl__ctx *ctx, const hcl__system *system,
                                             const hcl__part *part,
                                             const hcl__interface_port *port) {
    hcl__host_buffer buffer = {.name = port->identifier,
                               .bytes = port->count * (int64_t)port->element_bytes,
                               .crossing = port->slice.crossing,
                               .tensor = part->tensors.at[port->slice.argument],
                               .host_size = hcl__element_bytes(port->argument->type),
                               .port_size = port->element_bytes};
    hcl__sym tensor = system->tensors.at[buffer.tensor];
    buffer.is_signed = buffer.port_size > buffer.host_size && tensor->type.kind == HCL__INT;
    bool is_verbatim = hcl__find_axes(ctx, &buffer, port) && buffer.port_size == buffer.host_size;
    if (is_verbatim) { /* Words end in padding, which the host's array does not have. */
        int64_t count = hcl__element_count(tensor);
        buffer.host_size = buffer.port_size = hcl__element_bytes(tensor->type);
        buffer.axes = count > 1 ? hcl__format(ctx, "{%" PRId64 ", 1}", count) : "";
    }
    bool is_at_home = part->on_host || system->is_native;
    if (is_at_home && is_verbatim)
        buffer.place = HCL__IN_PLACE;
    else if (!port->bundle)
        buffer.place = port->param->type.kind == HCL__FLOAT ? HCL__AS_REAL : HCL__AS_INTEGER;
    else if (is_at_home)
        hcl__internal_error(ctx, "the host's stages take a part of an array");
    return buffer;
}

/* Returns its index, or that of an earlier one that is laid out alike. */
static int hcl__share_buffer(hcl__ctx *ctx, hcl__host_plan *plan, hcl__host_buffer buffer) {
    const char *layout =
        hcl__format(ctx, "%d %d %d[%d:%d] %zu %" PRId64 " %s", buffer.tensor, (int)buffer.place,
                    (int)buffer.crossing.memory, buffer.crossing.first_bank,
                    buffer.crossing.last_bank, buffer.port_size, buffer.first, buffer.axes);
    int *number = HCL__RECORD(ctx, &plan->layouts, layout, int);
    if (!*number) {
        HCL__APPEND(ctx, plan->buffers, buffer);
        *number = plan->buffers.count;
    }
    hcl__host_buffer *shared = &plan->buffers.at[*number - 1];
    shared->bytes = hcl__max64(shared->bytes, buffer.bytes);
    return *number - 1;
}

static int hcl__add_private_buffer(hcl__ctx *ctx, hcl__host_plan *plan, const char *name,
                                   size_t bytes) {
    HCL__APPEND(ctx, plan->buffers,
                (hcl__host_buffer){name, HCL__ON_BOARD, (int64_t)bytes, .tensor = -1});
    return plan->buffers.count - 1;
}

/* ---- Copies ---- */

static void hcl__plan_copy(hcl__ctx *ctx, hcl__host_plan *plan, hcl__host_action action,
                           int index) {
    hcl__host_buffer *buffer = &plan->buffers.at[index];
    HCL__APPEND(ctx, plan->steps, (hcl__host_step){action, .buffer = index});
    plan->is_held[buffer->tensor] = buffer->is_current = true;
    buffer->is_ahead = false;
}

static void hcl__bring_home(hcl__ctx *ctx, hcl__host_plan *plan, int tensor) {
    HCL__EACH(i, plan->buffers)
        if (plan->buffers.at[i].tensor == tensor && plan->buffers.at[i].is_ahead)
            hcl__plan_copy(ctx, plan, HCL__FETCH, i);
}

static void hcl__fill_buffer(hcl__ctx *ctx, hcl__host_plan *plan, int index) {
    hcl__host_buffer buffer = plan->buffers.at[index];
    if (buffer.is_current)
        return;
    hcl__bring_home(ctx, plan, buffer.tensor);
    if (buffer.place != HCL__IN_PLACE)
        hcl__plan_copy(ctx, plan, HCL__SEND, index);
}

/* A part has written through these buffers, so every other of their tensors is out of date. */
static void hcl__note_written(hcl__ctx *ctx, hcl__host_plan *plan, hcl__ints written) {
    bool *is_changed = HCL__NEW(ctx, bool, plan->system->tensors.count);
    HCL__EACH(i, written)
        is_changed[plan->buffers.at[written.at[i]].tensor] = true;
    HCL__EACH(i, plan->buffers) {
        hcl__host_buffer *buffer = &plan->buffers.at[i];
        if (buffer->tensor >= 0 && is_changed[buffer->tensor] && !buffer->is_ahead)
            buffer->is_current = false;
    }
    HCL__EACH(i, written) {
        hcl__host_buffer *buffer = &plan->buffers.at[written.at[i]];
        buffer->is_current = buffer->is_ahead = buffer->place == HCL__ON_BOARD;
    }
}

/* ---- Parts ---- */

static void hcl__plan_launch(hcl__ctx *ctx, hcl__host_plan *plan, int part,
                             const hcl__launch *launch, hcl__ints ports) {
    hcl__host_step step = {HCL__LAUNCH, .buffer = -1, .part = part, .first = plan->kernels.count};
    int first_scratch = plan->buffers.count;
    HCL__EACH(i, launch->scratch)
        hcl__add_private_buffer(ctx, plan, hcl__identifier_stem(ctx, launch->scratch.at[i]->name),
                                hcl__tensor_bytes(launch->scratch.at[i]));
    HCL__EACH(i, launch->kernels) {
        hcl__host_kernel kernel = {&launch->kernels.at[i], .part = part, .first = step.first};
        HCL__EACH(j, kernel.kernel->arguments) {
            hcl__kernel_argument argument = kernel.kernel->arguments.at[j];
            if (argument.passes == HCL__PASSES_FAILURE && step.buffer < 0)
                step.buffer = hcl__add_private_buffer(ctx, plan, "failure", sizeof(int32_t));
            HCL__APPEND(ctx, kernel.buffers,
                        argument.passes == HCL__PASSES_PORT      ? ports.at[argument.index]
                        : argument.passes == HCL__PASSES_SCRATCH ? first_scratch + argument.index
                        : argument.passes == HCL__PASSES_FAILURE ? step.buffer
                                                                 : -1);
        }
        HCL__APPEND(ctx, plan->kernels, kernel);
    }
    HCL__APPEND(ctx, plan->steps, step);
}

static void hcl__plan_part(hcl__ctx *ctx, hcl__host_plan *plan, int index,
                           const hcl__part_code *code) {
    const hcl__part *part = &plan->system->parts.at[index];
    hcl__ints ports = {0}, written = {0};
    HCL__EACH(i, code->interface.ports) {
        const hcl__interface_port *port = &code->interface.ports.at[i];
        int buffer =
            hcl__share_buffer(ctx, plan, hcl__buffer_for_port(ctx, plan->system, part, port));
        HCL__APPEND(ctx, ports, buffer);
        plan->is_held[plan->buffers.at[buffer].tensor] |= part->on_host;
        if (port->to_device)
            hcl__fill_buffer(ctx, plan, buffer);
        if (port->from_device)
            HCL__APPEND(ctx, written, buffer);
    }
    if (part->on_host)
        HCL__APPEND(ctx, plan->steps,
                    (hcl__host_step){HCL__COMPUTE_ON_HOST, .part = index, .buffers = ports});
    else
        hcl__plan_launch(ctx, plan, index, &code->launch, ports);
    hcl__note_written(ctx, plan, written);
}

/* `code` has an entry for each part. */
static hcl__host_plan hcl__plan_host(hcl__ctx *ctx, const hcl__system *system,
                                     const hcl__part_code *code) {
    hcl__host_plan plan = {system, .is_held = HCL__NEW(ctx, bool, system->tensors.count),
                           .layouts.by_text = true};
    HCL__EACH(i, system->parts)
        hcl__plan_part(ctx, &plan, i, &code[i]);
    HCL__EACH(i, system->arguments) {
        hcl__bring_home(ctx, &plan, i);
        plan.is_held[i] = true;
    }
    return plan;
}

#endif
