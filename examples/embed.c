// Compiles a kernel in memory and reports on it:  cc -Iinclude examples/embed.c build/libwavelc.a
#include <stdio.h>
#include <string.h>
#include <wavelc.h>

static const char source[] = "define amdgpu_kernel void @answer(ptr addrspace(1) %out) {\n"
                             "  store i32 42, ptr addrspace(1) %out\n"
                             "  ret void\n"
                             "}\n";

int main(int count, char **words) {
    wavelc_context *context = wavelc_context_create();
    if (!context)
        return 1;
    wavelc_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.cpu = count > 1 ? words[1] : "gfx1100";

    const wavelc_result *result = wavelc_compile(context, source, strlen(source), &options);
    for (size_t i = 0; i < result->diagnostic_count; i++)
        fprintf(stderr, "%s\n", result->diagnostics[i]->message);
    for (size_t i = 0; i < result->kernel_count; i++)
        printf("%s: %u VGPRs\n", result->kernels[i]->name, result->kernels[i]->vgprs);
    // A runtime would now load result->output, for example with hipModuleLoadData.
    printf("a code object of %zu bytes\n", result->output_size);

    int status = result->succeeded ? 0 : 1;
    wavelc_context_destroy(context);
    return status;
}
