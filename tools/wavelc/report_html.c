// The page is report.html, with the JSON report, the listings and their source lines in it.
#include "report_json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum {
    LONGEST_LINE = 300
};

__asm__(".pushsection .rodata\n"
        "report_page: .incbin \"tools/wavelc/report.html\"\n"
        ".byte 0\n"
        ".popsection");
extern const char report_page[];

typedef struct {
    const ReportSubject *subject;
    json_t *files; // From a name to an array of its lines.
    json_t *shown; // From a name and a line's number to its text. No more goes into the page.
} Sources;

static json_t *split_lines(const FileContents *file) {
    json_t *lines = json_array();
    for (size_t start = 0; start < file->size;) {
        const char *end = memchr(file->bytes + start, '\n', file->size - start);
        size_t length = end ? (size_t)(end - file->bytes) - start : file->size - start;
        json_array_append_new(lines, json_of_text(file->bytes + start, MIN(length, LONGEST_LINE)));
        start += length + 1;
    }
    return lines;
}

// A source file may well be on another machine. The page then has only the numbers of its lines.
static json_t *read_source_lines(const char *path) {
    struct stat status;
    FileContents file = {0};
    bool is_there = stat(path, &status) == 0 && S_ISREG(status.st_mode) && read_file(path, &file);
    json_t *lines = is_there ? split_lines(&file) : json_array();
    free(file.bytes);
    return lines;
}

// [file, line] in the program's source if debug information names it, and else in the IR.
static json_t *place_of(Sources *sources, const wavelc_origin *origin) {
    if (!origin)
        return json_null();
    bool in_ir = origin->source_file == NULL;
    unsigned line = in_ir ? origin->line : origin->source_line;
    if (line == 0)
        return json_null();
    const char *path = in_ir ? sources->subject->inputs[origin->input].path : origin->source_file;
    json_t *name = json_of_text(path, strlen(path));
    const char *key = json_string_value(name);
    if (!json_object_get(sources->files, key)) {
        json_object_set_new(sources->files, key,
                            in_ir ? split_lines(&sources->subject->files[origin->input])
                                  : read_source_lines(path));
        json_object_set_new(sources->shown, key, json_object());
    }
    char number[sizeof "4294967295"];
    snprintf(number, sizeof number, "%u", line);
    json_t *text = json_array_get(json_object_get(sources->files, key), line - 1);
    if (text)
        json_object_set(json_object_get(sources->shown, key), number, text);
    return json_pack("[os]", name, number);
}

static void add_listing(Sources *sources, const wavelc_listing *listing, json_t *kernel) {
    json_t *lines = json_array();
    for (size_t i = 0; i < listing->line_count; i++) {
        const wavelc_line *line = listing->lines[i];
        json_array_append_new(lines, json_pack("[oo]", json_of_text(line->text, strlen(line->text)),
                                               place_of(sources, line->origin)));
    }
    json_t *lifetimes = json_array();
    for (size_t i = 0; i < listing->lifetime_count; i++) {
        const wavelc_lifetime *life = listing->lifetimes[i];
        json_array_append_new(lifetimes, json_pack("[iiiii]", life->file, life->number, life->first,
                                                   life->last, life->writer));
    }
    json_t *spills = json_array();
    for (size_t i = 0; i < listing->spill_count; i++) {
        const wavelc_spill *spill = listing->spills[i];
        json_array_append_new(spills, json_pack("[iio]", spill->file, spill->registers,
                                                place_of(sources, spill->origin)));
    }
    json_object_set_new(kernel, "lines", lines);
    json_object_set_new(kernel, "lifetimes", lifetimes);
    json_object_set_new(kernel, "spills", spills);
}

// With no '<' in it, nothing in the data can end the page's script element.
static int print_inside_script(const char *json, size_t size, void *out) {
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(json[i], out);
    }
    return 0;
}

void print_html_report(const ReportSubject *subject, FILE *out) {
    static const char marker[] = "@REPORT@";
    json_t *report = json_of_result(subject->result);
    Sources sources = {subject, json_object(), json_object()};
    for (size_t i = 0; i < subject->result->kernel_count; i++)
        add_listing(&sources, subject->result->kernels[i]->listing,
                    json_array_get(json_object_get(report, "kernels"), i));
    json_object_set_new(report, "sources", sources.shown);
    json_decref(sources.files);

    const char *gap = strstr(report_page, marker);
    fwrite(report_page, 1, (size_t)(gap - report_page), out);
    json_dump_callback(report, print_inside_script, out, JSON_COMPACT);
    fputs(gap + strlen(marker), out);
    json_decref(report);
}
