// Counts the zeros above the highest one, by halving. With no one, the count is at least WIDTH.
module hcl_leading_zeros #(
    parameter WIDTH = 24,
    parameter BITS = $clog2(WIDTH + 1)
) (
    input  wire [WIDTH-1:0] a,
    output wire [BITS-1:0]  y
);
    genvar k;
    generate
        for (k = 0; k < BITS; k = k + 1) begin : level
            localparam HALF = 1 << (BITS - 1 - k);
            wire [2*HALF-1:0] rest;
            wire is_empty = rest[HALF+:HALF] == 0;
            assign y[BITS-1-k] = is_empty;
            if (k == 0) begin : first
                assign rest = {a, {(2 * HALF - WIDTH){1'b0}}};
            end else begin : later
                assign rest = level[k-1].is_empty ? level[k-1].rest[0+:2*HALF]
                                                  : level[k-1].rest[2*HALF+:2*HALF];
            end
        end
    endgenerate
    wire unused = level[BITS-1].rest[0];
endmodule
