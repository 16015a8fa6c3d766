// The lesser or the greater of two float32; `a` if neither is.
module hcl_float_choose #(
    parameter MAX = 0
) (
    input  wire [31:0] a, b,
    output wire [31:0] y
);
    wire takes_b;
    hcl_float_compare #(.LESS(1)) compare (.a(MAX != 0 ? a : b), .b(MAX != 0 ? b : a), .y(takes_b));
    assign y = takes_b ? b : a;
endmodule
