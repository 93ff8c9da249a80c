#include "report_json.h"

#include "messages.h"

#include <stdlib.h>
#include <string.h>

// Adding a key does not change it.
enum {
    FORMAT_VERSION = 1
};

static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        exit_with_error("out of memory");
    return memory;
}

json_t *json_of_text(const char *bytes, size_t length) {
    json_t *text = json_stringn(bytes, length);
    if (text)
        return text;
    char *ascii = allocate_or_exit(length);
    for (size_t i = 0; i < length; i++)
        ascii[i] = (char)(bytes[i] & 0x80 ? '?' : bytes[i]);
    text = json_stringn(ascii, length);
    free(ascii);
    return text;
}

static json_t *kernel_figures(const wavelc_kernel *kernel) {
    static const char *const limits[] = {
        [WAVELC_LIMITED_BY_CHIP] = "chip",           [WAVELC_LIMITED_BY_VGPRS] = "vgprs",
        [WAVELC_LIMITED_BY_SGPRS] = "sgprs",         [WAVELC_LIMITED_BY_LDS] = "lds",
        [WAVELC_LIMITED_BY_ATTRIBUTE] = "attribute",
    };
    json_t *figures = json_pack("{so ss}", "name", json_of_text(kernel->name, strlen(kernel->name)),
                                "cpu", kernel->cpu);
#define ADD(field, kind) json_object_set_new(figures, #field, json_##kind(kernel->field))
    ADD(wave_size, integer);
    ADD(vgprs, integer);
    ADD(agprs, integer);
    ADD(sgprs, integer);
    ADD(vgpr_spills, integer);
    ADD(sgpr_spills, integer);
    ADD(scratch_bytes, integer);
    ADD(has_dynamic_stack, boolean);
    ADD(lds_bytes, integer);
    ADD(has_dynamic_lds, boolean);
    ADD(kernarg_bytes, integer);
    ADD(code_bytes, integer);
    ADD(occupancy, integer);
    ADD(max_occupancy, integer);
#undef ADD
    json_object_set_new(figures, "occupancy_limit", json_string(limits[kernel->occupancy_limit]));
    return figures;
}

json_t *json_of_result(const wavelc_result *result) {
    json_set_alloc_funcs(allocate_or_exit, free);
    json_t *kernels = json_array();
    for (size_t i = 0; i < result->kernel_count; i++)
        json_array_append_new(kernels, kernel_figures(result->kernels[i]));
    return json_pack("{si so}", "version", FORMAT_VERSION, "kernels", kernels);
}

void print_json_report(const ReportSubject *subject, FILE *out) {
    json_t *report = json_of_result(subject->result);
    json_dumpf(report, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(report);
}
