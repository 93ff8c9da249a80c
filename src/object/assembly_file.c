// Writes a program as assembly from which llvm-mc makes the same code and data as wavelc does.
#include "object/assembly_names.h"
#include "object/descriptor.h"
#include "object/line_table.h"
#include "object/metadata.h"
#include "object/placement.h"

#include <inttypes.h>

static void print_section(Placement placement, Buffer *out) {
    static const char *const attributes[] = {
        [SECTION_READ_ONLY] = "\"a\",@progbits", [SECTION_CODE] = "\"ax\",@progbits",
        [SECTION_DATA] = "\"aw\",@progbits",     [SECTION_ZEROED] = "\"aw\",@nobits",
        [SECTION_NOT_LOADED] = "\"\",@progbits",
    };
    if (string_is(placement.name, ".text")) {
        buffer_text(out, "\t.text\n");
        return;
    }
    buffer_text(out, "\t.section\t");
    print_section_name(placement.name, out);
    buffer_printf(out, ",%s\n", attributes[placement.kind]);
}

static void print_directive(const char *directive, String name, const char *rest, Buffer *out) {
    buffer_printf(out, "\t%s\t", directive);
    print_symbol(name, out);
    buffer_text(out, rest);
}

static void print_binding(const Global *global, Buffer *out) {
    if (global->visibility != VISIBILITY_DEFAULT)
        print_directive(global->visibility == VISIBILITY_HIDDEN ? ".hidden" : ".protected",
                        global->name, "\n", out);
    if (global_is_weak(global) && global->linkage != LINKAGE_COMMON)
        print_directive(".weak", global->name, "\n", out);
    else if (!global_is_local(global))
        print_directive(".globl", global->name, "\n", out);
}

static void print_definition_start(const Program *program, const Global *global, uint32_t alignment,
                                   Buffer *out) {
    print_section(place_global(program, global), out);
    print_binding(global, out);
    buffer_printf(out, "\t.p2align\t%u\n", trailing_zeros(alignment));
    print_directive(".type", global->name,
                    global->kind == GLOBAL_FUNCTION ? ",@function\n" : ",@object\n", out);
    print_symbol(global->name, out);
    buffer_text(out, ":\n");
}

static void print_config(const Program *program, const CompiledFunction *function, Buffer *out) {
    uint32_t words[CONFIG_WORDS];
    encode_config(program->module, function, words);
    print_section(standard_section(SECTION_NOT_LOADED), out);
    for (unsigned i = 0; i < CONFIG_WORDS; i++)
        buffer_printf(out, "\t.long\t%u\n", words[i]);
}

static void print_function(LineTables *lines, const CompiledFunction *function, unsigned number,
                           Buffer *out) {
    const Program *program = lines->program;
    const Global *global = function->global;
    if (!has_descriptors(program))
        print_config(program, function, out);
    print_definition_start(program, global, function->alignment, out);
    print_with_lines(lines, function, out);
    if (function->is_kernel && has_descriptors(program)) {
        print_section(standard_section(SECTION_READ_ONLY), out);
        buffer_printf(out, "\t.p2align\t%u, 0x0\n\t.amdhsa_kernel ",
                      trailing_zeros(DESCRIPTOR_BYTES));
        print_symbol(global->name, out);
        buffer_char(out, '\n');
        print_descriptor(program->module, function, out);
        buffer_text(out, "\t.end_amdhsa_kernel\n");
        print_section(place_global(program, global), out);
    }
    buffer_printf(out, ".Lfunc_end%u:\n", number);
    print_directive(".size", global->name, "", out);
    buffer_printf(out, ", .Lfunc_end%u-", number);
    print_symbol(global->name, out);
    buffer_char(out, '\n');
    print_resource_comments(program->module, function, out);
}

// `contents` is NULL for zeros.
static void print_bytes(const uint8_t *contents, uint64_t offset, uint64_t end, Buffer *out) {
    while (offset < end) {
        uint64_t zeros = contents ? 0 : end - offset;
        while (offset + zeros < end && contents[offset + zeros] == 0)
            zeros++;
        if (zeros < end - offset)
            zeros -= zeros % WORD_BYTES;
        if (zeros > WORD_BYTES || !contents) {
            buffer_printf(out, "\t.zero\t%" PRIu64 "\n", zeros);
            offset += zeros;
        } else if (end - offset >= WORD_BYTES) {
            uint32_t word;
            memcpy(&word, contents + offset, sizeof word);
            buffer_printf(out, "\t.long\t%u\n", word);
            offset += WORD_BYTES;
        } else {
            buffer_printf(out, "\t.byte\t%u\n", contents[offset++]);
        }
    }
}

static void print_variable(const Program *program, const Global *variable, Buffer *out) {
    uint64_t size = type_allocated_size(&program->module->types, variable->value_type);
    if (variable->linkage == LINKAGE_COMMON) {
        print_binding(variable, out);
        print_directive(".comm", variable->name, "", out);
        buffer_printf(out, ",%" PRIu64 ",%u\n", size, variable->alignment);
        return;
    }
    print_definition_start(program, variable, variable->alignment, out);
    uint64_t offset = 0;
    VEC_FOR_EACH (address, &variable->addresses) {
        check_has_address(program, address->target);
        CHECK(out->arena->failure, address->offset >= offset);
        print_bytes(variable->contents, offset, address->offset, out);
        print_directive(address->size == WORD_BYTES ? ".long" : ".quad",
                        module_global(program->module, address->target)->name, "", out);
        if (address->addend)
            buffer_printf(out, "%+" PRId64, address->addend);
        buffer_char(out, '\n');
        offset = address->offset + address->size;
    }
    print_bytes(variable->contents, offset, size, out);
    print_directive(".size", variable->name, "", out);
    buffer_printf(out, ", %" PRIu64 "\n", size);
}

static void print_data_or_binding(const Program *program, GlobalId id, Buffer *out) {
    const Global *global = module_global(program->module, id);
    GlobalId aliasee = written_aliasee(program, id);
    if (aliasee) {
        print_binding(global, out);
        print_directive(".set", global->name, ", ", out);
        print_symbol(module_global(program->module, aliasee)->name, out);
        buffer_char(out, '\n');
    } else if (is_written_variable(program, id)) {
        print_variable(program, global, out);
    } else if (program->needed[id] && !global->defined) {
        print_binding(global, out);
    }
}

// A function's address is taken from the label at its end, since its name may be weak.
static void print_debug_section(const Program *program, const DebugSection *section,
                                const uint32_t *function_numbers, Buffer *out) {
    const uint8_t *bytes = (const uint8_t *)section->bytes.items;
    print_section((Placement){string_from(section->name), SECTION_NOT_LOADED}, out);
    uint64_t offset = 0;
    VEC_FOR_EACH (reference, &section->references) {
        print_bytes(bytes, offset, reference->offset, out);
        if (reference->function)
            buffer_printf(out, "\t.quad\t.Lfunc_end%u-%u\n", function_numbers[reference->function],
                          program->functions[reference->function]->code_bytes -
                              reference->function_offset);
        else
            buffer_printf(out, "\t.long\t%s\n", reference->section);
        offset = reference->offset + (reference->function ? sizeof(uint64_t) : sizeof(uint32_t));
    }
    print_bytes(bytes, offset, section->bytes.count, out);
}

void write_assembly(const Program *program, Buffer *out) {
    const Module *module = program->module;
    String target = target_name(program);
    if (has_descriptors(program))
        buffer_printf(out, "\t.amdgcn_target \"%.*s\"\n\t.amdhsa_code_object_version %u\n",
                      STRING_ARGS(target), module->settings->code_object_version);
    LineTables lines = build_line_tables(program);
    print_source_files(&lines, out);
    uint32_t *numbers = NEW_ARRAY(program->arena, uint32_t, module->globals.count);
    for (GlobalId id = 1, count = 0; id < module->globals.count; id++)
        if (program->functions[id])
            print_function(&lines, program->functions[id], numbers[id] = count++, out);
    EndPadding padding = end_padding(program);
    if (padding.count)
        buffer_printf(out, "\t.text\n\t.p2alignl %u, %u\n\t.fill %u, 4, %u\n", padding.log2_align,
                      padding.word, padding.count, padding.word);
    for (GlobalId id = 1; id < module->globals.count; id++)
        print_data_or_binding(program, id, out);
    for (unsigned i = 0; lines.files.count && i < DEBUG_SECTION_COUNT; i++)
        print_debug_section(program, &lines.sections[i], numbers, out);
    if (has_descriptors(program)) {
        buffer_text(out, "\t.amdgpu_metadata\n---");
        write_metadata(program, SYNTAX_YAML, out);
        buffer_text(out, "\n...\n\t.end_amdgpu_metadata\n");
    }
}
