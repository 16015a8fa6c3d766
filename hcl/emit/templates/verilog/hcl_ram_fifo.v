// A FIFO in a RAM, whose output register holds the first word. A word can be popped two cycles
// after its push, and its place can be filled in the cycle after that.
`ifndef HCL_RAM_FIFO
`define HCL_RAM_FIFO
module hcl_ram_fifo #(
    parameter WIDTH = 8,
    parameter DEPTH = 16
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             wen,    // only while wready
    input  wire [WIDTH-1:0] wdata,
    output reg              wready,
    input  wire             ren,    // only while rvalid
    output reg  [WIDTH-1:0] rdata,
    output reg              rvalid
);
    localparam BITS = $clog2(DEPTH);
    localparam integer TOP = DEPTH - 1;
    localparam [BITS-1:0] ZERO = 0, ONE = 1, LAST = TOP[BITS-1:0];

    (* no_rw_check *) reg [WIDTH-1:0] words [0:DEPTH-1];
    reg  [BITS-1:0] head, tail;
    reg  [BITS-1:0] count;   // of all the words; it may wrap when the FIFO is full
    reg             waiting; // a word has yet to reach the output register

    wire            fetch = waiting && (ren || !rvalid);
    wire [BITS-1:0] next_head = head == LAST ? ZERO : head + ONE;
    wire [BITS-1:0] next_tail = tail == LAST ? ZERO : tail + ONE;

    always @(posedge clk) begin
        if (wen) words[tail] <= wdata;
        if (fetch) rdata <= words[head];
    end

    always @(posedge clk)
        if (rst) begin
            {head, tail, count} <= {ZERO, ZERO, ZERO};
            {waiting, rvalid, wready} <= 3'b001;
        end else begin
            if (wen) tail <= next_tail;
            if (fetch) head <= next_head;
            if (wen != ren) count <= wen ? count + ONE : count - ONE;
            waiting <= wen || (waiting && !(fetch && count == (rvalid ? ONE + ONE : ONE)));
            rvalid <= waiting || (rvalid && !ren);
            wready <= ren || (wready && !(wen && count == LAST));
        end
endmodule
`endif
