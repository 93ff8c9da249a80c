#include "ir/debug_info.h"

#include "base/buffer.h"

static String up_to_zero(String text) {
    return text.length ? string_take_item(&text, '\0') : string_from("");
}

uint32_t add_source_file(Module *module, String directory, String name) {
    if (!module->debug_info)
        module->debug_info = NEW(module->arena, DebugInfo);
    DebugInfo *info = module->debug_info;
    name = up_to_zero(name);
    if (!name.length)
        name = string_from("<unknown>");
    directory = name.bytes[0] == '/' ? string_from("") : up_to_zero(directory);

    Buffer joined = {.arena = module->arena};
    buffer_string(&joined, directory);
    if (directory.length && vec_last(&joined) != '/')
        buffer_char(&joined, '/');
    buffer_string(&joined, name);
    String path = {joined.items, joined.count};
    uint32_t *number = string_map_slot(module->arena, &info->file_numbers, path);
    if (!*number) {
        SourceFile *file = NEW(module->arena, SourceFile);
        *file = (SourceFile){{path.bytes, directory.length},
                             {path.bytes + path.length - name.length, name.length},
                             path};
        vec_push(module->arena, &info->files, file);
        *number = info->files.count;
    }
    return *number;
}

uint32_t add_source_location(Module *module, uint32_t file, uint32_t line, uint32_t column) {
    DebugInfo *info = module->debug_info;
    vec_push(module->arena, &info->locations,
             (DebugLocation){info->files.items[file - 1], line, column});
    return info->locations.count;
}

void set_source_location(Module *module, SourcePos position, uint32_t location) {
    *int_map_slot(module->arena, &module->debug_info->location_numbers, position) = location;
}

void expect_source_locations(Module *module, uint32_t count) {
    IntMap *numbers = &module->debug_info->location_numbers;
    int_map_reserve(module->arena, numbers, numbers->count + count);
}

const DebugLocation *source_location(const Module *module, SourcePos position) {
    const DebugInfo *info = module->debug_info;
    uint32_t number = info ? int_map_get(&info->location_numbers, position) : 0;
    return number ? &info->locations.items[number - 1] : NULL;
}
