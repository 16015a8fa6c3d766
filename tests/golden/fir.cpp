// The Vitis HLS kernel of fir, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <cstdint>

// Floats round after every operation: no multiply may be fused with an add.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

extern "C" void fir_load_samples_kernel(const float samples[20], hls::stream<float> &samples_in) {
#pragma HLS interface m_axi port=samples offset=slave bundle=gmem0 depth=20 max_read_burst_length=64 num_read_outstanding=8
#pragma HLS interface axis port=samples_in depth=20
#pragma HLS interface s_axilite port=samples bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    load_samples_i0: for (int i0 = 0; i0 < 20; i0++) {
#pragma HLS pipeline II=1
        samples_in.write(samples[i0]);
    }
}

static void unpack_samples_process(hls::stream<float> &samples_stream,
        hls::stream<float> &samples_fifo) {
#pragma HLS inline off
    float word;
    unpack_samples_i0: for (int i0 = 0; i0 < 20; i0++) {
#pragma HLS pipeline II=1
        word = samples_stream.read();
        samples_fifo.write(word);
    }
}

static void filtered_process(hls::stream<float> &samples_fifo, hls::stream<float> &filtered_fifo) {
#pragma HLS inline off
    float samples_window[5]; // slides over samples along n
#pragma HLS array_partition variable=samples_window complete dim=1
    filtered_n: for (int n = 0; n < 20; n++) {
#pragma HLS pipeline II=1
        samples_window[0] = samples_window[1];
        samples_window[1] = samples_window[2];
        samples_window[2] = samples_window[3];
        samples_window[3] = samples_window[4];
        samples_window[4] = samples_fifo.read();
        filtered_fifo.write(0.0f + 0.0269461f * samples_window[4] +
                0.23605847f * (n >= 1 ? samples_window[3] :
                0.0f) + 0.47399086f * (n >= 2 ? samples_window[2] :
                0.0f) + 0.23605847f * (n >= 3 ? samples_window[1] :
                0.0f) + 0.0269461f * (n >= 4 ? samples_window[0] : 0.0f));
    }
}

static void pack_filtered_process(hls::stream<float> &filtered_fifo,
        hls::stream<float> &filtered_stream) {
#pragma HLS inline off
    pack_filtered_i0: for (int i0 = 0; i0 < 20; i0++) {
#pragma HLS pipeline II=1
        const float filtered_value = filtered_fifo.read();
        filtered_stream.write(filtered_value);
    }
}

extern "C" void fir_kernel(hls::stream<float> &samples_in, hls::stream<float> &filtered_out) {
#pragma HLS interface axis port=samples_in depth=20
#pragma HLS interface axis port=filtered_out depth=20
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<float> samples_fifo("samples_fifo");
#pragma HLS stream variable=samples_fifo depth=2
    hls::stream<float> filtered_fifo("filtered_fifo");
#pragma HLS stream variable=filtered_fifo depth=2
    unpack_samples_process(samples_in, samples_fifo);
    filtered_process(samples_fifo, filtered_fifo);
    pack_filtered_process(filtered_fifo, filtered_out);
}

extern "C" void fir_store_filtered_kernel(hls::stream<float> &filtered_out, float filtered[20]) {
#pragma HLS interface axis port=filtered_out depth=20
#pragma HLS interface m_axi port=filtered offset=slave bundle=gmem1 depth=20 max_write_burst_length=64 num_write_outstanding=8
#pragma HLS interface s_axilite port=filtered bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    store_filtered_i0: for (int i0 = 0; i0 < 20; i0++) {
#pragma HLS pipeline II=1
        filtered[i0] = filtered_out.read();
    }
}
