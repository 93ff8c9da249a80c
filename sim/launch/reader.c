#include "reader.h"

#include <stdarg.h>
#include <stdio.h>

void refuse_launch(const LaunchReader *reader, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_at(reader->arena->failure, NO_POSITION, "%s: %s%s", reader->path, reader->place, cause);
}

void unpack(const LaunchReader *reader, json_t *object, const char *format, ...) {
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(object, &error, JSON_STRICT, format, arguments);
    va_end(arguments);
    if (status == 0)
        return;
    // Jansson words these two for a programmer, and ends them with the keys.
    const char *keys = strstr(error.text, ": ");
    if (keys && json_error_code(&error) == json_error_end_of_input_expected)
        refuse_launch(reader, "unknown key%s", keys);
    if (keys && json_error_code(&error) == json_error_item_not_found)
        refuse_launch(reader, "missing key%s", keys);
    refuse_launch(reader, "%s", error.text);
}

uint32_t read_count(const LaunchReader *reader, const json_t *number, const char *name,
                    uint32_t least, uint32_t greatest) {
    json_int_t value = json_integer_value(number);
    if (!json_is_integer(number) || value < least || value > greatest)
        refuse_launch(reader, "\"%s\" needs whole numbers from %u to %u", name, least, greatest);
    return (uint32_t)value;
}
