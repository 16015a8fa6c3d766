// a * 2^FRACTION, rounded and saturated, in 4 stages. NaN gives 0.
module hcl_to_int #(
    parameter WIDTH = 32, SIGNED = 1, FRACTION = 0,
    parameter ROUND = "zero" // toward "zero" or "down", or to nearest with ties to "even" or "high"
) (
    input  wire             clk,
    input  wire [3:0]       en,
    input  wire [31:0]      a,
    output reg  [WIDTH-1:0] y
);
    // The digits start just above the result, and move down.
    localparam [31:0] START = WIDTH + 150 - FRACTION, FARTHEST = WIDTH + 25;
    localparam BITS = $clog2(FARTHEST + 1);
    localparam SUM = $clog2(WIDTH + 512 + (FRACTION < 0 ? -FRACTION : FRACTION)) + 1;

    wire           is_normal = a[30:23] != 0, is_special = &a[30:23];
    wire           is_nan = is_special && a[22:0] != 0;
    wire [SUM-1:0] distance = START[SUM-1:0] - {{(SUM - 8){1'b0}}, a[30:24], a[23] || !is_normal};
    reg [23:0]     digits0;
    reg [BITS-1:0] distance0;
    reg            sign0;
    always @(posedge clk)
        if (en[0]) begin
            digits0 <= is_nan ? 24'd0 : {is_normal, a[22:0]};
            distance0 <= is_special || distance[SUM-1] ? {BITS{1'b0}}
                       : distance > FARTHEST[SUM-1:0] ? FARTHEST[BITS-1:0] : distance[BITS-1:0];
            sign0 <= a[31];
        end

    wire [WIDTH+24:0] placed = {digits0, {(WIDTH + 1){1'b0}}};
    wire [WIDTH+24:0] moved = placed >> distance0;
    reg [WIDTH-1:0] magnitude1;
    reg             sign1, is_huge1, half1, rest1;
    always @(posedge clk)
        if (en[1]) begin
            {magnitude1, half1} <= moved[WIDTH:0];
            rest1 <= (placed & ~({(WIDTH + 25){1'b1}} << distance0)) != 0;
            is_huge1 <= moved[WIDTH+1+:24] != 0;
            sign1 <= sign0;
        end

    wire grows = ROUND == "down" ? sign1 && (half1 || rest1)
               : ROUND == "high" ? half1 && (rest1 || !sign1)
               : ROUND == "even" && half1 && (rest1 || magnitude1[0]);
    reg [WIDTH+1:0] value2;
    reg             sign2, is_huge2;
    always @(posedge clk)
        if (en[2]) begin
            value2 <= ({2'd0, magnitude1} ^ {(WIDTH + 2){sign1}})
                      + {{(WIDTH + 1){1'b0}}, grows != sign1};
            sign2 <= sign1;
            is_huge2 <= is_huge1;
        end

    localparam [WIDTH-1:0] MOST = {WIDTH{1'b1}} >> SIGNED;
    wire fits = SIGNED != 0 ? value2[WIDTH-1+:3] == 0 || &value2[WIDTH-1+:3] : value2[WIDTH+:2] == 0;
    always @(posedge clk)
        if (en[3]) y <= fits && !is_huge2 ? value2[WIDTH-1:0] : sign2 ? ~MOST : MOST;
endmodule
