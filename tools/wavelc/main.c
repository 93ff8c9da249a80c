// The command-line tool. It uses nothing of the library but wavelc.h.
#include "arguments.h"
#include "files.h"
#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Static, because the process ends without freeing any of it: that would only take time.
static struct {
    Arguments arguments;
    wavelc_context *context;
    FileContents input;
    PassTimes times;
} job;

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

static void report_result(const wavelc_result *result) {
    const char *name = is_standard_stream(job.arguments.input) ? "<stdin>" : job.arguments.input;
    if (result->log_size)
        fwrite(result->log, 1, result->log_size, stderr);
    for (size_t i = 0; i < result->diagnostic_count; i++)
        report_diagnostic(name, job.input.bytes, result->diagnostics[i]);
}

// The whole job, from reading the input to writing the output. A standard stream cannot be used
// twice, so only the first round reads or writes one.
static bool run_round(bool is_first) {
    const Arguments *arguments = &job.arguments;
    if ((is_first || !is_standard_stream(arguments->input)) &&
        !read_file(arguments->input, &job.input))
        exit_with_error("cannot read '%s': %s", arguments->input, strerror(errno));

    const wavelc_result *result =
        arguments->action == ACTION_DISASSEMBLE
            ? wavelc_disassemble(job.context, job.input.bytes, job.input.size)
            : wavelc_compile(job.context, job.input.bytes, job.input.size, &arguments->options);
    if (is_first || !result->succeeded)
        report_result(result);
    if (!result->succeeded)
        return false;
    add_pass_times(&job.times, result);

    if ((is_first || !is_standard_stream(arguments->output)) &&
        !write_file(arguments->output, result->output, result->output_size))
        exit_with_error("cannot write '%s': %s", arguments->output, strerror(errno));
    return true;
}

static int run_job(void) {
    // A write past the limit on file size must come back as an error, to be undone.
    signal(SIGXFSZ, SIG_IGN);
    job.context = wavelc_context_create();
    if (!job.context)
        exit_with_error("out of memory");
    for (unsigned round = 0; round < job.arguments.rounds; round++)
        if (!run_round(round == 0))
            return EXIT_FAILURE;
    if (job.arguments.options.time_passes)
        report_pass_times(&job.times);
    return EXIT_SUCCESS;
}

static void list_chips(void) {
    puts("Available CPUs for this target:\n");
    for (unsigned i = 0; wavelc_cpu_name(i); i++)
        printf("  %s\n", wavelc_cpu_name(i));
}

int main(int count, char **words) {
    setvbuf(stderr, NULL, _IOLBF, 0);
    parse_arguments(count, words, &job.arguments);
    switch (job.arguments.action) {
    case ACTION_HELP: print_help(); break;
    case ACTION_LIST_CHIPS: list_chips(); break;
    case ACTION_VERSION: printf("wavelc version %s\n", wavelc_version()); break;
    case ACTION_COMPILE:
    case ACTION_DISASSEMBLE: return run_job();
    }
    if (fflush(stdout) != 0)
        exit_with_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_SUCCESS;
}
