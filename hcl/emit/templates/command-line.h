/* The command line of a program that runs a design on data files. Any failure ends the program. */
#ifndef COMMAND_LINE_H
#define COMMAND_LINE_H

#include "data-files.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* With --serve, the program that started this one has opened these. The memory holds each argument
 * in whole pages. A byte on the socket asks for a run, and the kernel's time in ms answers it, as a
 * double. One such answer comes first, once the device is open. */
enum { REQUEST_SOCKET = 3, SHARED_MEMORY = 4, PAGE_BYTES = 4096 };

/* The files of one argument; NULL where none is given. */
struct paths {
    const char *in, *out, *expected;
};

struct job {
    const struct tensor *tensors;
    int count;
    struct paths *paths;
    void **arrays, **originals; /* the second keeps an in-out argument for the next repeat */
    const char *binary, *folder;
    unsigned board, repeat, rounds;
    bool serves;
    double *times;
    int saved_stdout;
};

static _Noreturn void print_help(const struct job *job, const char *program) {
    static const char *const roles[] = {"", "input", "output", "in-out"};
    printf("usage: %s [OPTION]...\n"
           "  --in TENSOR=FILE      read an input, which is otherwise random\n"
           "  --out TENSOR=FILE     write an output\n"
           "  --expect TENSOR=FILE  fail unless an output equals the file\n"
           "  --dir FOLDER          where data files with relative paths are\n"
           "  --binary FILE         what to program the board with\n"
           "  --board N             which board, from 0\n"
           "  --repeat N            run N times and print the kernel's median_ms\n"
           "  --serve               run on shared memory whenever asked, for a generator\n"
           "A data file is .npy, .pgm, .ppm, or .bin for the raw array. The tensors are:\n",
           program);
    for (int i = 0; i < job->count; i++) {
        const struct tensor *tensor = &job->tensors[i];
        printf("  %-6s  %s: %s", roles[tensor->role], tensor->name, tensor->type);
        for (const size_t *dim = tensor->dims; *dim; dim++)
            printf("[%zu]", *dim);
        putchar('\n');
    }
    exit(EXIT_SUCCESS);
}

static unsigned parse_count(const char *option, const char *text, unsigned least) {
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || count < least || count > INT32_MAX)
        die(EXIT_USAGE, "%s takes a whole number from %u, not '%s'", option, least, text);
    return (unsigned)count;
}

/* A tensor's name may itself hold '=', so the longest that matches is taken. */
static void parse_path(struct job *job, const char *option, const char *text) {
    int role = strcmp(option, "--in") ? OUTPUT : INPUT, found = -1;
    size_t longest = 0;
    for (int i = 0; i < job->count; i++) {
        size_t length = strlen(job->tensors[i].name);
        if ((job->tensors[i].role & role) && length >= longest &&
            !strncmp(text, job->tensors[i].name, length) && text[length] == '=')
            found = i, longest = length;
    }
    if (found < 0)
        die(EXIT_USAGE, "'%s' is not %s=FILE; --help lists the tensors", text,
            role == INPUT ? "INPUT" : "OUTPUT");
    struct paths *paths = &job->paths[found];
    const char **path = role == INPUT              ? &paths->in
                        : !strcmp(option, "--out") ? &paths->out
                                                   : &paths->expected;
    if (*path)
        die(EXIT_USAGE, "%s is given twice for '%s'", option, job->tensors[found].name);
    *path = text + longest + 1;
    if (path == &paths->out)
        check_destination(*path, &job->tensors[found]);
}

static void parse_options(struct job *job, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i];
        if (!strcmp(option, "--serve")) {
            job->serves = true;
            continue;
        }
        const char *value = argv[++i];
        if (!strcmp(option, "--help") || !strcmp(option, "-h"))
            print_help(job, argv[0]);
        if (!value)
            die(EXIT_USAGE, "no value follows '%s'; try --help", option);
        if (!strcmp(option, "--in") || !strcmp(option, "--out") || !strcmp(option, "--expect"))
            parse_path(job, option, value);
        else if (!strcmp(option, "--dir"))
            job->folder = value;
        else if (!strcmp(option, "--binary"))
            job->binary = value;
        else if (!strcmp(option, "--board"))
            job->board = parse_count(option, value, 0);
        else if (!strcmp(option, "--repeat"))
            job->repeat = parse_count(option, value, 1);
        else
            die(EXIT_USAGE, "there is no option '%s'; try --help", option);
    }
}

/* The result lasts until the next call. */
static const char *locate(const struct job *job, const char *path) {
    static char joined[4096];
    if (!job->folder || *path == '/')
        return path;
    if (snprintf(joined, sizeof joined, "%s/%s", job->folder, path) >= (int)sizeof joined)
        die(EXIT_USAGE, "%s: the path is too long", path);
    return joined;
}

/* The same values on every run; a float is between -1 and 1. */
static void fill_randomly(const struct tensor *tensor, char *array) {
    static uint64_t state = 1;
    fprintf(stderr, "note: no file was given for '%s', so it is random\n", tensor->name);
    for (size_t i = 0, count = element_count(tensor); i < count; i++)
        for (int f = 0; f < tensor->field_count; f++) {
            const struct field *field = &tensor->fields[f];
            uint32_t raw[2 * MAX_WORDS] = {0};
            for (int word = 0; 32 * word < field->bits; word++) {
                state = state * 6364136223846793005U + 1;
                raw[word] = (uint32_t)(state >> 32);
            }
            if (field->kind == REAL)
                raw_of_real(field, ldexp(raw[0], -31) - 1, raw);
            set_raw(tensor, field, array + i * tensor->size, raw);
        }
}

static void map_shared_arrays(struct job *job) {
    off_t offset = 0, size = lseek(SHARED_MEMORY, 0, SEEK_END);
    if (size <= 0 || fcntl(REQUEST_SOCKET, F_SETFD, FD_CLOEXEC) != 0)
        die(EXIT_USAGE, "--serve is for a generator, which supplies a socket and shared memory");
    char *memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, SHARED_MEMORY, 0);
    if (memory == MAP_FAILED)
        die(EXIT_FAILURE, "cannot map the shared memory: %s", strerror(errno));
    close(SHARED_MEMORY);
    for (int i = 0; i < job->count; i++) {
        job->arrays[i] = memory + offset;
        offset +=
            (off_t)((tensor_bytes(&job->tensors[i]) + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
        if (offset > size)
            die(EXIT_USAGE, "the shared memory has no room for '%s'", job->tensors[i].name);
    }
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ); /* so that a crash or a hang loses no print */
}

/* Answers for the last run, and returns whether another is wanted. */
static bool await_request(double ms) {
    char request;
    ssize_t count = write(REQUEST_SOCKET, &ms, sizeof ms);
    while (count > 0 && (count = read(REQUEST_SOCKET, &request, 1)) < 0 && errno == EINTR)
        count = 1;
    return count > 0;
}

/* Reads the command line and the inputs. */
static struct job start_job(const struct tensor *tensors, int count, int argc, char **argv) {
    struct job job = {.tensors = tensors, .count = count};
    job.paths = allocate((size_t)count, sizeof *job.paths);
    job.arrays = allocate((size_t)count, sizeof *job.arrays);
    job.originals = allocate((size_t)count, sizeof *job.originals);
    parse_options(&job, argc, argv);
    job.times = allocate(job.repeat, sizeof *job.times);
    if (job.serves)
        map_shared_arrays(&job);
    for (int i = 0; i < count && !job.serves; i++) {
        size_t bytes = tensor_bytes(&tensors[i]);
        job.arrays[i] = allocate(bytes, 1);
        if (job.paths[i].in)
            read_tensor(locate(&job, job.paths[i].in), &tensors[i], job.arrays[i]);
        else if (tensors[i].role & INPUT)
            fill_randomly(&tensors[i], job.arrays[i]);
        if (job.repeat > 1 && tensors[i].role == IN_OUT)
            job.originals[i] = memcpy(allocate(bytes, 1), job.arrays[i], bytes);
    }
    return job;
}

/* Takes the time of the last run, and returns whether another is due. Repeats have the same inputs,
 * and only the first prints. */
static bool prepare_round(struct job *job, double last_ms) {
    fflush(stdout);
    if (job->serves)
        return await_request(last_ms);
    unsigned number = job->rounds++;
    if (number)
        job->times[number - 1] = last_ms;
    if (number >= job->repeat) {
        if (number > 1) {
            dup2(job->saved_stdout, STDOUT_FILENO);
            close(job->saved_stdout);
        }
        return number == 0;
    }
    if (number == 1) {
        job->saved_stdout = dup(STDOUT_FILENO);
        int nowhere = open("/dev/null", O_WRONLY);
        if (job->saved_stdout < 0 || nowhere < 0)
            die(EXIT_FAILURE, "cannot silence the repeats: %s", strerror(errno));
        dup2(nowhere, STDOUT_FILENO);
        close(nowhere);
    }
    for (int i = 0; i < job->count; i++)
        if (job->originals[i])
            memcpy(job->arrays[i], job->originals[i], tensor_bytes(&job->tensors[i]));
    return true;
}

/* Any NaN equals any other. */
static bool fields_agree(const struct field *field, const char *element, const char *other) {
    uint64_t a[MAX_WORDS], b[MAX_WORDS];
    get_raw(field, element, a, sizeof a);
    get_raw(field, other, b, sizeof b);
    return !memcmp(a, b, sizeof a) ||
           (isnan(get_real(field, element)) && isnan(get_real(field, other)));
}

static void compare_with_file(const char *path, const struct tensor *tensor, const char *array) {
    char *expected = allocate(tensor_bytes(tensor), 1);
    read_tensor(path, tensor, expected);
    for (size_t at = 0, bytes = tensor_bytes(tensor); at < bytes; at += tensor->size)
        for (int f = 0; f < tensor->field_count; f++) {
            const struct field *field = &tensor->fields[f];
            if (!fields_agree(field, array + at, expected + at))
                die(EXIT_FAILURE, "mismatch: element %zu of '%s' is %.17g, but %.17g in %s",
                    at / tensor->size, tensor->name, get_real(field, array + at),
                    get_real(field, expected + at), path);
        }
    free(expected);
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* An output waits in a draft beside its file until all are complete. */
static struct draft { char path[4096], final_path[4096]; } * drafts;
static int draft_count;

static void remove_drafts(void) {
    while (draft_count)
        unlink(drafts[--draft_count].path);
}

/* Where to write for now. A pipe or a device is written directly, and a link is followed. */
static const char *start_draft(const char *path) {
    struct draft *draft = &drafts[draft_count];
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return path;
    snprintf(draft->final_path, sizeof draft->final_path, "%s", path);
    if (exists && (access(path, W_OK) != 0 || !realpath(path, draft->final_path)))
        die(EXIT_FAILURE, "%s: %s", path, strerror(errno));
    const char *slash = strrchr(draft->final_path, '/');
    char name[sizeof draft->path];
    if (snprintf(name, sizeof name, "%.*s.hcl-%ld-%d.tmp",
                 slash ? (int)(slash + 1 - draft->final_path) : 0, draft->final_path,
                 (long)getpid(), draft_count++) >= (int)sizeof name)
        die(EXIT_USAGE, "%s: the path is too long", path);
    return memcpy(draft->path, name, sizeof name);
}

/* Writes all the files or none. A signal waits while there are drafts. */
static void write_outputs(const struct job *job) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, NULL, &before);
    drafts = allocate((size_t)job->count, sizeof *drafts);
    atexit(remove_drafts);
    for (int i = 0; i < job->count; i++)
        if (job->paths[i].out) {
            const char *path = locate(job, job->paths[i].out), *draft = start_draft(path);
            /* A pipe may keep this waiting for ever. */
            sigprocmask(SIG_SETMASK, draft == path ? &before : &all, NULL);
            write_tensor(path, draft, &job->tensors[i], job->arrays[i]);
        }
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (const struct draft *draft = drafts; draft < drafts + draft_count; draft++) {
        struct stat old;
        if (stat(draft->final_path, &old) == 0)
            chmod(draft->path, old.st_mode & 0777);
        if (rename(draft->path, draft->final_path) != 0)
            die(EXIT_FAILURE, "%s: %s", draft->final_path, strerror(errno));
    }
    draft_count = 0;
    free(drafts);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Writes and checks the outputs, and frees the job. */
static void finish_job(struct job *job) {
    write_outputs(job);
    for (int i = 0; i < job->count; i++) {
        if (job->paths[i].expected)
            compare_with_file(locate(job, job->paths[i].expected), &job->tensors[i],
                              job->arrays[i]);
        if (!job->serves)
            free(job->arrays[i]);
        free(job->originals[i]);
    }
    if (job->repeat) {
        qsort(job->times, job->repeat, sizeof *job->times, compare_times);
        printf("median_ms=%.6f\n",
               (job->times[(job->repeat - 1) / 2] + job->times[job->repeat / 2]) / 2);
    }
    free(job->paths);
    free(job->arrays);
    free(job->originals);
    free(job->times);
}

#endif
