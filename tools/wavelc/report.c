#include "report.h"

#include "messages.h"
#include "report_json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void print_occupancy(const wavelc_kernel *kernel, FILE *out) {
    static const char *const limits[] = {
        [WAVELC_LIMITED_BY_CHIP] = "all that the chip holds",
        [WAVELC_LIMITED_BY_VGPRS] = "limited by VGPRs",
        [WAVELC_LIMITED_BY_SGPRS] = "limited by SGPRs",
        [WAVELC_LIMITED_BY_LDS] = "limited by LDS",
        [WAVELC_LIMITED_BY_ATTRIBUTE] = "limited by \"amdgpu-waves-per-eu\"",
    };
    fprintf(out, "  occupancy  %u of %u waves per SIMD, %s%s\n", kernel->occupancy,
            kernel->max_occupancy, limits[kernel->occupancy_limit],
            kernel->has_dynamic_lds ? " (without dynamic LDS)" : "");
}

static void print_kernel(const wavelc_kernel *kernel, FILE *out) {
    print_harmless(kernel->name, strlen(kernel->name), out);
    fprintf(out, " (%s, wave%u)\n", kernel->cpu, kernel->wave_size);
    fprintf(out, "  registers  %u VGPRs, %u AGPRs, %u SGPRs\n", kernel->vgprs, kernel->agprs,
            kernel->sgprs);
    fprintf(out, "  spills     %u VGPRs, %u SGPRs\n", kernel->vgpr_spills, kernel->sgpr_spills);
    fprintf(out, "  scratch    %u bytes per work-item%s\n", kernel->scratch_bytes,
            kernel->has_dynamic_stack ? ", and a dynamic stack" : "");
    fprintf(out, "  LDS        %u bytes per work-group%s\n", kernel->lds_bytes,
            kernel->has_dynamic_lds ? ", and dynamic LDS" : "");
    fprintf(out, "  code       %u bytes\n", kernel->code_bytes);
    print_occupancy(kernel, out);
}

static void print_text_report(const ReportSubject *subject, FILE *out) {
    for (size_t i = 0; i < subject->result->kernel_count; i++) {
        if (i > 0)
            fputc('\n', out);
        print_kernel(subject->result->kernels[i], out);
    }
}

void write_report(const ReportSubject *subject, ReportFormat format, const char *path) {
    static void (*const printers[])(const ReportSubject *, FILE *) = {
        [REPORT_TEXT] = print_text_report,
        [REPORT_JSON] = print_json_report,
        [REPORT_HTML] = print_html_report,
    };
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        printers[format](subject, out);
    if (!out || fclose(out) != 0)
        exit_with_error("out of memory");
    if (!path)
        fwrite(text, 1, size, stderr);
    else if (!write_file(path, text, size))
        exit_with_error("cannot write '%s': %s", path, strerror(errno));
    free(text);
}
