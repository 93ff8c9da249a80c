// --report: what each kernel needs, for people and for scripts.
#ifndef WAVELC_TOOLS_REPORT_H
#define WAVELC_TOOLS_REPORT_H

#include "arguments.h"
#include "files.h"

typedef struct {
    const wavelc_result *result;
    const InputFile *inputs;
    const FileContents *files; // For each input.
} ReportSubject;

// Exits with a message if it cannot. A NULL path is standard error.
void write_report(const ReportSubject *subject, ReportFormat format, const char *path);

#endif
