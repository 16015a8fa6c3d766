// Carries a value through CYCLES stages that all move together.
`ifndef HCL_DELAY
`define HCL_DELAY
module hcl_delay #(
    parameter WIDTH = 8,
    parameter CYCLES = 2
) (
    input  wire             clk,
    input  wire             en,
    input  wire [WIDTH-1:0] a,
    output wire [WIDTH-1:0] y
);
    reg [CYCLES*WIDTH-1:0] line;

    always @(posedge clk)
        if (en) line <= {line[(CYCLES-1)*WIDTH-1:0], a};
    assign y = line[CYCLES*WIDTH-1-:WIDTH];
endmodule
`endif
