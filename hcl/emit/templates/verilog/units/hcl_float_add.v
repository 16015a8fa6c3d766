// a + b or a - b in IEEE 754 float32, in 6 stages.
module hcl_float_add #(
    parameter SUBTRACT = 0
) (
    input  wire        clk,
    input  wire [5:0]  en,
    input  wire [31:0] a, b,
    output wire [31:0] y
);
    // Order the operands by magnitude.
    wire b_sign = b[31] ^ (SUBTRACT != 0);
    wire swaps = a[30:0] < b[30:0];
    reg [30:0] major0, minor0;
    reg        sign0, differ0;
    always @(posedge clk)
        if (en[0]) begin
            major0 <= swaps ? b[30:0] : a[30:0];
            minor0 <= swaps ? a[30:0] : b[30:0];
            sign0 <= swaps ? b_sign : a[31];
            differ0 <= a[31] != b_sign;
        end

    // Align the lesser. It gets three more digits, of which the last stands for all that is lost.
    wire        major_is_normal = major0[30:23] != 0, minor_is_normal = minor0[30:23] != 0;
    wire [7:0]  exponent = {major0[30:24], major0[23] || !major_is_normal};
    wire [7:0]  gap = exponent - {minor0[30:24], minor0[23] || !minor_is_normal};
    wire [25:0] minor = {minor_is_normal, minor0[22:0], 2'd0};
    wire        is_far = gap[7:5] != 0;
    wire        is_special = &major0[30:23];
    reg [23:0] major1;
    reg [26:0] minor1;
    reg [7:0]  exponent1;
    reg [3:0]  flags1; // sign, differ, infinite, NaN
    always @(posedge clk)
        if (en[1]) begin
            major1 <= {major_is_normal, major0[22:0]};
            minor1 <= is_far ? 27'd0 // too little to change the rounding
                             : {minor >> gap[4:0], (minor & ~({26{1'b1}} << gap[4:0])) != 0};
            exponent1 <= exponent;
            flags1 <= {sign0, differ0, is_special,
                       is_special && (major0[22:0] != 0 || (differ0 && &minor0[30:23]))};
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
