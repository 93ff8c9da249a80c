// The top level of a module. One sweep reads the tables and jumps over the bodies. The globals are
// made after it, since their records point ahead, and in the order in which LLVM prints them.
// Those of a library are made only when they are named.
#include "read/attributes.h"
#include "read/bitcode/decoder.h"

enum {
    VERSION_WITH_STRING_TABLE = 2,
    // The allowance for the top level: see spend.
    MODULE_STEPS = 1 << 21,
    STEPS_PER_BYTE = 16,
    NAME_BYTES_PER_STEP = 64,
};

// The operands of the records of globals, after the offset and length of the name, and the type.
enum {
    VARIABLE_TRAITS = 3, // Constant, has an explicit type, and above those the address space.
    VARIABLE_INITIALISER = 4,
    VARIABLE_LINKAGE = 5,
    VARIABLE_ALIGNMENT = 6,
    VARIABLE_SECTION = 7,
    VARIABLE_VISIBILITY = 8,
    VARIABLE_THREAD_LOCAL = 9,
    VARIABLE_EXTERNALLY_INITIALISED = 11,
    VARIABLE_DSO_LOCAL = 15,
};

enum {
    FUNCTION_CONVENTION = 3,
    FUNCTION_IS_DECLARATION = 4,
    FUNCTION_LINKAGE = 5,
    FUNCTION_ATTRIBUTES = 6,
    FUNCTION_ALIGNMENT = 7,
    FUNCTION_SECTION = 8,
    FUNCTION_VISIBILITY = 9,
    FUNCTION_PROLOGUE = 12,
    FUNCTION_PREFIX = 15,
    FUNCTION_DSO_LOCAL = 17,
    FUNCTION_SPACE = 18,
};

enum {
    ALIAS_SPACE = 3,
    ALIAS_TARGET = 4,
    ALIAS_LINKAGE = 5,
    ALIAS_VISIBILITY = 6,
    ALIAS_DSO_LOCAL = 10,
};

// Operands at the end that are zero may be left out.
static uint64_t field(const Decoder *decoder, uint32_t index) {
    const Record *record = &decoder->stream.record;
    return index < record->count ? record->operands[index] : 0;
}

static String take_text(Decoder *decoder) {
    return take_string(decoder, decoder->module->arena, operands_left(decoder));
}

// The data layout has "A5" among its items if allocas are in address space 5.
static unsigned alloca_space(String layout) {
    unsigned space = SPACE_FLAT;
    while (layout.length) {
        String item = string_take_item(&layout, '-');
        for (uint32_t i = 1; i < item.length && item.bytes[0] == 'A'; i++)
            space = 10 * space + (unsigned)(item.bytes[i] - '0');
    }
    return space;
}

static uint64_t global_space(const Decoder *decoder) {
    enum {
        VARIABLE_SPACE_SHIFT = 2
    };
    uint32_t code = decoder->stream.record.code;
    uint64_t space = code == MODULE_VARIABLE
                         ? field(decoder, VARIABLE_TRAITS) >> VARIABLE_SPACE_SHIFT
                         : field(decoder, code == MODULE_ALIAS ? ALIAS_SPACE : FUNCTION_SPACE);
    if (space > MAX_ADDRESS_SPACE)
        DECODER_FAIL(decoder, "address space %" PRIu64 " is not supported", space);
    return space;
}

static void note_global(Decoder *decoder) {
    Bitcode *bitcode = decoder->bitcode;
    Numbered *numbered = &bitcode->numbered;
    Slot slot = {SLOT_WAITING, pointer_type((unsigned)global_space(decoder)),
                 .index = bitcode->globals.count};
    vec_push(decoder->scratch, &bitcode->globals,
             (GlobalRecord){keep_record(decoder), numbered->values.count,
                            .body = bitcode->definition_count});
    vec_push(decoder->scratch, &numbered->values, slot);
    bitcode->definition_count +=
        decoder->stream.record.code == MODULE_FUNCTION && !field(decoder, FUNCTION_IS_DECLARATION);
}

static void decode_module_record(Decoder *decoder) {
    Module *module = decoder->module;
    decoder->next_operand = 0;
    switch (decoder->stream.record.code) {
    case MODULE_VERSION:
        if (take(decoder) != VERSION_WITH_STRING_TABLE)
            DECODER_FAIL(decoder,
                         "this version of bitcode is not supported; that of LLVM 14 to 22 is");
        break;
    case MODULE_TRIPLE:
        module->triple = take_text(decoder);
        module->triple_position = decoder->stream.record.position;
        if (module->triple.length)
            check_triple_is_amdgcn(module->arena->failure, module->triple, module->triple_position);
        break;
    case MODULE_DATA_LAYOUT:
        decoder->bitcode->alloca_space = alloca_space(take_text(decoder));
        break;
    case MODULE_SOURCE_NAME: module->source_name = take_text(decoder); break;
    case MODULE_SECTION:
        vec_push(module->arena, &decoder->bitcode->sections, take_text(decoder));
        break;
    case MODULE_ASSEMBLY:
        read_module_assembly(module, take_text(decoder), decoder->stream.record.position);
        break;
    case MODULE_IFUNC: DECODER_FAIL(decoder, "'ifunc' is not supported");
    case MODULE_VARIABLE:
    case MODULE_FUNCTION:
    case MODULE_ALIAS: note_global(decoder); break;
    default: break;
    }
}

static void decode_module_block(Decoder *decoder, StreamBlock *block) {
    Bitcode *bitcode = decoder->bitcode;
    switch (block->id) {
    case BLOCK_INFO: stream_read_block_info(&decoder->stream, block); break;
    case BLOCK_TYPES: decode_types(decoder, block); break;
    case BLOCK_ATTRIBUTE_GROUPS: decode_attribute_groups(decoder, block); break;
    case BLOCK_ATTRIBUTE_LISTS: decode_attribute_lists(decoder, block); break;
    case BLOCK_CONSTANTS: decode_constants(decoder, block, &bitcode->numbered); break;
    case BLOCK_METADATA_KINDS: decode_metadata_kinds(decoder, block); break;
    case BLOCK_METADATA: decode_metadata(decoder, block, &bitcode->numbered); break;
    case BLOCK_SCOPE_NAMES:
        while (next_record(decoder, block))
            vec_push(decoder->scratch, &bitcode->scope_names, take_text(decoder));
        break;
    case BLOCK_FUNCTION: vec_push(decoder->scratch, &decoder->bitcode->bodies, *block); break;
    default: break;
    }
    stream_skip(&decoder->stream, block);
}

// Finds the module, and the string table that follows it.
static StreamBlock scan_file(Decoder *decoder) {
    Stream *stream = &decoder->stream;
    StreamBlock module = {0};
    bool has_string_table = false;
    for (StreamBlock block; stream_next_outer_block(stream, &block); stream_skip(stream, &block)) {
        if (block.id == BLOCK_MODULE && module.id == BLOCK_MODULE)
            DECODER_FAIL(decoder, "a file with more than one module is not supported");
        if (block.id == BLOCK_MODULE)
            module = block;
        if (block.id == BLOCK_STRING_TABLE && stream_next_record(stream, &block)) {
            decoder->bitcode->string_table = stream->blob;
            has_string_table = true;
        }
    }
    if (module.id != BLOCK_MODULE || !has_string_table)
        fail_at(decoder->scratch->failure, stream->start + stream->length,
                "the bitcode ends without a %s, so it may be cut short",
                module.id == BLOCK_MODULE ? "string table" : "module");
    return module;
}

static String global_name(Decoder *decoder) {
    String table = decoder->bitcode->string_table;
    uint64_t offset = take(decoder);
    uint64_t length = take(decoder);
    if (offset > table.length || length > table.length - offset)
        DECODER_FAIL(decoder, "the name of this global lies outside the string table");
    spend(decoder, length / NAME_BYTES_PER_STEP);
    return length ? (String){table.bytes + offset, (uint32_t)length} : string_from("");
}

static Global *add_global(Decoder *decoder, String name, Slot *slot) {
    Module *module = decoder->module;
    Input *input = decoder->bitcode->input;
    if (!name.length)
        name = numbered_global_name(module->arena, decoder->bitcode->unnamed_count++);
    GlobalId id = append_global(module, input, name, decoder->stream.record.position);
    if (!input->is_library) {
        uint32_t *holder = string_map_slot(module->arena, &input->names, name);
        if (*holder)
            DECODER_FAIL(decoder, "'%.*s' is already defined or declared", STRING_ARGS(name));
        *holder = id;
    }
    Global *global = &module->globals.items[id];
    global->address_space = type_address_space(slot->type);
    global->number = slot->index;
    *slot = (Slot){SLOT_GLOBAL, slot->type, .index = id};
    return global;
}

static Linkage numbered_linkage(const Decoder *decoder, uint64_t number) {
    enum {
        EXTERNAL = 0,
        APPENDING = 2,
        INTERNAL = 3,
        EXTERN_WEAK = 7,
        COMMON = 8,
        PRIVATE = 9,
        AVAILABLE_EXTERNALLY = 12,
        WEAK = 16,
        WEAK_ODR = 17,
        LINKONCE = 18,
        LINKONCE_ODR = 19,
    };
    switch (number) {
    case EXTERNAL: return LINKAGE_EXTERNAL;
    case APPENDING: return LINKAGE_APPENDING;
    case INTERNAL: return LINKAGE_INTERNAL;
    case PRIVATE: return LINKAGE_PRIVATE;
    case AVAILABLE_EXTERNALLY: return LINKAGE_AVAILABLE_EXTERNALLY;
    case COMMON: return LINKAGE_COMMON;
    case EXTERN_WEAK:
    case WEAK:
    case WEAK_ODR: return LINKAGE_WEAK;
    case LINKONCE:
    case LINKONCE_ODR: return LINKAGE_LINKONCE;
    default: DECODER_FAIL(decoder, "there is no linkage %" PRIu64, number);
    }
}

// The numbers say which fields of the record hold these.
static void decode_linkage(const Decoder *decoder, Global *global, uint32_t linkage,
                           uint32_t visibility, uint32_t dso_local) {
    global->linkage = numbered_linkage(decoder, field(decoder, linkage));
    if (field(decoder, visibility) > VISIBILITY_PROTECTED)
        DECODER_FAIL(decoder, "there is no visibility %" PRIu64, field(decoder, visibility));
    global->visibility = (Visibility)field(decoder, visibility);
    global->dso_local = field(decoder, dso_local);
    infer_dso_local(global);
}

static String section_name(const Decoder *decoder, uint64_t number) {
    if (number > decoder->bitcode->sections.count)
        DECODER_FAIL(decoder, "section %" PRIu64 " is not defined", number);
    return number ? decoder->bitcode->sections.items[number - 1] : (String){0};
}

static void declare_variable(Decoder *decoder, String name, Slot *slot) {
    enum {
        IS_CONSTANT = 1,
    };
    Global *variable = add_global(decoder, name, slot);
    if (field(decoder, VARIABLE_THREAD_LOCAL))
        DECODER_FAIL(decoder, "thread-local variables are not supported");
    variable->defined = field(decoder, VARIABLE_INITIALISER);
    variable->constant = field(decoder, VARIABLE_TRAITS) & IS_CONSTANT;
    variable->externally_initialised = field(decoder, VARIABLE_EXTERNALLY_INITIALISED);
    variable->section = section_name(decoder, field(decoder, VARIABLE_SECTION));
    decode_linkage(decoder, variable, VARIABLE_LINKAGE, VARIABLE_VISIBILITY, VARIABLE_DSO_LOCAL);
    Type type = variable->defined ? take_sized_type(decoder) : find_type(decoder, take(decoder));
    variable->value_type =
        type_has_size(type)
            ? type
            : limited_struct_type(decoder->module, &decoder->bitcode->aggregate_depths, &type, 0,
                                  false, variable->position);
    variable->alignment = decode_alignment(decoder, field(decoder, VARIABLE_ALIGNMENT));
    if (!variable->alignment)
        variable->alignment = type_alignment(&decoder->module->types, variable->value_type);
}

static void declare_alias(Decoder *decoder, String name, Slot *slot) {
    Global *alias = add_global(decoder, name, slot);
    alias->kind = GLOBAL_ALIAS;
    alias->defined = true;
    alias->value_type = find_type(decoder, take(decoder));
    decode_linkage(decoder, alias, ALIAS_LINKAGE, ALIAS_VISIBILITY, ALIAS_DSO_LOCAL);
}

static void decode_signature(Decoder *decoder, Global *function) {
    FunctionType type = take_function_type(decoder);
    spend(decoder, type.parameter_count);
    Signature *signature = &function->signature;
    *signature = (Signature){
        .convention = numbered_convention(decoder->scratch->failure,
                                          field(decoder, FUNCTION_CONVENTION), function->position),
        .variadic = type.variadic,
        .result.type = type.result,
        .parameters = NEW_ARRAY(decoder->module->arena, Parameter, type.parameter_count),
        .parameter_count = type.parameter_count,
    };
    if (signature->convention == CONVENTION_KERNEL && type.result != TYPE_VOID)
        DECODER_FAIL(decoder, "a kernel must return void");
    for (uint32_t i = 0; i < type.parameter_count; i++) {
        Type parameter = find_type(decoder, type.parameters[i]);
        signature->parameters[i].type =
            function->defined ? need_size(decoder, parameter) : parameter;
    }
}

static void declare_function(Decoder *decoder, String name, Slot *slot) {
    Bitcode *bitcode = decoder->bitcode;
    bool defined = !field(decoder, FUNCTION_IS_DECLARATION);
    if (is_intrinsic_name(name)) {
        if (defined)
            DECODER_FAIL(decoder, "the intrinsic '%.*s' cannot be defined", STRING_ARGS(name));
        *slot =
            (Slot){SLOT_INTRINSIC, pointer_type(SPACE_FLAT), .index = bitcode->intrinsics.count};
        vec_push(decoder->module->arena, &bitcode->intrinsics, (DeclaredIntrinsic){.name = name});
        return;
    }
    Global *function = add_global(decoder, name, slot);
    if (field(decoder, FUNCTION_PROLOGUE) || field(decoder, FUNCTION_PREFIX))
        DECODER_FAIL(decoder, "a function with 'prefix' or 'prologue' data is not supported");
    function->kind = GLOBAL_FUNCTION;
    function->defined = defined;
    function->alignment = decode_alignment(decoder, field(decoder, FUNCTION_ALIGNMENT));
    function->section = section_name(decoder, field(decoder, FUNCTION_SECTION));
    decode_linkage(decoder, function, FUNCTION_LINKAGE, FUNCTION_VISIBILITY, FUNCTION_DSO_LOCAL);
    decode_signature(decoder, function);
    apply_attributes(decoder, field(decoder, FUNCTION_ATTRIBUTES), &function->signature,
                     &function->attributes);
    spend(decoder, function->attributes.strings.count);
    decode_attributes(decoder->module->arena, function);
}

static Slot *slot_of(const Decoder *decoder, const GlobalRecord *global) {
    return &decoder->bitcode->numbered.values.items[global->value];
}

static void declare_global(Decoder *decoder, const GlobalRecord *global) {
    return_to_record(decoder, &global->record);
    String name = global_name(decoder);
    switch (global->record.code) {
    case MODULE_VARIABLE: declare_variable(decoder, name, slot_of(decoder, global)); break;
    case MODULE_ALIAS: declare_alias(decoder, name, slot_of(decoder, global)); break;
    default: declare_function(decoder, name, slot_of(decoder, global)); break;
    }
}

// Gives an alias its target, or a variable its contents.
static void define_global(Decoder *decoder, const GlobalRecord *entry) {
    Module *module = decoder->module;
    return_to_record(decoder, &entry->record);
    const Slot *slot = slot_of(decoder, entry);
    Global *global = &module->globals.items[slot->index];
    if (!decoder->body.builder.function)
        decoder->body = body_start(ir_new_function(module, module_global(module, 0), NULL,
                                                   decoder->scratch, decoder->scratch));
    decoder->body.builder.position = global->position;
    if (global->kind == GLOBAL_ALIAS)
        set_aliasee(global, decoder->body.builder.function,
                    constant_value(decoder, field(decoder, ALIAS_TARGET), slot->type),
                    global->position);
    else if (global->defined)
        decode_initialiser(decoder, global, field(decoder, VARIABLE_INITIALISER) - 1);
}

static void for_all_globals(Decoder *decoder, uint32_t code,
                            void visit(Decoder *, const GlobalRecord *)) {
    VEC_FOR_EACH (global, &decoder->bitcode->globals)
        if (global->record.code == code)
            visit(decoder, global);
}

static Decoder top_level_decoder(Bitcode *bitcode) {
    return (Decoder){.bitcode = bitcode,
                     .module = bitcode->module,
                     .stream = bitcode->stream,
                     .scratch = bitcode->module->arena,
                     .allowance =
                         MODULE_STEPS + STEPS_PER_BYTE * (uint64_t)bitcode->input->bytes.length};
}

GlobalId decode_waiting_global(const Decoder *user, uint32_t number) {
    Decoder decoder = top_level_decoder(user->bitcode);
    const GlobalRecord *entry = &decoder.bitcode->globals.items[number];
    const Slot *slot = slot_of(&decoder, entry);
    if (slot->kind == SLOT_GLOBAL)
        return slot->index;
    declare_global(&decoder, entry);
    if (entry->record.code == MODULE_ALIAS) {
        decoder.depth = user->depth;
        descend(&decoder); // Aliases may lead to each other.
        define_global(&decoder, entry);
        const Global *alias = module_global(decoder.module, slot->index);
        if (module_global(decoder.module, alias->aliasee)->kind == GLOBAL_ALIAS)
            DECODER_FAIL(&decoder, "this alias leads to no function or variable");
    }
    return slot->index;
}

GlobalId decode_named_global(Bitcode *bitcode, String name) {
    uint32_t place = string_map_get(&bitcode->input->names, name);
    return place ? decode_waiting_global(&(Decoder){.bitcode = bitcode}, place - 1) : 0;
}

void decode_library_initialiser(Bitcode *bitcode, GlobalId id) {
    Decoder decoder = top_level_decoder(bitcode);
    define_global(&decoder, &bitcode->globals.items[module_global(bitcode->module, id)->number]);
}

static void index_library(Decoder *decoder) {
    Bitcode *bitcode = decoder->bitcode;
    Input *input = bitcode->input;
    input->waiting_globals = bitcode->globals.count;
    for (uint32_t number = 0; number < bitcode->globals.count; number++) {
        const GlobalRecord *global = &bitcode->globals.items[number];
        return_to_record(decoder, &global->record);
        String name = global_name(decoder);
        if (global->record.code == MODULE_FUNCTION && is_intrinsic_name(name))
            declare_global(decoder, global);
        else
            *string_map_slot(decoder->scratch, &input->names, name) = number + 1;
    }
}

static void decode_all_globals(Decoder *decoder) {
    Module *module = decoder->module;
    vec_reserve(module->arena, &module->globals,
                module->globals.count + decoder->bitcode->globals.count);
    for_all_globals(decoder, MODULE_VARIABLE, declare_global);
    for_all_globals(decoder, MODULE_ALIAS, declare_global);
    for_all_globals(decoder, MODULE_FUNCTION, declare_global);
    // Aliases come first, so that initialisers can see through them.
    for_all_globals(decoder, MODULE_ALIAS, define_global);
    resolve_aliases(module);
    for_all_globals(decoder, MODULE_VARIABLE, define_global);
}

void decode_module(Module *module, Input *input) {
    Bitcode *bitcode = input->bitcode = NEW(module->arena, Bitcode);
    bitcode->module = module;
    bitcode->input = input;
    bitcode->stream = stream_open(module->arena, input->bytes, input->start);
    Decoder decoder = top_level_decoder(bitcode);
    StreamBlock block = scan_file(&decoder);
    decoder.stream.bit = block.start;
    StreamBlock inner;
    for (Entry entry; (entry = stream_next(&decoder.stream, &block, &inner)) != ENTRY_END;) {
        if (entry == ENTRY_RECORD)
            decode_module_record(&decoder);
        else
            decode_module_block(&decoder, &inner);
    }
    if (bitcode->definition_count != bitcode->bodies.count)
        DECODER_FAIL(&decoder, "the module has %u bodies for %u definitions", bitcode->bodies.count,
                     bitcode->definition_count);
    if (input->is_library)
        index_library(&decoder);
    else
        decode_all_globals(&decoder);
}
