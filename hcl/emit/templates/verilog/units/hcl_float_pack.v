// Makes a float32 of a magnitude with any number of leading zeros, in 3 stages.
module hcl_float_pack #(
    parameter WIDTH = 28,  // at least 26
    parameter EXPONENT = 9 // bits; at least 9, and more than WIDTH has
) (
    input  wire                clk,
    input  wire [2:0]          en,
    input  wire                sign, zero_sign, is_infinite, is_nan,
    input  wire [EXPONENT-1:0] exponent, // of the highest bit, biased, less 1
    input  wire [WIDTH-1:0]    magnitude,
    output wire [31:0]         y
);
    localparam BITS = $clog2(WIDTH + 1);

    wire [BITS-1:0] zeros;
    hcl_leading_zeros #(.WIDTH(WIDTH)) count (.a(magnitude), .y(zeros));
    reg [BITS-1:0]     zeros0;
    reg [EXPONENT-1:0] exponent0;
    reg [WIDTH-1:0]    magnitude0;
    reg [2:0]          flags0;
    always @(posedge clk)
        if (en[0]) begin
            zeros0 <= zeros;
            exponent0 <= exponent;
            magnitude0 <= magnitude;
            flags0 <= {magnitude == 0 ? zero_sign : sign, is_infinite, is_nan};
        end

    // The exponent stops at that of the subnormals.
    wire [EXPONENT:0] lowered = {1'b0, exponent0} - {{(EXPONENT + 1 - BITS){1'b0}}, zeros0};
    wire [WIDTH-1:0]  shifted = magnitude0 << (lowered[EXPONENT] ? exponent0[BITS-1:0] : zeros0);
    reg [7:0]  exponent1;
    reg [25:0] digits1;
    reg [2:0]  flags1;
    always @(posedge clk)
        if (en[1]) begin
            exponent1 <= lowered[EXPONENT] ? 8'd1 : lowered > 253 ? 8'd255 : lowered[7:0] + 8'd1;
            digits1 <= {shifted[WIDTH-1-:25], |shifted[WIDTH-26:0]};
            flags1 <= flags0;
        end

    hcl_float_round round (
        .clk(clk), .en(en[2]), .sign(flags1[2]), .is_infinite(flags1[1]), .is_nan(flags1[0]),
        .exponent(exponent1), .digits(digits1), .y(y));
endmodule
