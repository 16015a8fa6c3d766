// Takes a float32 apart in 2 stages. Unless it is zero, its first digit is 1, even if subnormal.
module hcl_float_unpack (
    input  wire             clk,
    input  wire [1:0]       en,
    input  wire [31:0]      a,
    output reg              sign, is_infinite, is_nan,
    output reg signed [9:0] exponent, // biased
    output reg [23:0]       digits
);
    wire [4:0] zeros;
    hcl_leading_zeros #(.WIDTH(24)) count (.a({1'b0, a[22:0]}), .y(zeros));
    reg [31:0] a0;
    reg [4:0]  zeros0;
    always @(posedge clk)
        if (en[0]) begin
            a0 <= a;
            zeros0 <= a[30:23] != 0 ? 5'd0 : zeros;
        end

    always @(posedge clk)
        if (en[1]) begin
            sign <= a0[31];
            is_infinite <= a0[30:0] == 31'h7f800000;
            is_nan <= &a0[30:23] && a0[22:0] != 0;
            exponent <= zeros0 == 0 ? {2'd0, a0[30:23]} : 10'd1 - {5'd0, zeros0};
            digits <= {zeros0 == 0, a0[22:0]} << zeros0;
        end
endmodule
