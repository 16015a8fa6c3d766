// a / b in IEEE 754 float32, in 30 stages.
module hcl_float_divide (
    input  wire        clk,
    input  wire [29:0] en,
    input  wire [31:0] a, b,
    output wire [31:0] y
);
    wire        p_sign, p_is_infinite, p_is_nan, q_sign, q_is_infinite, q_is_nan;
    wire [9:0]  p_exponent, q_exponent;
    wire [23:0] p, q;
    hcl_float_unpack unpack_a (
        .clk(clk), .en(en[1:0]), .a(a), .sign(p_sign), .is_infinite(p_is_infinite),
        .is_nan(p_is_nan), .exponent(p_exponent), .digits(p));
    hcl_float_unpack unpack_b (
        .clk(clk), .en(en[1:0]), .a(b), .sign(q_sign), .is_infinite(q_is_infinite),
        .is_nan(q_is_nan), .exponent(q_exponent), .digits(q));

    // A divisor that is infinite makes the quotient underflow.
    wire [9:0] exponent = q_is_infinite ? -10'd64 : p_exponent - q_exponent + 10'd126;
    wire is_nan = p_is_nan || q_is_nan || (p_is_infinite && q_is_infinite) || (!p[23] && !q[23]);
    wire [25:0] quotient;
    wire [23:0] remainder;
    wire [12:0] tag;
    hcl_divide_steps #(.STEPS(26), .WIDTH(24), .HIGH(23), .TAG(13)) steps (
        .clk(clk), .en(en[27:2]), .high(p >> 1), .low({p[0], 25'd0}), .divisor(q),
        .tag({p_sign != q_sign, p_is_infinite || !q[23], is_nan, exponent}),
        .quotient(quotient), .remainder(remainder), .tag_out(tag));

    hcl_float_scale scale (
        .clk(clk), .en(en[29:28]), .sign(tag[12]), .is_infinite(tag[11]), .is_nan(tag[10]),
        .exponent(tag[9:0]), .digits({quotient, remainder != 0}), .y(y));
endmodule
