// a * b in IEEE 754 float32, in 6 stages.
module hcl_float_multiply (
    input  wire        clk,
    input  wire [5:0]  en,
    input  wire [31:0] a, b,
    output wire [31:0] y
);
    // Only one operand is normalised, since the product of two subnormals is zero anyway.
    wire        swaps = b[30:23] == 0;
    wire        p_sign, p_is_infinite, p_is_nan;
    wire [9:0]  p_exponent;
    wire [23:0] p;
    hcl_float_unpack unpack (
        .clk(clk), .en(en[1:0]), .a(swaps ? b : a), .sign(p_sign), .is_infinite(p_is_infinite),
        .is_nan(p_is_nan), .exponent(p_exponent), .digits(p));
    reg [31:0] q0, q1;
    always @(posedge clk) begin
        if (en[0]) q0 <= swaps ? a : b;
        if (en[1]) q1 <= q0;
    end

    // Each part fits one hardware multiplier.
    wire [23:0] q = {1'b1, q1[22:0]};
    wire        q_is_special = &q1[30:23];
    reg [23:0] low2, left2, right2, high2;
    reg [9:0]  exponent2;
    reg [2:0]  flags2; // sign, infinite, NaN
    always @(posedge clk)
        if (en[2]) begin
            low2 <= p[11:0] * q[11:0];
            left2 <= p[23:12] * q[11:0];
            right2 <= p[11:0] * q[23:12];
            high2 <= p[23:12] * q[23:12];
            exponent2 <= p_exponent + {2'd0, q1[30:23]} - 10'd127;
            flags2 <= {p_sign != q1[31], p_is_infinite || q_is_special,
                       p_is_nan || (q_is_special && (q1[22:0] != 0 || !p[23]))};
        end

    wire [35:0] product = {high2, low2[23:12]} + {12'd0, left2} + {12'd0, right2};
    reg [26:0] digits3;
    reg [9:0]  exponent3;
    reg [2:0]  flags3;
    always @(posedge clk)
        if (en[3]) begin
            digits3 <= {product[35:10], product[9:0] != 0 || low2[11:0] != 0};
            exponent3 <= exponent2;
            flags3 <= flags2;
        end

    hcl_float_scale scale (
        .clk(clk), .en(en[5:4]), .sign(flags3[2]), .is_infinite(flags3[1]), .is_nan(flags3[0]),
        .exponent(exponent3), .digits(digits3), .y(y));
endmodule
