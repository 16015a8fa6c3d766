/* hcl/emit/interface.h - the one description of a kernel's signature, from which the kernel, its
 * host and its link configuration are all written. It needs the ports that pass/ports.h assigns. */
#ifndef HCL__EMIT_INTERFACE_H
#define HCL__EMIT_INTERFACE_H

#include "../eval/arguments.h"
#include "../ir/layout.h"
#include "../ir/program.h"
#include "names.h"

typedef struct {
    hcl__sym param, argument;
    hcl__port slice;        /* the part of the argument that it holds */
    const char *identifier; /* distinct from the other ports' and the kernel's */
    const char *bundle;     /* its own memory interface; NULL if it is passed by value */
    int owner;              /* the first port with the same contents, whose buffer it shares */
    size_t element_bytes;
    int64_t count; /* of elements */
    bool to_device, from_device;
} hcl__interface_port;

typedef struct {
    const char *prefix; /* of the host's public names, and the name of its header */
    const char *kernel; /* the top function, which has C linkage */
    HCL__LIST(hcl__interface_port) ports;
} hcl__interface;

/* The C type of one stored element, or NULL if that takes several words. */
static const char *hcl__stored_c_type(hcl__ctx *ctx, hcl__type type) {
    if (type.kind == HCL__FLOAT)
        return type.bits == 32 ? "float" : "double";
    if (type.bits > 64)
        return NULL;
    return hcl__format(ctx, "%sint%zu_t", type.kind == HCL__UINT ? "u" : "",
                       8 * hcl__element_bytes(type));
}

/* Claims the kernel's identifier and then each port's in `names`, where they stay in scope. */
static hcl__interface hcl__describe_interface(hcl__names *names, const char *design,
                                              const hcl__program *program) {
    hcl__ctx *ctx = names->ctx;
    hcl__interface interface = {.prefix = hcl__identifier_stem(ctx, design)};
    interface.kernel = hcl__claim_name(names, design, "_kernel");
    const int *owners = hcl__find_port_owners(ctx, program);
    int bundles = 0;
    HCL__EACH(i, program->ports) {
        hcl__interface_port port = {.param = hcl__top(program)->params.at[i], .owner = owners[i]};
        port.slice = program->ports.at[i];
        port.argument = program->arguments.at[port.slice.argument];
        port.identifier = hcl__claim_name(names, port.param->name, "");
        if (port.param->kind == HCL__TENSOR_SYMBOL)
            port.bundle = hcl__format(ctx, "gmem%d", bundles++);
        port.element_bytes = hcl__element_bytes(port.param->type);
        port.count = hcl__element_count(port.param);
        port.to_device = port.argument->is_input;
        port.from_device = port.argument->is_output && port.bundle;
        HCL__APPEND(ctx, interface.ports, port);
    }
    return interface;
}

#endif
