// Counts the ones of `a`. Synthesis makes a tree of the sum.
`ifndef HCL_POPCOUNT
`define HCL_POPCOUNT
module hcl_popcount #(
    parameter A = 8,
    parameter Y = 4
) (
    input  wire [A-1:0] a,
    output reg  [Y-1:0] y
);
    localparam [Y-1:0] ZERO = 0;

    integer k;
    reg [Y-1:0] term;
    always @* begin
        y = ZERO;
        term = ZERO;
        for (k = 0; k < A; k = k + 1) begin
            term[0] = a[k];
            y = y + term;
        end
    end
endmodule
`endif
