"""Who runs the trials of `tune`, and how often it is interrupted, never changes its result."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import pytest

import support

# The metric counts its calls in $CALLS, and stops for good or crashes at those that it is told.
METRIC = r"""
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static double worst(const double *got, const double *exact, size_t count) {
    FILE *calls = getenv("CALLS") ? fopen(getenv("CALLS"), "a") : NULL;
    if (calls) {
        fputc('.', calls);
        long number = ftell(calls);
        fclose(calls);
        if (getenv("HANG_AT") && number == atol(getenv("HANG_AT")))
            pause();
        if (getenv("DIE_AT") && number >= atol(getenv("DIE_AT")))
            raise(SIGKILL);
    }
    double error = 0;
    for (size_t i = 0; i < count; i++)
        error = fmax(error, fabs(got[i] - exact[i]));
    return getenv("STRICT") ? 1.5 * error : error;
}
"""
BODY = """
    HCL_PARAM(N, 8);
    HCL_INPUT(x, hcl_float(32), N);
    HCL_COMPUTE(y, hcl_float(32), (n, N)) { HCL_YIELD(x[n] * x[n]); }
    HCL_OUTPUT(y);
    HCL_METRIC(worst);
"""
TUNE = ["tune", "N=6", "--platform", "zc706", "--limit", "worst=0.02", "--seed", "5"]
SAMPLES = 8


@pytest.fixture(scope="module")
def gen():
    return support.design(BODY, METRIC)


@pytest.fixture(scope="module")
def plain(gen, tmp_path_factory):
    """The output of an undisturbed run, and its folder."""
    folder = tmp_path_factory.mktemp("plain")
    return gen.succeeds(*TUNE, cwd=folder).stdout, folder / "gen.tune"


@pytest.fixture
def again(plain, tmp_path):
    """A copy of that folder."""
    return shutil.copytree(plain[1], tmp_path / "gen.tune")


def trial_count(output):
    return int(output.split()[0])


def test_jobs_change_nothing_but_the_seed_does(gen, plain, tmp_path):
    assert gen.succeeds(*TUNE, "--jobs", "3", cwd=tmp_path).stdout == plain[0]
    assert (tmp_path / "gen.tune/front.svg").read_text() == (plain[1] / "front.svg").read_text()
    assert gen(*TUNE, "--seed", "6").stdout != plain[0]


def odd_copy(gen, tmp_path):
    folder = tmp_path / """it's a "b" $HOME {} ;"""
    folder.mkdir()
    return shutil.copy(gen.program, folder / "my gen"), folder


def test_gnu_parallel_runs_the_trials(gen, plain, tmp_path):
    support.need_tool("parallel")
    program, folder = odd_copy(gen, tmp_path)
    launcher = f"parallel --will-cite --joblog +{shlex.quote(str(tmp_path / 'jobs'))}"
    words = [*TUNE, "--launcher", launcher, "--jobs", "2", "-o", folder / "o 'ut"]
    done = support.succeed(program, *words, cwd=folder, env={"HOME": tmp_path})
    assert done.stdout == plain[0]
    assert (tmp_path / "jobs").read_text().count("--trial=") == trial_count(plain[0])
    kept = {".hcl-tune-manifest", "front.svg", "journal", "scheme.h", "single-width.h"}
    assert set(os.listdir(folder / "o 'ut")) == kept


def test_a_launcher_like_srun_is_given_each_trial_as_words(gen, plain, tmp_path):
    program, folder = odd_copy(gen, tmp_path)
    (tmp_path / "srun").write_text('echo "$1" >> "$0.log"; shift; cd /; exec "$@"')
    launcher = f"sh {shlex.quote(str(tmp_path / 'srun'))} -n1"
    done = support.succeed(program, *TUNE, "--launcher", launcher, "--jobs", "2", cwd=folder)
    assert done.stdout == plain[0]
    assert (tmp_path / "srun.log").read_text() == "-n1\n" * trial_count(plain[0])


def test_trials_are_scheduled_automatically_as_asked(gen):
    words = [*TUNE, "--schedule", "auto", "--resources", "3%,dsps=0"]
    done = gen.succeeds(*words, "--launcher", "env", "--jobs", "2")
    assert "each trial is scheduled anew" in done.stderr
    assert done.stdout == gen.succeeds(*words).stdout


def test_a_launcher_that_runs_nothing_is_reported(gen, tmp_path):
    words = [*TUNE, "-o", tmp_path, "--launcher"]
    gen.refuses(*words, "no-such-launcher", words=["status 127", "not found"], status=3)
    gen.refuses(*words, "echo queue is full; true", words=["left no verdict", "queue is full"])
    gen.refuses(*words, """sh -c '"$@" N=7' sh""", words="this trial is for another design")


def test_a_killed_search_loses_no_finished_trial(gen, plain, tmp_path):
    calls = tmp_path / "calls"
    done = gen(*TUNE, cwd=tmp_path, env={"CALLS": calls, "DIE_AT": 10 * SAMPLES + 1})
    assert done.returncode == -signal.SIGKILL
    with open(tmp_path / "gen.tune/journal", "a") as journal:
        journal.write("trial 0123456789abcdef 40")
    calls.unlink()
    done = gen.succeeds(*TUNE, cwd=tmp_path, env={"CALLS": calls})
    assert done.stdout == plain[0] and "10 of the" in done.stderr
    confirmation = 1
    assert calls.stat().st_size == SAMPLES * (trial_count(plain[0]) - 10 + confirmation)


def test_a_trial_that_outlives_the_search_is_kept_too(gen, plain, tmp_path):
    calls = tmp_path / "calls"
    env = {**os.environ, "CALLS": str(calls), "HANG_AT": "1"}
    command = [gen.program, *TUNE, "--jobs", "2"]
    search = subprocess.Popen(
        command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        journal = tmp_path / "gen.tune/journal"
        while not (journal.exists() and "trial " in journal.read_text()):
            assert search.poll() is None
            time.sleep(0.01)
        gen.refuses(*TUNE, "-o", journal.parent, words="another run of the tuner is using")
    finally:
        os.killpg(search.pid, signal.SIGKILL)
        search.wait()
    *head, verdict = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(head))
    (next(journal.parent.glob("work-*")) / "late.verdict").write_text(verdict)
    done = gen.succeeds(*TUNE, cwd=tmp_path)
    assert done.stdout == plain[0] and "note: 1 of the" in done.stderr


def test_a_crashed_trial_is_reported(gen, tmp_path):
    env = {"CALLS": tmp_path / "calls", "DIE_AT": 1}
    gen.refuses(*TUNE, "--jobs=2", "-o", tmp_path, env=env, words="ended with status 137")


def test_a_budget_ends_the_search_and_the_next_run_goes_on(gen, plain, tmp_path):
    """The launcher runs the first round's two trials, and then never returns."""
    (tmp_path / "slow").write_text('echo >> log; [ $(wc -l < log) -le 2 ] || sleep 600; exec "$@"')
    done = gen(*TUNE, "--budget", "1", "--launcher", "sh slow", cwd=tmp_path)
    assert trial_count(done.stdout) == 2 and "time budget ended the search" in done.stdout
    assert "HCL_SCHEME" in done.stdout
    done = gen.succeeds(*TUNE, cwd=tmp_path)
    assert done.stdout == plain[0] and "2 of the" in done.stderr


@pytest.mark.parametrize(
    "change, note",
    [
        (["N=7"], "the design, its options or its program have changed"),
        (["--platform", "u250"], "the design, its options or its program have changed"),
        (["--seed", "9"], "the samples have changed"),
        (["--limit", "rms=1"], "the metric has changed"),
    ],
)
def test_the_journal_knows_what_changed(gen, plain, again, change, note):
    done = gen(*TUNE, *change, cwd=again.parent)
    assert note in done.stderr and "came from the journal" not in done.stderr
    done = gen.succeeds(*TUNE, cwd=again.parent)
    assert done.stdout == plain[0] and re.search(r"(\d+) of the \1 trials", done.stderr)


def test_a_new_limit_uses_the_old_trials_and_a_new_program_does_not(gen, again):
    looser = [word.replace("0.02", "0.1") for word in TUNE]
    done = gen.succeeds(*looser, cwd=again.parent)
    assert "the limit has changed" in done.stderr and "came from the journal" in done.stderr
    assert done.stdout == gen.succeeds(*looser).stdout
    done = support.design(BODY, METRIC.replace("1.5", "2.5"))(*looser, cwd=again.parent)
    assert "its program have changed" in done.stderr and "came from the journal" not in done.stderr


def test_stale_figures_are_never_printed(gen, again):
    gen.refuses(*TUNE, "-o", again, env={"STRICT": 1}, words="other figures now than in its trial")


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("journal", "Dear diary\n", "is not a journal of the tuner"),
        ("journal", "hcl tune journal 12\n", "comes from another version"),
        ("scheme.h", "// mine\n", "scheme.h' has been edited"),
    ],
)
def test_files_of_the_user_are_kept(gen, again, name, text, words):
    (again / name).write_text(text)
    gen.refuses(*TUNE, "-o", again, words=words)
    assert (again / name).read_text() == text
    assert (gen(*TUNE, "-o", again, "--force").returncode == 0) == (name != "journal")


def test_a_project_is_not_taken_for_the_folder(gen, tmp_path):
    gen.emit(tmp_path)
    gen.refuses(*TUNE, "-o", tmp_path, words="such as a project")


PROGRAM = """
HCL_DESIGN(gen) {%s}

int main(int argc, char **argv) {
    if (argc > 1)
        return hcl_main("gen", gen, argc, argv);
    float x[2][8] = {{1, -2, 3, 0.3f, 1.7f, -2.9f}, {0.1f, -1.5f, 2.5f}};
    hcl_tune_options options = {
        .limits = (const char *[]){"max=0.1", NULL},
        .samples = (void *const *[]){(void *[]){x[0], NULL}, (void *[]){x[1], NULL}, NULL},
        .launcher = "env", .results = stderr};
    for (int round = 0; round < 4; round++) {
        hcl_design *design = hcl_tune("gen", gen, NULL, &options);
        if (hcl_error(design))
            printf("%%d %%s\\n", hcl_status_of(design), hcl_error(design));
        else
            printf("%%d bits, emit %%d\\n", hcl_argument_at(design, 0).type.bits,
                   hcl_emit(design, "prj", NULL));
        hcl_free(design);
        options.program = argv[0];
        options.launcher = round ? NULL : "env";
        options.folder = round ? "other" : NULL;
        options.jobs = round == 2 ? -1 : 2;
    }
    return 0;
}
"""


def test_from_c_it_gives_the_tuned_design(tmp_path):
    program = support.compile_program(support.PRELUDE + METRIC + PROGRAM % BODY)
    done = support.succeed(program, cwd=tmp_path)
    bits = re.findall(r'"x"\), .*fixed\((\d+),', done.stderr)
    assert len(bits) == 2 and bits[0] == bits[1] and int(bits[0]) < 12
    assert done.stdout.startswith("2 error: a launcher needs a program")
    assert done.stdout.count(f"{bits[0]} bits, emit 0\n") == 2
    assert "2 error: hcl_tune_options has a field out of range" in done.stdout
    assert "2 samples, with 1 held out" in done.stderr
