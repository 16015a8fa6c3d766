// The last stage of a float32 operation: rounds to nearest, ties to even.
module hcl_float_round (
    input  wire        clk,
    input  wire        en,
    input  wire        sign, is_infinite, is_nan,
    input  wire [7:0]  exponent, // biased; 255 overflows
    input  wire [25:0] digits,   // 24, then the half, then the rest; subnormal if the first is 0
    output reg  [31:0] y
);
    wire        up = digits[1] && (digits[0] || digits[2]);
    wire [30:0] rounded = {digits[25] ? exponent : 8'd0, digits[24:2]} + {30'd0, up};
    wire        overflows = is_infinite || (digits[25] && &exponent);
    always @(posedge clk)
        if (en) y <= is_nan ? 32'h7fc00000 : {sign, overflows ? 31'h7f800000 : rounded};
endmodule
