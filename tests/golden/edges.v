// The Verilog kernel edges_kernel, which hcl wrote for ice40-hx8k.
// verilator lint_off DECLFILENAME
`default_nettype none

module edges_kernel_blur_process (
    input  wire clk,
    input  wire rst,
    input  wire start,
    output wire done,
    // 'img': 80 x uint8
    output wire img_ren,
    input  wire [7:0] img_rdata,
    input  wire img_rvalid,
    // 'blur_fifo': a FIFO of uint8
    output wire blur_fifo_wen,
    output wire [7:0] blur_fifo_wdata,
    input  wire blur_fifo_wready
);
    (* no_rw_check *) reg [7:0] img_lines_0 [0:9]; // (keeps img from earlier steps along y)
    wire [3:0] img_lines_0_raddr;
    wire img_lines_0_ren;
    reg  [7:0] img_lines_0_rdata;
    wire [3:0] img_lines_0_waddr;
    wire img_lines_0_wen;
    wire [7:0] img_lines_0_wdata;
    (* no_rw_check *) reg [7:0] img_lines_1 [0:9]; // (keeps img from earlier steps along y)
    wire [3:0] img_lines_1_raddr;
    wire img_lines_1_ren;
    reg  [7:0] img_lines_1_rdata;
    wire [3:0] img_lines_1_waddr;
    wire img_lines_1_wen;
    wire [7:0] img_lines_1_wdata;
    reg  [7:0] img_window_0_1; // (slides over img along x)
    reg  [7:0] img_window_0_2; // (slides over img along x)
    reg  [7:0] img_window_1_1; // (slides over img along x)
    reg  [7:0] img_window_1_2; // (slides over img along x)
    reg  [7:0] img_window_2_1; // (slides over img along x)
    reg  [7:0] img_window_2_2; // (slides over img along x)
    reg  [2:0] y;
    reg  [3:0] x;

    // ---- Loop y, x of 'blur' (edges.c:13): II = 1, 4 stages
    reg  x_loop_done;
    reg  [3:0] x_loop_valid;
    wire x_loop_stall3;
    wire x_loop_stall0;
    wire [3:0] x_loop_moves = x_loop_valid & ~{{3{x_loop_stall3}}, x_loop_stall0};

    // Stage 0
    reg  [3:0] x_s1;
    reg  [7:0] img_window_2_1_s1;
    reg  [7:0] img_window_2_2_s1;
    reg  [7:0] img_element_s1;
    reg  test_s1;
    always @(posedge clk) if (!x_loop_stall0) begin
        x_s1 <= x;
        img_window_2_1_s1 <= img_window_2_1;
        img_window_2_2_s1 <= img_window_2_2;
        img_element_s1 <= img_rdata;
        test_s1 <= y[2:1] != 2'd0 && x[3:1] != 3'd0;
    end
    always @(posedge clk) if (x_loop_moves[0]) begin
        img_window_2_1 <= img_window_2_2;
        img_window_2_2 <= img_rdata;
    end

    // Stage 1
    wire [8:0] sum = {1'b0, img_window_0_1} + {1'b0, img_lines_0_rdata};
    wire [8:0] sum_1 = {1'b0, img_window_2_1_s1} + {1'b0, img_element_s1};
    wire [8:0] sum_2 = {1'b0, img_lines_1_rdata} + {1'b0, img_window_2_2_s1};
    reg  [7:0] img_window_1_2_s2;
    reg  test_s2;
    reg  [8:0] sum_s2;
    reg  [8:0] sum_1_s2;
    reg  [8:0] sum_3_s2;
    reg  [8:0] sum_2_s2;
    always @(posedge clk) if (!x_loop_stall3) begin
        img_window_1_2_s2 <= img_window_1_2;
        test_s2 <= test_s1;
        sum_s2 <= sum;
        sum_1_s2 <= sum_1;
        sum_3_s2 <= {1'b0, img_window_0_2} + {1'b0, img_window_1_1};
        sum_2_s2 <= sum_2;
    end
    always @(posedge clk) if (x_loop_moves[1]) begin
        img_window_0_1 <= img_window_0_2;
        img_window_0_2 <= img_lines_0_rdata;
        img_window_1_1 <= img_window_1_2;
        img_window_1_2 <= img_lines_1_rdata;
    end

    // Stage 2
    wire [10:0] sum_4 = {1'b0, {1'b0, sum_s2} + {1'b0, sum_1_s2}} + {1'b0, img_window_1_2_s2, 2'd0};
    reg  test_s3;
    reg  [10:0] sum_4_s3;
    reg  [9:0] sum_5_s3;
    always @(posedge clk) if (!x_loop_stall3) begin
        test_s3 <= test_s2;
        sum_4_s3 <= sum_4;
        sum_5_s3 <= {1'b0, sum_3_s2} + {1'b0, sum_2_s2};
    end

    // Stage 3
    wire [11:0] sum_6 = {1'b0, sum_4_s3} + {1'b0, sum_5_s3, 1'b0};

    // Control
    assign x_loop_stall3 = x_loop_valid[3] && test_s3 && !blur_fifo_wready;
    assign x_loop_stall0 = (x_loop_valid[0] && !img_rvalid) || x_loop_stall3;
    reg  x_last;
    always @(posedge clk)
        if (start || x_loop_moves[0]) begin
            x <= start || x_last ? 4'd0 : x + 4'd1;
            x_last <= start || x_last ? 1'b0 : x == 4'd8;
        end
    reg  y_last;
    always @(posedge clk)
        if (start || (x_loop_moves[0] && x_last)) begin
            y <= start || y_last ? 3'd0 : y + 3'd1;
            y_last <= start || y_last ? 1'b0 : y == 3'd6;
        end
    always @(posedge clk) x_loop_valid <= rst ? 4'd0 : (x_loop_valid & ~x_loop_moves) |
        {x_loop_moves[2:0], start || (x_loop_moves[0] && !(x_last && y_last))};
    always @(posedge clk) x_loop_done <= rst ? 1'b0 : x_loop_moves[3] && x_loop_valid[2:0] == 3'd0;

    // Uses of 'img'
    assign img_ren = x_loop_moves[0];

    // Uses of 'blur_fifo'
    assign blur_fifo_wen = x_loop_moves[3] && test_s3;
    assign blur_fifo_wdata = sum_6[11:4];

    // Uses of 'img_lines_0'
    assign img_lines_0_raddr = x;
    assign img_lines_0_ren = x_loop_moves[0];
    assign img_lines_0_waddr = x_s1;
    assign img_lines_0_wen = x_loop_moves[1];
    assign img_lines_0_wdata = img_lines_1_rdata;
    always @(posedge clk) begin
        if (img_lines_0_wen) img_lines_0[img_lines_0_waddr] <= img_lines_0_wdata;
        if (img_lines_0_ren) img_lines_0_rdata <= img_lines_0[img_lines_0_raddr];
    end

    // Uses of 'img_lines_1'
    assign img_lines_1_raddr = x;
    assign img_lines_1_ren = x_loop_moves[0];
    assign img_lines_1_waddr = x_s1;
    assign img_lines_1_wen = x_loop_moves[1];
    assign img_lines_1_wdata = img_element_s1;
    always @(posedge clk) begin
        if (img_lines_1_wen) img_lines_1[img_lines_1_waddr] <= img_lines_1_wdata;
        if (img_lines_1_ren) img_lines_1_rdata <= img_lines_1[img_lines_1_raddr];
    end

    assign done = x_loop_done;

    // Bits that nothing needs
    wire unused = &{1'b0, sum_6[3:0]};
endmodule

module edges_kernel_out_process (
    input  wire clk,
    input  wire rst,
    input  wire start,
    output wire done,
    // 'blur_fifo': a FIFO of uint8
    output wire blur_fifo_ren,
    input  wire [7:0] blur_fifo_rdata,
    input  wire blur_fifo_rvalid,
    // 'out': 24 x uint8
    output wire out_wen,
    output wire [7:0] out_wdata,
    input  wire out_wready
);
    (* no_rw_check *) reg [7:0] blur_lines_0 [0:7]; // (keeps blur from earlier steps along y)
    wire [2:0] blur_lines_0_raddr;
    wire blur_lines_0_ren;
    reg  [7:0] blur_lines_0_rdata;
    wire [2:0] blur_lines_0_waddr;
    wire blur_lines_0_wen;
    wire [7:0] blur_lines_0_wdata;
    (* no_rw_check *) reg [7:0] blur_lines_1 [0:7]; // (keeps blur from earlier steps along y)
    wire [2:0] blur_lines_1_raddr;
    wire blur_lines_1_ren;
    reg  [7:0] blur_lines_1_rdata;
    wire [2:0] blur_lines_1_waddr;
    wire blur_lines_1_wen;
    wire [7:0] blur_lines_1_wdata;
    reg  [7:0] blur_window_0_1; // (slides over blur along x)
    reg  [7:0] blur_window_0_2; // (slides over blur along x)
    reg  [7:0] blur_window_1_1; // (slides over blur along x)
    reg  [7:0] blur_window_1_2; // (slides over blur along x)
    reg  [7:0] blur_window_2_1; // (slides over blur along x)
    reg  [7:0] blur_window_2_2; // (slides over blur along x)
    reg  [2:0] y;
    reg  [2:0] x;

    // ---- Loop y, x of 'out' (edges.c:16): II = 1, 6 stages
    reg  x_loop_done;
    reg  [5:0] x_loop_valid;
    wire x_loop_stall5;
    wire x_loop_stall0;
    wire [5:0] x_loop_moves = x_loop_valid & ~{{5{x_loop_stall5}}, x_loop_stall0};

    // Stage 0
    reg  [2:0] x_s1;
    reg  [7:0] blur_window_2_1_s1;
    reg  [7:0] blur_window_2_2_s1;
    reg  [7:0] blur_fifo_word_s1;
    reg  test_s1;
    always @(posedge clk) if (!x_loop_stall0) begin
        x_s1 <= x;
        blur_window_2_1_s1 <= blur_window_2_1;
        blur_window_2_2_s1 <= blur_window_2_2;
        blur_fifo_word_s1 <= blur_fifo_rdata;
        test_s1 <= y[2:1] != 2'd0 && x[2:1] != 2'd0;
    end
    always @(posedge clk) if (x_loop_moves[0]) begin
        blur_window_2_1 <= blur_window_2_2;
        blur_window_2_2 <= blur_fifo_rdata;
    end

    // Stage 1
    wire [8:0] sum = {1'b0, blur_lines_0_rdata} + {1'b0, blur_fifo_word_s1};
    wire [8:0] sum_1 = {1'b0, blur_window_0_1} + {1'b0, blur_window_2_1_s1};
    wire [8:0] sum_2 = {1'b0, blur_window_2_1_s1} + {1'b0, blur_fifo_word_s1};
    wire [8:0] sum_3 = {1'b0, blur_window_0_1} + {1'b0, blur_lines_0_rdata};
    reg  [7:0] blur_window_0_2_s2;
    reg  [7:0] blur_lines_1_word_s2;
    wire test_s5;
    hcl_delay #(.WIDTH(1), .CYCLES(4)) test_s5_inst (.clk(clk), .en(!x_loop_stall5), .a(test_s1),
        .y(test_s5));
    reg  [8:0] sum_s2;
    reg  [9:0] sum_4_s2;
    reg  [9:0] sum_5_s2;
    reg  [8:0] sum_3_s2;
    always @(posedge clk) if (!x_loop_stall5) begin
        blur_window_0_2_s2 <= blur_window_0_2;
        blur_lines_1_word_s2 <= blur_lines_1_rdata;
        sum_s2 <= sum;
        sum_4_s2 <= {1'b0, sum_1} + {1'b0, blur_window_1_1, 1'b0};
        sum_5_s2 <= {1'b0, sum_2} + {1'b0, blur_window_2_2_s1, 1'b0};
        sum_3_s2 <= sum_3;
    end
    always @(posedge clk) if (x_loop_moves[1]) begin
        blur_window_0_1 <= blur_window_0_2;
        blur_window_0_2 <= blur_lines_0_rdata;
        blur_window_1_1 <= blur_window_1_2;
        blur_window_1_2 <= blur_lines_1_rdata;
    end

    // Stage 2
    wire [9:0] sum_6 = {1'b0, sum_s2} + {1'b0, blur_lines_1_word_s2, 1'b0};
    wire [10:0] gx = {1'b0, sum_6} - {1'b0, sum_4_s2};
    wire [9:0] sum_7 = {1'b0, sum_3_s2} + {1'b0, blur_window_0_2_s2, 1'b0};
    wire [10:0] gy = {1'b0, sum_5_s2} - {1'b0, sum_7};
    reg  [10:0] gx_s3;
    reg  [10:0] gy_s3;
    always @(posedge clk) if (!x_loop_stall5) begin
        gx_s3 <= gx;
        gy_s3 <= gy;
    end

    // Stage 3
    reg  [9:0] abs_s4;
    reg  [9:0] abs_1_s4;
    always @(posedge clk) if (!x_loop_stall5) begin
        abs_s4 <= gx_s3[10] ? -gx_s3[9:0] : gx_s3[9:0];
        abs_1_s4 <= gy_s3[10] ? -gy_s3[9:0] : gy_s3[9:0];
    end

    // Stage 4
    reg  [10:0] sum_8_s5;
    always @(posedge clk) if (!x_loop_stall5) sum_8_s5 <= {1'b0, abs_s4} + {1'b0, abs_1_s4};

    // Control
    assign x_loop_stall5 = x_loop_valid[5] && test_s5 && !out_wready;
    assign x_loop_stall0 = (x_loop_valid[0] && !blur_fifo_rvalid) || x_loop_stall5;
    reg  x_last;
    always @(posedge clk)
        if (start || x_loop_moves[0]) begin
            x <= start || x_last ? 3'd0 : x + 3'd1;
            x_last <= start || x_last ? 1'b0 : x == 3'd6;
        end
    reg  y_last;
    always @(posedge clk)
        if (start || (x_loop_moves[0] && x_last)) begin
            y <= start || y_last ? 3'd0 : y + 3'd1;
            y_last <= start || y_last ? 1'b0 : y == 3'd4;
        end
    always @(posedge clk) x_loop_valid <= rst ? 6'd0 : (x_loop_valid & ~x_loop_moves) |
        {x_loop_moves[4:0], start || (x_loop_moves[0] && !(x_last && y_last))};
    always @(posedge clk) x_loop_done <= rst ? 1'b0 : x_loop_moves[5] && x_loop_valid[4:0] == 5'd0;

    // Uses of 'blur_fifo'
    assign blur_fifo_ren = x_loop_moves[0];

    // Uses of 'out'
    assign out_wen = x_loop_moves[5] && test_s5;
    assign out_wdata = sum_8_s5[10:8] != 3'd0 ? 8'd255 : sum_8_s5[7:0];

    // Uses of 'blur_lines_0'
    assign blur_lines_0_raddr = x;
    assign blur_lines_0_ren = x_loop_moves[0];
    assign blur_lines_0_waddr = x_s1;
    assign blur_lines_0_wen = x_loop_moves[1];
    assign blur_lines_0_wdata = blur_lines_1_rdata;
    always @(posedge clk) begin
        if (blur_lines_0_wen) blur_lines_0[blur_lines_0_waddr] <= blur_lines_0_wdata;
        if (blur_lines_0_ren) blur_lines_0_rdata <= blur_lines_0[blur_lines_0_raddr];
    end

    // Uses of 'blur_lines_1'
    assign blur_lines_1_raddr = x;
    assign blur_lines_1_ren = x_loop_moves[0];
    assign blur_lines_1_waddr = x_s1;
    assign blur_lines_1_wen = x_loop_moves[1];
    assign blur_lines_1_wdata = blur_fifo_word_s1;
    always @(posedge clk) begin
        if (blur_lines_1_wen) blur_lines_1[blur_lines_1_waddr] <= blur_lines_1_wdata;
        if (blur_lines_1_ren) blur_lines_1_rdata <= blur_lines_1[blur_lines_1_raddr];
    end

    assign done = x_loop_done;
endmodule

module edges_kernel (
    input  wire clk,
    input  wire rst,
    input  wire start,
    output wire done,
    // 'img': 80 x uint8
    input  wire [7:0] img_tdata,
    input  wire img_tvalid,
    output wire img_tready,
    // 'out': 24 x uint8
    output wire [7:0] out_tdata,
    output wire out_tvalid,
    input  wire out_tready,
    output wire out_tlast
);
    wire out_ren;
    wire [7:0] out_rdata;
    wire out_rvalid;
    wire out_wen;
    wire [7:0] out_wdata;
    wire out_wready;
    wire blur_fifo_ren;
    wire [7:0] blur_fifo_rdata;
    wire blur_fifo_rvalid;
    wire blur_fifo_wen;
    wire [7:0] blur_fifo_wdata;
    wire blur_fifo_wready;

    // ---- Processes that run at once
    reg  [1:0] group_ended;

    // ---- Process 'blur_process'
    wire blur_process_done;
    wire blur_process_img_ren;
    wire blur_process_blur_fifo_wen;
    wire [7:0] blur_process_blur_fifo_wdata;
    reg  blur_process_start;
    always @(posedge clk) blur_process_start <= rst ? 1'b0 : start;
    edges_kernel_blur_process blur_process_inst (
        .clk(clk), .rst(rst), .start(blur_process_start), .done(blur_process_done),
        .img_ren(blur_process_img_ren), .img_rdata(img_tdata), .img_rvalid(img_tvalid),
        .blur_fifo_wen(blur_process_blur_fifo_wen), .blur_fifo_wdata(blur_process_blur_fifo_wdata),
            .blur_fifo_wready(blur_fifo_wready));

    // ---- Process 'out_process'
    wire out_process_done;
    wire out_process_blur_fifo_ren;
    wire out_process_out_wen;
    wire [7:0] out_process_out_wdata;
    reg  out_process_start;
    always @(posedge clk) out_process_start <= rst ? 1'b0 : start;
    edges_kernel_out_process out_process_inst (
        .clk(clk), .rst(rst), .start(out_process_start), .done(out_process_done),
        .blur_fifo_ren(out_process_blur_fifo_ren), .blur_fifo_rdata(blur_fifo_rdata),
            .blur_fifo_rvalid(blur_fifo_rvalid),
        .out_wen(out_process_out_wen), .out_wdata(out_process_out_wdata), .out_wready(out_wready));

    // ---- The processes join
    wire [1:0] group_over = group_ended | {out_process_done, blur_process_done};
    always @(posedge clk) group_ended <= rst ? 2'd0 : &group_over ? 2'd0 : group_over;
    reg  group_done;
    always @(posedge clk) group_done <= rst ? 1'b0 : &group_over;

    // Uses of 'img'
    assign img_tready = blur_process_img_ren;

    // Uses of 'out'
    assign out_ren = out_rvalid && out_tready;
    assign out_wen = out_process_out_wen;
    assign out_wdata = out_process_out_wdata;
    hcl_fifo #(.WIDTH(8), .DEPTH(2)) out_inst (.clk(clk), .rst(rst), .ren(out_ren),
        .rdata(out_rdata), .rvalid(out_rvalid), .wen(out_wen), .wdata(out_wdata),
        .wready(out_wready));
    reg  [5:0] out_left;
    always @(posedge clk) if (start || out_ren) out_left <= start ? 6'd22 : out_left - 6'd1;
    assign out_tdata = out_rdata;
    assign out_tvalid = out_rvalid;
    assign out_tlast = out_left[5];

    // Uses of 'blur_fifo'
    assign blur_fifo_ren = out_process_blur_fifo_ren;
    assign blur_fifo_wen = blur_process_blur_fifo_wen;
    assign blur_fifo_wdata = blur_process_blur_fifo_wdata;
    hcl_fifo #(.WIDTH(8), .DEPTH(2)) blur_fifo_inst (.clk(clk), .rst(rst), .ren(blur_fifo_ren),
        .rdata(blur_fifo_rdata), .rvalid(blur_fifo_rvalid), .wen(blur_fifo_wen),
        .wdata(blur_fifo_wdata), .wready(blur_fifo_wready));

    reg  ending;
    always @(posedge clk) ending <= rst ? 1'b0 : group_done || (ending && !done);
    assign done = ending && !out_rvalid;
endmodule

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

`default_nettype wire
// verilator lint_on DECLFILENAME
