"""All that the command line does, done by C calls: several designs, threads and errors."""

import re

import numpy as np

import support

DESIGNS = r"""
#include <string.h>

#define EXPECT(truth) (void)((truth) || printf("line %d: %s\n", __LINE__, #truth))

HCL_DESIGN(scale) {
    HCL_PARAM(N, 4);
    HCL_PARAM(GAIN, 2);
    HCL_INPUT(A, hcl_int(12), N);
    HCL_COMPUTE(B, hcl_int(32), (i, N)) {
        HCL_ASSERT(A[i] != 99, "not 99");
        HCL_PRINT("%d;", A[i]);
        HCL_YIELD(A[i] * GAIN);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(split) { hcl_split(B, "i", 3); }
    HCL_SCHEDULE(piped) { hcl_pipeline(B, "i"); }
}

static hcl_design *scale_by(int gain) {
    char text[32];
    snprintf(text, sizeof text, "GAIN=%d", gain);
    return hcl_build("scale", scale, &(hcl_build_options){.params = (const char *[]){text, NULL}});
}
"""


def run(text, folder, flags=()):
    program = support.compile_program(support.PRELUDE + DESIGNS + text, flags=flags)
    done = support.succeed(program, cwd=folder)
    assert "line " not in done.stdout, done.stdout
    return done.stdout


def test_the_manuals_example(tmp_path):
    manual = (support.ROOT / "docs" / "calling.md").read_text()
    program = support.compile_program(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    assert support.succeed(program, cwd=tmp_path).stdout == "2 -4 6\n"
    assert (tmp_path / "twice.prj" / "kernel.cpp").exists()


def test_designs_live_side_by_side(tmp_path):
    np.save(tmp_path / "a.npy", [1, -2, 3, 2047])
    printed = run(
        """
        int main(void) {
            hcl_design *twice = scale_by(2), *thrice = scale_by(3);
            hcl_argument first = hcl_argument_at(twice, 0), second = hcl_argument_at(twice, 1);
            EXPECT(hcl_argument_count(twice) == 2 && !hcl_argument_at(twice, 2).name);
            EXPECT(!strcmp(first.name, "A") && first.rank == 1 && first.dims[0] == 4);
            EXPECT(first.bytes == 8 && first.is_input && !first.is_output);
            EXPECT(second.bytes == 16 && !second.is_input && second.is_output);
            int16_t a[4];
            int32_t b[4];
            EXPECT(hcl_read_data(twice, 0, "a.npy", a) == HCL_OK && a[1] == -2);
            EXPECT(hcl_run(twice, (void *[]){a, b}, NULL) == HCL_OK && b[3] == 4094);
            EXPECT(hcl_emit(twice, "first", NULL) == HCL_OK);
            EXPECT(hcl_emit(thrice, NULL, NULL) == HCL_OK);
            EXPECT(hcl_check(twice, (void *[]){a, NULL}, NULL) == HCL_OK);
            EXPECT(hcl_emit(twice, "again", NULL) == HCL_OK);
            hcl_free(twice);
            FILE *log = fopen("log", "w");
            hcl_run_options options = {.mode = HCL_REFERENCE, .repeat = 3, .messages = log};
            EXPECT(hcl_run(thrice, (void *[]){a, b}, &options) == HCL_OK);
            EXPECT(hcl_median_ms(thrice) >= 0 && hcl_write_data(thrice, 1, "b.npy", b) == HCL_OK);
            EXPECT(hcl_print_ir(thrice, "algorithm", log) == HCL_OK);
            EXPECT(!hcl_error(thrice) && !*hcl_notices(thrice));
            hcl_free(thrice);
            return fclose(log);
        }""",
        tmp_path,
    )
    assert printed == "1;-2;3;2047;"
    assert (tmp_path / "log").read_text().startswith("1;-2;3;2047;def scale(")
    assert np.load(tmp_path / "b.npy").tolist() == [3, -6, 9, 6141]
    first, other, again = (
        (tmp_path / name / "kernel.cpp").read_text() for name in ["first", "scale.prj", "again"]
    )
    assert first == again != other


def test_an_error_sticks_to_its_own_design(tmp_path):
    run(
        """
        static int16_t a[8] = {1, 2, 3, 4};
        static int32_t b[4];
        static hcl_design *failing;

        #define FAILS(call, status, words)                                        \\
            failing = scale_by(2);                                                \\
            EXPECT((call) == (status) && hcl_status_of(failing) == (status));     \\
            EXPECT(strstr(hcl_error(failing), words));                            \\
            EXPECT(hcl_run(failing, (void *[]){a, b}, NULL) == (status) && !b[0]); \\
            EXPECT(hcl_emit(failing, NULL, NULL) == (status));                    \\
            hcl_free(failing)

        int main(void) {
            hcl_design *sound = scale_by(5);
            int16_t asserts[4] = {1, 99}, too_wide[4] = {0, 0, 2048};
            FAILS(hcl_run(failing, (void *[]){asserts, b}, NULL), HCL_FAILED, "not 99");
            FAILS(hcl_run(failing, (void *[]){too_wide, b}, NULL), HCL_FAILED, "A[2] is outside");
            FAILS(hcl_check(failing, (void *[]){too_wide, b}, NULL), HCL_FAILED, "sign-extend");
            FAILS(hcl_run(failing, (void *[]){a, NULL}, NULL), HCL_BAD_USAGE, "'B' is NULL");
            FAILS(hcl_run(failing, NULL, NULL), HCL_BAD_USAGE, "'A' is NULL");
            FAILS(hcl_run(failing, (void *[]){b + 1, b}, NULL), HCL_BAD_USAGE, "overlap");
            hcl_run_options negative = {.repeat = -1};
            FAILS(hcl_check(failing, NULL, &negative), HCL_BAD_USAGE, "out of range");
            FAILS(hcl_read_data(failing, 2, "a.npy", a), HCL_BAD_USAGE, "no argument 2");
            FAILS(hcl_write_data(failing, 0, NULL, a), HCL_BAD_USAGE, "is NULL");
            FAILS(hcl_emit(failing, "", NULL), HCL_BAD_USAGE, "is empty");
            FAILS(hcl_print_ir(failing, NULL, stdin), HCL_FAILED, "cannot print");
            failing = hcl_build("nothing", NULL, NULL);
            EXPECT(hcl_status_of(failing) == HCL_BAD_USAGE && !hcl_argument_count(failing));
            hcl_free(failing);
            EXPECT(hcl_run(NULL, NULL, NULL) == HCL_FAILED && hcl_error(NULL));
            hcl_free(NULL);
            EXPECT(hcl_run(sound, (void *[]){a, b}, NULL) == HCL_OK && b[3] == 20);
            hcl_free(sound);
            return 0;
        }""",
        tmp_path,
    )
    assert not list(tmp_path.iterdir())


def test_each_thread_has_its_own_current_design(tmp_path):
    run(
        """
        #include <pthread.h>

        static void *work(void *first_gain) {
            FILE *quiet = tmpfile();
            for (int gain = *(int *)first_gain, turn = 0; turn < 25; turn++, gain++) {
                hcl_design *design = scale_by(gain);
                int16_t a[4] = {1, 2, 3, 4};
                int32_t b[4];
                char folder[32];
                snprintf(folder, sizeof folder, "%d-%d", gain, turn);
                hcl_run(design, (void *[]){a, b}, &(hcl_run_options){.messages = quiet});
                EXPECT(hcl_emit(design, folder, NULL) == HCL_OK && b[3] == 4 * gain);
                hcl_free(design);
            }
            fclose(quiet);
            return NULL;
        }

        int main(void) {
            pthread_t threads[4];
            for (int i = 0; i < 4; i++) {
                static int gains[] = {10, 20, 30, 40};
                EXPECT(!pthread_create(&threads[i], NULL, work, &gains[i]));
            }
            for (int i = 0; i < 4; i++)
                pthread_join(threads[i], NULL);
            return 0;
        }""",
        tmp_path,
        flags=("-pthread",),
    )
    kernels = {path.read_text() for path in tmp_path.glob("3[0-4]-*/kernel.cpp")}
    assert len(kernels) == 5


def test_a_body_can_build_another_design_and_take_the_callers_data(tmp_path):
    run(
        """
        static void outer(void *user) {
            int offset = *(int *)user;
            HCL_BIND(offset);
            HCL_INPUT(X, hcl_int(8));
            hcl_design *inner = scale_by(2);
            EXPECT(hcl_argument_count(inner) == 2);
            hcl_free(inner);
            HCL_COMPUTE(Y, hcl_int(16), (i, 1)) { HCL_YIELD(X + offset); }
            HCL_OUTPUT(Y);
        }

        int main(void) {
            hcl_build_options options = {.user = &(int){300}};
            hcl_design *design = hcl_build("outer", outer, &options);
            int8_t x = -1;
            int16_t y = 0;
            EXPECT(hcl_run(design, (void *[]){&x, &y}, NULL) == HCL_OK && y == 299);
            hcl_free(design);
            return hcl_main("scale", scale, 2, (char *[]){"program", "check", NULL});
        }""",
        tmp_path,
    )
