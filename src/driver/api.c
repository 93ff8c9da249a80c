// The functions of wavelc.h. Every failure in the library unwinds to here.
#include "driver/threads.h"

#include "object/disassemble.h"

#include <stdlib.h>

// Positions in the input are 32 bits wide.
#define MAX_INPUT_SIZE ((size_t)1 << 30)

struct wavelc_context {
    Workspace workspace;
    Workers workers;
    wavelc_result result;
    // Outside the arenas, so that running out of memory can be reported too.
    wavelc_diagnostic error;
    const wavelc_diagnostic *only_error;
};

wavelc_context *wavelc_context_create(void) {
    return calloc(1, sizeof(wavelc_context));
}

void wavelc_context_destroy(wavelc_context *context) {
    if (!context)
        return;
    free_workspace(&context->workspace);
    free_workers(&context->workers);
    free(context);
}

// The positions of an input follow those of the one before, and of that one's end.
static void add_input(wavelc_context *context, const void *bytes, size_t size, bool is_library) {
    Compilation *compilation = &context->workspace.compilation;
    size_t earlier = 0;
    if (compilation->inputs.count)
        earlier =
            vec_last(&compilation->inputs).start + vec_last(&compilation->inputs).bytes.length;
    if (size > MAX_INPUT_SIZE || earlier + size > MAX_INPUT_SIZE)
        fail_at(&context->workspace.failure, NO_POSITION,
                "the input has %zu bytes; the limit is %zu", MAX(size, earlier + size),
                MAX_INPUT_SIZE);
    vec_push(&context->workspace.arena, &compilation->inputs,
             (Input){.bytes = {size ? bytes : "", (uint32_t)size},
                     .start = (SourcePos)earlier + 1,
                     .is_library = is_library});
}

static const wavelc_result *report_success(wavelc_context *context) {
    const Compilation *compilation = &context->workspace.compilation;
    context->result = (wavelc_result){
        .succeeded = true,
        .output = compilation->output.items,
        .output_size = compilation->output.count,
        .diagnostics = compilation->diagnostics.items,
        .diagnostic_count = compilation->diagnostics.count,
        .kernels = compilation->kernels.items,
        .kernel_count = compilation->kernels.count,
        .pass_times = (const wavelc_pass_time *const *)compilation->pass_times.items,
        .pass_time_count = compilation->pass_times.count,
        .log = compilation->log.items,
        .log_size = compilation->log.count,
    };
    return &context->result;
}

static const wavelc_result *report_failure(wavelc_context *context) {
    const Compilation *compilation = &context->workspace.compilation;
    place_failure(compilation, &context->workspace.failure);
    context->error = make_diagnostic(compilation, WAVELC_ERROR, context->workspace.failure.position,
                                     context->workspace.failure.message);
    context->only_error = &context->error;
    context->result = (wavelc_result){
        .diagnostics = &context->only_error,
        .diagnostic_count = 1,
        .log = compilation->log.items,
        .log_size = compilation->log.count,
    };
    return &context->result;
}

// A field that was added in the place of padding would not change the size.
#define ENDS_WITH(Type, last) (offsetof(Type, last) + sizeof((Type){0}.last) == sizeof(Type))
_Static_assert(ENDS_WITH(wavelc_options, default_attributes), "the options end in padding");
_Static_assert(ENDS_WITH(wavelc_input, byte_count), "an input ends in padding");

// A caller built with an older header passes a shorter structure, and gets defaults for the rest.
// One built with a newer header is served as long as it leaves the newer options alone.
static void copy_structure(Failure *failure, void *copy, size_t copy_size, const void *given,
                           const char *whose) {
    size_t size = *(const size_t *)given;
    if (size < sizeof size)
        fail_at(failure, NO_POSITION, "%s size is not set", whose);
    memcpy(copy, given, MIN(size, copy_size));
    for (size_t i = copy_size; i < size; i++)
        if (((const char *)given)[i])
            fail_at(failure, NO_POSITION,
                    "an option is set that wavelc " WAVELC_VERSION " does not have");
}

static void copy_inputs(wavelc_context *context, const wavelc_input *const *inputs, size_t count) {
    if (count == 0)
        fail_at(&context->workspace.failure, NO_POSITION, "there is no input");
    for (size_t i = 0; i < count; i++) {
        wavelc_input input = {0};
        copy_structure(&context->workspace.failure, &input, sizeof input, inputs[i], "an input's");
        if ((unsigned)input.kind > WAVELC_INPUT_LIBRARY)
            fail_at(&context->workspace.failure, NO_POSITION,
                    "an input's kind is outside its enumeration");
        add_input(context, input.bytes, input.byte_count, input.kind == WAVELC_INPUT_LIBRARY);
    }
}

static Compilation *begin(wavelc_context *context, const wavelc_input *const *inputs,
                          size_t input_count, const wavelc_options *options) {
    Compilation *compilation = begin_compilation(&context->workspace);
    copy_inputs(context, inputs, input_count);
    copy_structure(&context->workspace.failure, &compilation->options, sizeof *options, options,
                   "the options'");
    return compilation;
}

const wavelc_result *wavelc_compile_inputs(wavelc_context *context,
                                           const wavelc_input *const *inputs, size_t input_count,
                                           const wavelc_options *options) {
    if (setjmp(context->workspace.failure.unwind))
        return report_failure(context);
    Compilation *compilation = begin(context, inputs, input_count, options);
    if (wants_threads(compilation)) {
        if (compile_on_threads(compilation, &context->workers))
            return report_success(context);
        if (setjmp(context->workspace.failure.unwind))
            return report_failure(context);
        begin(context, inputs, input_count, options);
    }
    compile_module(&context->workspace.compilation);
    return report_success(context);
}

const wavelc_result *wavelc_compile(wavelc_context *context, const void *input, size_t input_size,
                                    const wavelc_options *options) {
    const wavelc_input *only =
        &(wavelc_input){sizeof *only, WAVELC_INPUT_PROGRAM, input, input_size};
    return wavelc_compile_inputs(context, &only, 1, options);
}

const wavelc_result *wavelc_disassemble(wavelc_context *context, const void *object,
                                        size_t object_size) {
    if (setjmp(context->workspace.failure.unwind))
        return report_failure(context);
    begin_compilation(&context->workspace);
    add_input(context, object, object_size, false);
    disassemble_object(&context->workspace.arena,
                       context->workspace.compilation.inputs.items[0].bytes,
                       &context->workspace.compilation.output);
    return report_success(context);
}

const char *wavelc_cpu_name(unsigned index) {
    return chip_name_at(index);
}

const char *wavelc_version(void) {
    return WAVELC_VERSION;
}
