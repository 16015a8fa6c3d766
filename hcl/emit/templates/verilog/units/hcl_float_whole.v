// The floor or the ceiling of a float32, in 2 stages.
module hcl_float_whole #(
    parameter CEIL = 0
) (
    input  wire        clk,
    input  wire [1:0]  en,
    input  wire [31:0] a,
    output reg  [31:0] y
);
    reg [31:0] a0;
    reg [22:0] fraction0; // which bits lie below the point
    reg        is_small0, grows0;
    always @(posedge clk)
        if (en[0]) begin
            a0 <= a;
            fraction0 <= a[30:23] >= 150 ? 23'd0 : {23{1'b1}} >> (a[27:23] + 5'd1);
            is_small0 <= a[30:23] < 127;
            grows0 <= a[31] != (CEIL != 0) && a[30:0] != 0;
        end

    wire [30:0] whole = (a0[30:0] + {8'd0, grows0 ? fraction0 : 23'd0}) & ~{8'd0, fraction0};
    always @(posedge clk)
        if (en[1]) y <= {a0[31], !is_small0 ? whole : grows0 ? 31'h3f800000 : 31'd0};
endmodule
