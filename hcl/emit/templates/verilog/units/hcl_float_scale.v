// Makes a float32 of a product or a quotient, which may underflow, in 2 stages.
module hcl_float_scale (
    input  wire              clk,
    input  wire [1:0]        en,
    input  wire              sign, is_infinite, is_nan,
    input  wire signed [9:0] exponent, // of the highest digit, biased
    input  wire [26:0]       digits,   // at most one leading zero; the last stands for the rest
    output wire [31:0]       y
);
    wire        is_tiny = exponent < 1;
    wire        is_short = !digits[26] && exponent != 1;
    wire [4:0]  distance = exponent < -25 ? 5'd27 : 5'd1 - exponent[4:0];
    wire [26:0] kept = is_tiny ? digits >> distance : is_short ? digits << 1 : digits;
    wire        lost = is_tiny && (digits & ~({27{1'b1}} << distance)) != 0;
    wire [8:0]  lowered = exponent[8:0] - {8'd0, is_short};
    reg [7:0]  exponent0;
    reg [25:0] digits0;
    reg [2:0]  flags0;
    always @(posedge clk)
        if (en[0]) begin
            exponent0 <= lowered[8] ? 8'd255 : lowered[7:0];
            digits0 <= {kept[26:2], kept[1] || kept[0] || lost};
            flags0 <= {sign, is_infinite, is_nan};
        end

    hcl_float_round round (
        .clk(clk), .en(en[1]), .sign(flags0[2]), .is_infinite(flags0[1]), .is_nan(flags0[0]),
        .exponent(exponent0), .digits(digits0), .y(y));
endmodule
