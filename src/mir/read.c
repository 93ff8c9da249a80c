// The documents of a MIR file, and its IR module.
#include "mir/read.h"

#include "mir/print.h"
#include "mir/reader.h"
#include "read/read.h"

#define EXPECTED_MIR "MIR is expected, as UTF-8 text"

static bool is_blank_or_comment(String line) {
    line = without_blanks(line);
    return line.length == 0 || line.bytes[0] == '#';
}

// The lines up to the next "---" or "...". `has_content` is whether any is more than a comment.
static String take_document(Scanner *scanner, bool *has_content) {
    const char *start = scanner->next;
    *has_content = false;
    while (scanner->next < scanner->end) {
        Scanner after = *scanner;
        String line = scan_next_line(&after);
        if (string_starts_with(line, "---") || string_starts_with(line, "..."))
            break;
        *has_content |= !is_blank_or_comment(line);
        *scanner = after;
    }
    return text_between(start, scanner->next);
}

// A block of text ends at a comment that is not indented.
static String indented_part(const Scanner *file, String document) {
    Scanner scanner = scanner_over(file, document);
    while (scanner.next < scanner.end && scan_peek(&scanner) != '#')
        scan_next_line(&scanner);
    return text_between(document.bytes, scanner.next);
}

typedef struct {
    String text;
    String name;
    const char *name_place;
} Document;

typedef VEC(Document) Documents;

static String unquote(Arena *arena, String written) {
    Buffer name = {.arena = arena};
    for (uint32_t i = 0; i < written.length; i++) {
        buffer_char(&name, written.bytes[i]);
        i += written.bytes[i] == '\'' && written.bytes[-1] == '\'';
    }
    return (String){name.items, name.count};
}

static Document name_document(Arena *arena, const Scanner *file, String text) {
    for (Scanner scanner = scanner_over(file, text); scanner.next < scanner.end;) {
        String line = scan_next_line(&scanner);
        String name = find_yaml_value(line, "name");
        if (string_starts_with(without_blanks(line), "name:") && name.length)
            return (Document){text, unquote(arena, name), name.bytes};
    }
    SCAN_FAIL(file, text.bytes, "the function has no 'name'; " EXPECTED_MIR);
}

static Documents find_documents(Arena *arena, Scanner *scanner, String *module_text) {
    Documents documents = {0};
    for (bool is_module = false;;) {
        bool has_content = false;
        String text = take_document(scanner, &has_content);
        if (is_module && (module_text->length || documents.count))
            SCAN_FAIL(scanner, text.bytes, "the IR module must be the first document");
        if (is_module)
            *module_text = indented_part(scanner, text);
        else if (has_content)
            vec_push(arena, &documents, name_document(arena, scanner, text));
        if (scanner->next == scanner->end)
            return documents;
        is_module = scan_take(scanner, "---") && scan_take(scanner, "|");
        scan_next_line(scanner);
    }
}

// Either fault could otherwise make a whole file pass for one comment.
static void check_text(const Scanner *scanner) {
    for (const char *at = scanner->next; at < scanner->end; at++) {
        if (*at == '\0')
            SCAN_FAIL(scanner, at, "unexpected byte 0x00; " EXPECTED_MIR);
        if (*at == '\r' && at + 1 < scanner->end && at[1] != '\n')
            SCAN_FAIL(scanner, at, "a line must end with LF or CRLF");
    }
}

// An error in the invented module would have no place in the file, so these are found first.
static void check_names(Arena *arena, const Scanner *scanner, const Documents *documents) {
    StringMap seen = {0};
    VEC_FOR_EACH (document, documents) {
        if ((*string_map_slot(arena, &seen, document->name))++)
            SCAN_FAIL(scanner, document->name_place, "the function '%.*s' is defined twice",
                      STRING_ARGS(document->name));
        if (string_starts_with(document->name, "llvm.") || document->name.bytes[0] == '\1')
            SCAN_FAIL(scanner, document->name_place, "a function cannot have this name");
    }
}

static Module *invent_module(Arena *arena, const Documents *documents, const Settings *settings) {
    Buffer text = {.arena = arena};
    VEC_FOR_EACH (document, documents) {
        bool is_kernel = string_is(find_yaml_value(document->text, "isEntryFunction"), "true");
        buffer_printf(&text, "define %svoid ", is_kernel ? "amdgpu_kernel " : "");
        print_global_name(document->name, &text);
        buffer_text(&text, "() { unreachable }\n");
    }
    return read_module(arena, (String){buffer_c_string(&text), text.count}, 1, settings);
}

MirFile *read_mir_file(Arena *arena, String input, const Settings *settings) {
    MirFile *file = NEW(arena, MirFile);
    file->input = input = input.length ? input : string_from("");
    Scanner scanner = {input.bytes, input.bytes + input.length, input.bytes, arena->failure};
    scanner.next += byte_order_mark_length(input);
    check_text(&scanner);
    Documents documents = find_documents(arena, &scanner, &file->module_text);
    check_names(arena, &scanner, &documents);
    file->module = file->module_text.length
                       ? read_module(arena, file->module_text,
                                     position_of(&scanner, file->module_text.bytes), settings)
                       : invent_module(arena, &documents, settings);
    for (GlobalId id = 0; id < file->module->globals.count; id++) {
        vec_push(arena, &file->documents, (String){0});
        // A global with only a number is printed under the name that it has been given.
        String name = module_global(file->module, id)->name;
        if (id && !string_map_get(&file->module->global_names, name))
            *string_map_slot(arena, &file->module->global_names, name) = id;
    }
    VEC_FOR_EACH (document, &documents) {
        GlobalId id = string_map_get(&file->module->global_names, document->name);
        if (!id || module_global(file->module, id)->kind != GLOBAL_FUNCTION)
            SCAN_FAIL(&scanner, document->name_place, "the IR module has no function '%.*s'",
                      STRING_ARGS(document->name));
        file->module->globals.items[id].position = position_of(&scanner, document->name_place);
        file->documents.items[id] = document->text;
    }
    return file;
}

MirFunction *read_mir_function(const MirFile *file, GlobalId id, const Chip *chip, Arena *arena,
                               Arena *scratch) {
    const Global *global = module_global(file->module, id);
    if (!mir_file_has_function(file, id))
        fail_at(arena->failure, global->position, "the file has no machine function for '%.*s'",
                STRING_ARGS(global->name));
    Reader reader = {.function = mir_new_function(file->module, global, chip, arena, scratch),
                     .notes = NEW(arena, FunctionNotes),
                     .arena = arena,
                     .scanner = {.file = file->input.bytes, .failure = arena->failure}};
    reader.function->notes = reader.notes;
    vec_push(arena, &reader.notes->temps, (TempNotes){0});
    read_body(&reader, read_function_keys(&reader, file->documents.items[id]));
    return reader.function;
}
