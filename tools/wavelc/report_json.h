// The JSON report, and the page that is made from it.
#ifndef WAVELC_TOOLS_REPORT_JSON_H
#define WAVELC_TOOLS_REPORT_JSON_H

#include "report.h"

#include <jansson.h>
#include <stdio.h>

json_t *json_of_result(const wavelc_result *result);
// JSON holds only Unicode, and a name or a comment may be any bytes.
json_t *json_of_text(const char *bytes, size_t length);

void print_json_report(const ReportSubject *subject, FILE *out);
// The kernels must have listings.
void print_html_report(const ReportSubject *subject, FILE *out);

#endif
