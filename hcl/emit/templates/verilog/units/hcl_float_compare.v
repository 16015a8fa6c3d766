// Compares two float32. The parameters say which outcomes give 1.
module hcl_float_compare #(
    parameter LESS = 0, EQUAL = 0, OTHER = 0 // greater, or unordered by a NaN
) (
    input  wire [31:0] a, b,
    output wire        y
);
    wire is_ordered = !(&a[30:23] && a[22:0] != 0) && !(&b[30:23] && b[22:0] != 0);
    wire is_equal = a == b || (a[30:0] | b[30:0]) == 0;
    wire is_less = a[31] != b[31] ? a[31] : (a[30:0] < b[30:0]) != a[31];
    assign y = is_ordered && is_equal ? EQUAL != 0 : is_ordered && is_less ? LESS != 0 : OTHER != 0;
endmodule
