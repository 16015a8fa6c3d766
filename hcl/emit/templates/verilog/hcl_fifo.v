// A FIFO in registers. A word can be popped in the cycle after its push, and its place can be
// filled in the cycle after that. Every output comes straight from a register.
`ifndef HCL_FIFO
`define HCL_FIFO
module hcl_fifo #(
    parameter WIDTH = 8,
    parameter DEPTH = 2
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             wen,    // only while wready
    input  wire [WIDTH-1:0] wdata,
    output wire             wready,
    input  wire             ren,    // only while rvalid
    output wire [WIDTH-1:0] rdata,
    output wire             rvalid
);
    // The words stand in line from place 0, and a pop moves them all up.
    reg  [DEPTH-1:0]       filled;
    reg  [DEPTH*WIDTH-1:0] words;

    assign wready = !filled[DEPTH-1];
    assign rvalid = filled[0];
    assign rdata = words[WIDTH-1:0];

    always @(posedge clk)
        if (rst) filled <= {DEPTH{1'b0}};
        else if (wen != ren) filled <= wen ? ~(~filled << 1) : filled >> 1;

    integer k;
    always @(posedge clk) begin
        for (k = 0; k < DEPTH - 1; k = k + 1)
            if (ren || !filled[k])
                words[k*WIDTH+:WIDTH] <= filled[k+1] ? words[(k+1)*WIDTH+:WIDTH] : wdata;
        if (wready) words[(DEPTH-1)*WIDTH+:WIDTH] <= wdata;
    end
endmodule
`endif
