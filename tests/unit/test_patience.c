/* The default time limits of runs. */
#include "../../hcl/run/patience.h"
#include "programs.h"

static double limit(hcl__backend backend, hcl_mode mode) {
    hcl__system system = hcl__undivided(ctx, program);
    return hcl__default_patience(ctx, &system, (hcl__target){.backend = backend}, mode).to_run;
}

/* Makes the last function, and so the top one, fill a FIFO in a module that it calls often. */
static void define_pushes(int64_t calls, int64_t each) {
    hcl__sym link = channel("link"), i = counter("i", each);
    hcl__sym fill = define("fill", (hcl_type){0}, 0, NULL, loop(i, push(link, var(i))));
    define_top(loop(counter("round", calls), hcl__node_of(ctx, HCL__CALL, fill, 0, NULL)));
}

TEST(a_small_design_is_given_about_a_minute) {
    define_pushes(10, 10);
    assert_in_range(limit(HCL__VITIS_HLS, HCL_SW_EMU), 60, 61);
    assert_in_range(limit(HCL__INTEL_OPENCL, HCL_SW_EMU), 60, 62);
    assert_in_range(limit(HCL__VITIS_HLS, HCL_HW_EMU), 1800, 1900);
}

TEST(the_limit_covers_the_slowest_rates_for_a_large_design) {
    define_pushes(1000, 1000000);
    assert_true(limit(HCL__VITIS_HLS, HCL_SW_EMU) > 1e9 * 1e-6);
    assert_true(limit(HCL__VITIS_HLS, HCL_SW_EMU) < 1e9 * 1e-5);
    assert_true(limit(HCL__INTEL_OPENCL, HCL_SW_EMU) > 1e9 * 3e-3);
    assert_true(limit(HCL__VITIS_HLS, HCL_HW_EMU) > 1e9 / 60);
}

TEST(loops_of_any_size_give_a_finite_limit) {
    hcl__ir nest = push(channel("link"), num(1));
    for (int depth = 0; depth < 40; depth++)
        nest = loop(counter("i", INT32_MAX), nest);
    define_top(nest);
    assert_true(isfinite(limit(HCL__INTEL_OPENCL, HCL_SW_EMU)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_small_design_is_given_about_a_minute),
        CASE(the_limit_covers_the_slowest_rates_for_a_large_design),
        CASE(loops_of_any_size_give_a_finite_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
