// Divides {high, low} by a divisor that exceeds `high`, one bit of the quotient in each stage.
module hcl_divide_steps #(
    parameter STEPS = 8,
    parameter WIDTH = 8,
    parameter HIGH = 0, // how many bits of `high` can be set
    parameter TAG = 1
) (
    input  wire             clk,
    input  wire [STEPS-1:0] en,
    input  wire [WIDTH-1:0] high, divisor,
    input  wire [STEPS-1:0] low,
    input  wire [TAG-1:0]   tag, // goes along
    output wire [STEPS-1:0] quotient,
    output wire [WIDTH-1:0] remainder,
    output wire [TAG-1:0]   tag_out
);
    genvar k;
    generate
        for (k = 0; k < STEPS; k = k + 1) begin : step
            // The quotient moves into `bits` as the dividend moves out.
            wire [WIDTH-1:0] rest_in, by_in;
            wire [STEPS-1:0] bits_in;
            wire [TAG-1:0]   note_in;
            if (k == 0) begin : first
                assign rest_in = high, by_in = divisor, bits_in = low, note_in = tag;
            end else begin : later
                assign rest_in = step[k-1].rest, by_in = step[k-1].by;
                assign bits_in = step[k-1].bits, note_in = step[k-1].note;
            end
            wire [WIDTH:0] doubled = {rest_in, bits_in[STEPS-1]};
            wire [WIDTH:0] reduced = doubled - {1'b0, by_in};
            wire [STEPS:0] moved = {bits_in, !reduced[WIDTH]};
            wire           unused_bit = moved[STEPS];
            reg [WIDTH-1:0] rest, by;
            reg [STEPS-1:0] bits;
            reg [TAG-1:0]   note;
            always @(posedge clk)
                if (en[k]) begin
                    rest <= (reduced[WIDTH] ? doubled[WIDTH-1:0] : reduced[WIDTH-1:0])
                            & ~({WIDTH{1'b1}} << (HIGH + k + 1));
                    by <= by_in;
                    bits <= moved[STEPS-1:0];
                    note <= note_in;
                end
        end
    endgenerate
    assign quotient = step[STEPS-1].bits, remainder = step[STEPS-1].rest;
    assign tag_out = step[STEPS-1].note;
    wire unused_divisor = |step[STEPS-1].by;
endmodule
