// a / b or a % b, truncated as in C, in A + 2 stages. A divisor of zero gives zero.
module hcl_divide #(
    parameter A = 8, A_SIGNED = 0,
    parameter B = 8, B_SIGNED = 0,
    parameter Y = 8,
    parameter REMAINDER = 0
) (
    input  wire         clk,
    input  wire [A+1:0] en,
    input  wire [A-1:0] a,
    input  wire [B-1:0] b,
    output reg  [Y-1:0] y
);
    wire a_sign = A_SIGNED != 0 && a[A-1], b_sign = B_SIGNED != 0 && b[B-1];
    reg [A-1:0] a0;
    reg [B-1:0] b0;
    reg [1:0]   flags0; // negative, zero
    always @(posedge clk)
        if (en[0]) begin
            a0 <= a_sign ? -a : a;
            b0 <= b_sign ? -b : b;
            flags0 <= {a_sign != (b_sign && REMAINDER == 0), b == 0};
        end

    wire [A-1:0] quotient;
    wire [B-1:0] remainder;
    wire [1:0]   flags;
    hcl_divide_steps #(.STEPS(A), .WIDTH(B), .TAG(2)) steps (
        .clk(clk), .en(en[A:1]), .high({B{1'b0}}), .low(a0), .divisor(b0), .tag(flags0),
        .quotient(quotient), .remainder(remainder), .tag_out(flags));

    wire [A+B+Y-1:0] result = REMAINDER != 0 ? {{(A + Y){1'b0}}, remainder}
                                             : {{(B + Y){1'b0}}, quotient};
    wire unused_bits = |result[Y+:A+B];
    always @(posedge clk)
        if (en[A+1]) y <= flags[0] ? {Y{1'b0}} : flags[1] ? -result[Y-1:0] : result[Y-1:0];
endmodule
