// a + b or a - b in IEEE 754 float32, in 6 stages.
module hcl_float_add #(
    parameter SUBTRACT = 0
) (
    input  wire        clk,
    input  wire [5:0]  en,
    input  wire [31:0] a, b,
    output wire [31:0] y
);
    // Order the operands by magnitude. A subnormal has the exponent 1, and no leading one.
    wire        b_sign = b[31] ^ (SUBTRACT != 0);
    wire        swaps = a[30:0] < b[30:0];
    wire [23:0] p = {a[30:23] != 0, a[22:0]}, q = {b[30:23] != 0, b[22:0]};
    wire [7:0]  p_exponent = {a[30:24], a[23] || a[30:24] == 0};
    wire [7:0]  q_exponent = {b[30:24], b[23] || b[30:24] == 0};
    wire [7:0]  ahead = p_exponent - q_exponent, behind = q_exponent - p_exponent;
    reg [23:0] major0, minor0;
    reg [7:0]  exponent0, gap0;
    reg        sign0, differ0;
    always @(posedge clk)
        if (en[0]) begin
            major0 <= swaps ? q : p;
            minor0 <= swaps ? p : q;
            exponent0 <= swaps ? q_exponent : p_exponent;
            gap0 <= swaps ? behind : ahead;
            sign0 <= swaps ? b_sign : a[31];
            differ0 <= a[31] != b_sign;
        end

    // Align the lesser. It gets three more digits, of which the last stands for all that is lost.
    wire [25:0] minor = {minor0, 2'd0};
    wire        lost = (minor & ~({26{1'b1}} << gap0[4:0])) != 0;
    reg [23:0] major1;
    reg [26:0] minor1;
    reg [7:0]  exponent1;
    reg [3:0]  flags1; // sign, differ, infinite, NaN
    always @(posedge clk)
        if (en[1]) begin
            major1 <= major0;
            minor1 <= gap0[7:5] != 0 ? 27'd0 // too little to change the rounding
                                     : {minor >> gap0[4:0], lost};
            exponent1 <= exponent0;
            flags1 <= {sign0, differ0, &exponent0,
                       &exponent0 && (major0[22:0] != 0 || (differ0 && gap0 == 0))};
        end

    reg [27:0] sum2;
    reg [7:0]  exponent2;
    reg [3:0]  flags2;
    always @(posedge clk)
        if (en[2]) begin
            sum2 <= {1'b0, major1, 3'd0} + ({1'b0, minor1} ^ {28{flags1[2]}}) + {27'd0, flags1[2]};
            exponent2 <= exponent1;
            flags2 <= flags1;
        end

    hcl_float_pack pack (
        .clk(clk), .en(en[5:3]), .sign(flags2[3]), .zero_sign(flags2[3] && !flags2[2]),
        .is_infinite(flags2[1]), .is_nan(flags2[0]), .exponent({1'b0, exponent2}),
        .magnitude(sum2), .y(y));
endmodule
