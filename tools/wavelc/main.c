// The command-line tool. It uses nothing of the library but wavelc.h.
#include "arguments.h"
#include "files.h"
#include "messages.h"
#include "pass_times.h"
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
    FileContents *files; // For each input.
    wavelc_input *inputs;
    const wavelc_input **input_list;
    PassTimes times;
} job;

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

static void print_messages(const wavelc_result *result) {
    if (result->log_size)
        fwrite(result->log, 1, result->log_size, stderr);
    for (size_t i = 0; i < result->diagnostic_count; i++) {
        const wavelc_diagnostic *diagnostic = result->diagnostics[i];
        const char *path = job.arguments.inputs[diagnostic->input].path;
        print_diagnostic(is_standard_stream(path) ? "<stdin>" : path,
                         job.files[diagnostic->input].bytes, diagnostic);
    }
}

static void load_input(size_t index, bool is_first_round) {
    const InputFile *input = &job.arguments.inputs[index];
    FileContents *file = &job.files[index];
    if ((is_first_round || !is_standard_stream(input->path)) && !read_file(input->path, file))
        exit_with_error("cannot read '%s': %s", input->path, strerror(errno));
    job.inputs[index] = (wavelc_input){sizeof(wavelc_input), input->kind, file->bytes, file->size};
    job.input_list[index] = &job.inputs[index];
}

// The whole job, from reading the inputs to writing the output. A standard stream cannot be used
// twice, so only the first round reads or writes one.
static bool run_round(bool is_first) {
    const Arguments *arguments = &job.arguments;
    for (size_t i = 0; i < arguments->input_count; i++)
        load_input(i, is_first);

    const wavelc_result *result =
        arguments->action == ACTION_DISASSEMBLE
            ? wavelc_disassemble(job.context, job.files[0].bytes, job.files[0].size)
            : wavelc_compile_inputs(job.context, job.input_list, arguments->input_count,
                                    &arguments->options);
    if (is_first || !result->succeeded)
        print_messages(result);
    if (!result->succeeded)
        return false;
    add_pass_times(&job.times, result);

    if ((is_first || !is_standard_stream(arguments->output)) &&
        !write_file(arguments->output, result->output, result->output_size))
        exit_with_error("cannot write '%s': %s", arguments->output, strerror(errno));
    if (is_first && arguments->report)
        write_report(&(ReportSubject){result, arguments->inputs, job.files}, arguments->report,
                     arguments->report_path);
    return true;
}

static int run_job(void) {
    // A write past the limit on file size must come back as an error, and leave nothing behind.
    signal(SIGXFSZ, SIG_IGN);
    job.context = wavelc_context_create();
    size_t count = job.arguments.input_count;
    job.files = calloc(count, sizeof *job.files);
    job.inputs = calloc(count, sizeof *job.inputs);
    job.input_list = (const wavelc_input **)calloc(count, sizeof *job.input_list);
    if (!job.context || !job.files || !job.inputs || !job.input_list)
        exit_with_error("out of memory");
    for (unsigned round = 0; round < job.arguments.rounds; round++)
        if (!run_round(round == 0))
            return EXIT_FAILURE;
    if (job.arguments.options.time_passes)
        print_pass_times(&job.times);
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
