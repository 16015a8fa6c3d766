// The float32 nearest to a / 2^FRACTION, in 4 stages.
module hcl_to_float #(
    parameter WIDTH = 32, SIGNED = 1, FRACTION = 0
) (
    input  wire             clk,
    input  wire [3:0]       en,
    input  wire [WIDTH-1:0] a,
    output wire [31:0]      y
);
    // Zeros above the magnitude reach up to the normal numbers, and those below it fill a float.
    localparam ABOVE = FRACTION - 125 > WIDTH ? FRACTION - 125 - WIDTH : 0;
    localparam BELOW = ABOVE + WIDTH < 26 ? 26 - ABOVE - WIDTH : 0;
    localparam PADDED = ABOVE + WIDTH + BELOW;
    localparam [31:0] EXPONENT = 125 + ABOVE + WIDTH - FRACTION;
    localparam BITS = $clog2(EXPONENT + PADDED + 256) + 1;

    wire            is_negative = SIGNED != 0 && a[WIDTH-1];
    reg [WIDTH-1:0] magnitude0;
    reg             sign0;
    always @(posedge clk)
        if (en[0]) begin
            magnitude0 <= is_negative ? -a : a;
            sign0 <= is_negative;
        end

    wire [PADDED+1:0] padded = {{(ABOVE + 1){1'b0}}, magnitude0, {(BELOW + 1){1'b0}}};
    wire              unused_bits = padded[PADDED+1] || padded[0];
    hcl_float_pack #(.WIDTH(PADDED), .EXPONENT(BITS)) pack (
        .clk(clk), .en(en[3:1]), .sign(sign0), .zero_sign(1'b0), .is_infinite(1'b0), .is_nan(1'b0),
        .exponent(EXPONENT[BITS-1:0]), .magnitude(padded[PADDED:1]), .y(y));
endmodule
