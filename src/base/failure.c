#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void fail_at(Failure *failure, SourcePos position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    failure->position = position;
    longjmp(failure->unwind, 1);
}

void fail_out_of_memory(Failure *failure) {
    failure->out_of_memory = true;
    fail_at(failure, NO_POSITION, "out of memory");
}
