// Makes a float32 of a product or a quotient, which may underflow, in 2 stages.
module hcl_float_scale (
    input  wire        clk,
    input  wire [1:0]  en,
    input  wire        sign, is_infinite, is_nan,
    input  wire [9:0]  exponent, // of the highest digit, biased, less 1
    input  wire [26:0] digits,   // at most one leading zero; the last stands for the rest
    output wire [31:0] y
);
    // A negative exponent e moves the digits down by -e, which is 1 + ~e.
    wire        is_tiny = exponent[9], is_nothing = is_tiny && !(&exponent[8:5]);
    wire [4:0]  distance = ~exponent[4:0];
    wire        is_short = !digits[26] && exponent != 0;
    wire [24:0] moved = is_nothing ? 25'd0 : {1'b0, digits[26:3]} >> distance;
    wire        lost = (digits[26:3] & ~({24{1'b1}} << distance)) != 0 || digits[2:0] != 0;
    wire [8:0]  raised = exponent[8:0] + {8'd0, digits[26]};
    reg [7:0]  exponent0;
    reg [25:0] digits0;
    reg [2:0]  flags0;
    always @(posedge clk)
        if (en[0]) begin
            exponent0 <= raised[8] ? 8'd255 : raised[7:0];
            digits0 <= is_tiny ? {moved, lost}
                     : is_short ? digits[25:0] : {digits[26:2], digits[1:0] != 0};
            flags0 <= {sign, is_infinite, is_nan};
        end

    hcl_float_round round (
        .clk(clk), .en(en[1]), .sign(flags0[2]), .is_infinite(flags0[1]), .is_nan(flags0[0]),
        .exponent(exponent0), .digits(digits0), .y(y));
endmodule
