// The square root in IEEE 754 float32, in 28 stages.
module hcl_float_sqrt (
    input  wire        clk,
    input  wire [27:0] en,
    input  wire [31:0] a,
    output wire [31:0] y
);
    wire        sign, is_infinite, is_nan;
    wire [9:0]  exponent;
    wire [23:0] digits;
    hcl_float_unpack unpack (
        .clk(clk), .en(en[1:0]), .a(a), .sign(sign), .is_infinite(is_infinite), .is_nan(is_nan),
        .exponent(exponent), .digits(digits));

    // An odd power of two leaves a factor of two to the digits.
    wire [9:0] doubled = exponent + 10'd127;
    wire       unused_bit = doubled[9];

    // Each step takes two digits of the radicand, and finds one of the root.
    genvar k;
    generate
        for (k = 0; k < 25; k = k + 1) begin : step
            wire [k+2:0] current;
            wire [k:0]   root_in;
            wire [25:0]  radicand_in;
            wire [10:0]  tag_in;
            if (k == 0) begin : first
                assign radicand_in = doubled[0] ? {digits, 2'd0} : {1'b0, digits, 1'b0};
                assign current = {1'b0, radicand_in[25:24]}, root_in = 1'b0;
                assign tag_in = {sign, is_infinite, is_nan || (sign && digits[23]), doubled[8:1]};
            end else begin : later
                assign radicand_in = step[k-1].radicand, tag_in = step[k-1].tag;
                assign current = {step[k-1].rest, radicand_in[25:24]};
                assign root_in = {1'b0, step[k-1].root};
            end
            wire [k+3:0] reduced = {1'b0, current} - {1'b0, root_in, 2'b01};
            wire [k+1:0] longer = {root_in, !reduced[k+3]};
            wire         unused_bits = reduced[k+2] || longer[k+1];
            reg [k+1:0] rest;
            reg [k:0]   root;
            reg [25:0]  radicand;
            reg [10:0]  tag;
            always @(posedge clk)
                if (en[k+2]) begin
                    rest <= reduced[k+3] ? current[k+1:0] : reduced[k+1:0];
                    root <= longer[k:0];
                    radicand <= radicand_in << 2;
                    tag <= tag_in;
                end
        end
    endgenerate

    wire [10:0] last = step[24].tag;
    wire        unused_radicand = |step[24].radicand;
    hcl_float_round round (
        .clk(clk), .en(en[27]), .sign(last[10]), .is_infinite(last[9]), .is_nan(last[8]),
        .exponent(last[7:0]), .digits({step[24].root, step[24].rest != 0}), .y(y));
endmodule
