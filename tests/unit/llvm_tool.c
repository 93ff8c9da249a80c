#include "llvm_tool.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>

#include <cmocka.h>

enum {
    COMMAND_SIZE = 512,
    COMMAND_NOT_FOUND = 127,
};

char *run_tool(Buffer *input, const char *format, ...) {
    FILE *input_file = tmpfile();
    assert_non_null(input_file);
    fputs(buffer_c_string(input), input_file);
    assert_int_equal(fseek(input_file, 0, SEEK_SET), 0);

    char command[COMMAND_SIZE];
    int length = snprintf(command, sizeof command, "exec <&%d; ", fileno(input_file));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + length, sizeof command - (size_t)length, format, arguments);
    va_end(arguments);

    FILE *pipe = popen(command, "r"); // NOLINT(bugprone-command-processor): the command is ours.
    assert_non_null(pipe);
    Buffer output = {.arena = input->arena};
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, pipe)) > 0;)
        buffer_append(&output, block, size);
    int status = pclose(pipe);
    fclose(input_file);
    assert_int_not_equal(WEXITSTATUS(status), COMMAND_NOT_FOUND);
    buffer_char(&output, 0);
    return output.items;
}

Chip chip_for_test(const char *cpu, const char *attributes) {
    Chip chip;
    assert_true(chip_from_name(string_from(cpu), &chip));
    static Failure failure;
    if (setjmp(failure.unwind))
        fail_msg("%s", failure.message);
    chip_apply_features(&chip, string_from(attributes), NULL, &failure);
    return chip;
}
