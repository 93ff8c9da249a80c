#include "ir/debug_info.h"

#include "base/buffer.h"

enum {
    STRETCH_BYTES = 32, // Few statements of text are shorter.
    FIRST_STRETCHES = 512,
};

static String up_to_zero(String text) {
    return text.length ? string_take_item(&text, '\0') : string_from("");
}

uint32_t add_source_file(Module *module, String directory, String name) {
    if (!module->debug_info) {
        module->debug_info = NEW(module->arena, DebugInfo);
        vec_push(module->arena, &module->debug_info->positions, (LocatedPosition){0});
    }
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

static LocatedPosition *find_position(const DebugInfo *info, SourcePos position) {
    uint32_t stretch = position / STRETCH_BYTES;
    uint32_t at = stretch < info->first_positions.count ? info->first_positions.items[stretch] : 0;
    while (at && info->positions.items[at].position != position)
        at = info->positions.items[at].next;
    return at ? &info->positions.items[at] : NULL;
}

static void add_stretches(Arena *arena, IndexList *firsts, uint32_t wanted) {
    vec_reserve(arena, firsts, wanted);
    memset(firsts->items + firsts->count, 0, (firsts->capacity - firsts->count) * sizeof(uint32_t));
    firsts->count = firsts->capacity;
}

void set_source_location(Module *module, SourcePos position, uint32_t location) {
    DebugInfo *info = module->debug_info;
    LocatedPosition *known = find_position(info, position);
    if (known) {
        known->location = location;
        return;
    }
    uint32_t stretch = position / STRETCH_BYTES;
    if (stretch >= info->first_positions.count)
        add_stretches(module->arena, &info->first_positions, MAX(stretch + 1, FIRST_STRETCHES));
    uint32_t *first = &info->first_positions.items[stretch];
    vec_push(module->arena, &info->positions, (LocatedPosition){position, location, *first});
    *first = info->positions.count - 1;
}

const DebugLocation *source_location(const Module *module, SourcePos position) {
    const DebugInfo *info = module->debug_info;
    const LocatedPosition *found = info ? find_position(info, position) : NULL;
    return found && found->location ? &info->locations.items[found->location - 1] : NULL;
}
