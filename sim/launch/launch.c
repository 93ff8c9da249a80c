#include "launch.h"

#include "base/buffer.h"
#include "reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    NumberType type;
} type_names[] = {{"i8", I8},   {"u8", U8},     {"i16", I16}, {"u16", U16},
                  {"i32", I32}, {"u32", U32},   {"i64", I64}, {"u64", U64},
                  {"f16", F16}, {"bf16", BF16}, {"f32", F32}, {"f64", F64}};

static void read_extents(const LaunchReader *reader, const json_t *list, const char *name,
                         uint32_t least, uint32_t greatest, uint32_t extents[AXES]) {
    if (json_array_size(list) != AXES)
        refuse_launch(reader, "\"%s\" needs a list of three numbers", name);
    for (unsigned axis = 0; axis < AXES; axis++)
        extents[axis] = read_count(reader, json_array_get(list, axis), name, least, greatest);
}

static NumberType read_type(const LaunchReader *reader, const char *name) {
    for (size_t i = 0; i < COUNT_OF(type_names); i++)
        if (strcmp(name, type_names[i].name) == 0)
            return type_names[i].type;
    refuse_launch(reader, "\"%s\" is not one of i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64",
                  name);
}

static Bytes zeroed_bytes(const LaunchReader *reader, size_t size) {
    return (Bytes){NEW_ARRAY(reader->arena, uint8_t, size + 1), size};
}

static Bytes read_elements(const LaunchReader *reader, const char *name, size_t size) {
    const char *last_slash = strrchr(reader->path, '/');
    Buffer path = {.arena = reader->arena};
    if (last_slash && name[0] != '/')
        buffer_append(&path, reader->path, (size_t)(last_slash + 1 - reader->path));
    buffer_text(&path, name);
    Bytes contents = read_whole_file(reader->arena, buffer_c_string(&path));
    if (contents.size != size)
        refuse_launch(reader, "%s has %zu bytes, but the buffer has %zu", name, contents.size,
                      size);
    return contents;
}

static uint64_t number_bits(NumberType type, uint64_t number) {
    return type_is_float(type) ? narrow_float(type, (double)number, ROUND_NEAREST_EVEN) : number;
}

static uint64_t random_element(NumberType type, uint64_t random) {
    if (type_is_float(type))
        return narrow_float(type, ldexp((double)(random >> 11), -53), ROUND_TO_ZERO);
    return 1 + random % 99;
}

// The N of "index:N".
static uint64_t read_index_bound(const LaunchReader *reader, const char *fill) {
    const char *prefix = "index:";
    char *end = NULL;
    long long bound = 0;
    if (string_starts_with(string_from(fill), prefix))
        bound = strtoll(fill + strlen(prefix), &end, 10);
    if (bound <= 0 || *end != '\0')
        refuse_launch(reader, "the fill \"%s\" is not \"zero\", \"random\" or \"index:N\"", fill);
    return (uint64_t)bound;
}

static void fill_buffer(const LaunchReader *reader, const Argument *buffer, const char *fill,
                        uint64_t seed) {
    if (strcmp(fill, "zero") == 0)
        return;
    uint64_t bound = strcmp(fill, "random") == 0 ? 0 : read_index_bound(reader, fill);
    unsigned size = type_bits(buffer->type) / 8;
    for (size_t offset = 0; offset < buffer->contents.size; offset += size) {
        uint64_t random = next_random(&seed);
        uint64_t bits = bound ? number_bits(buffer->type, random % bound)
                              : random_element(buffer->type, random);
        store_bytes(buffer->contents.bytes + offset, bits, size);
    }
}

static Tolerance read_tolerance(const LaunchReader *reader, json_t *given, NumberType type) {
    Tolerance tolerance = {.is_given = true};
    if (json_is_number(given)) {
        tolerance.relative = tolerance.absolute = json_number_value(given);
        tolerance.is_given = tolerance.absolute != 0;
    } else {
        unpack(reader, given, "{s?F, s?F, s?F}", "ulp", &tolerance.ulp, "relative",
               &tolerance.relative, "absolute", &tolerance.absolute);
    }
    if (tolerance.ulp < 0 || tolerance.relative < 0 || tolerance.absolute < 0 ||
        (tolerance.is_given && !type_is_float(type)))
        refuse_launch(reader, "\"tolerance\" is for buffers of floats, and cannot be negative");
    return tolerance;
}

static Argument read_buffer(const LaunchReader *reader, json_t *object, size_t index) {
    const char *type = NULL, *file = NULL, *fill = NULL, *expect = NULL, *mask = NULL;
    json_t *count = NULL, *tolerance = NULL, *image = NULL;
    Argument buffer = {.is_buffer = true};
    unpack(reader, object, "{s:s, s:o, s?s, s?s, s?s, s?s, s?o, s?o}", "buffer", &type, "count",
           &count, "file", &file, "fill", &fill, "expect", &expect, "mask", &mask, "tolerance",
           &tolerance, "image", &image);
    buffer.type = read_type(reader, type);
    unsigned element_size = type_bits(buffer.type) / 8;
    size_t size =
        (size_t)read_count(reader, count, "count", 0, MAX_FILE_BYTES / element_size) * element_size;
    if (!file == !fill)
        refuse_launch(reader, "a buffer needs either \"file\" or \"fill\"");
    if (tolerance)
        buffer.tolerance = read_tolerance(reader, tolerance, buffer.type);

    buffer.contents = file ? read_elements(reader, file, size) : zeroed_bytes(reader, size);
    if (fill)
        fill_buffer(reader, &buffer, fill, index);
    if (expect)
        buffer.expected = read_elements(reader, expect, size);
    if (mask)
        buffer.mask = read_elements(reader, mask, size);
    if (image)
        read_image(reader, image, &buffer);
    return buffer;
}

// An integer may be written signed or unsigned, whichever its type is.
static uint64_t value_bits(const LaunchReader *reader, NumberType type, const json_t *number) {
    if (type_is_float(type) && json_is_number(number))
        return narrow_float(type, json_number_value(number), ROUND_NEAREST_EVEN);
    uint64_t bits = (uint64_t)json_integer_value(number);
    unsigned width = type_bits(type);
    if (!json_is_integer(number) ||
        (bits > low_bits(width) && (uint64_t)sign_extend(bits, width) != bits))
        refuse_launch(reader, "\"value\" is not a number of its type");
    return bits;
}

static void append_number(const LaunchReader *reader, Buffer *bytes, NumberType type,
                          const json_t *number) {
    buffer_little_endian(bytes, value_bits(reader, type, number), type_bits(type) / 8);
}

// Appends a number, or a list of them as a vector, and returns its alignment.
static uint32_t append_value(const LaunchReader *reader, Buffer *bytes, json_t *object) {
    const char *type_name = NULL;
    json_t *value = NULL;
    unpack(reader, object, "{s:o, s:s}", "value", &value, "type", &type_name);
    NumberType type = read_type(reader, type_name);
    size_t length = json_array_size(value);
    uint32_t alignment = type_bits(type) / 8;
    for (size_t room = 1; room < length; room *= 2)
        alignment *= 2;
    buffer_align(bytes, alignment);
    if (length == 0)
        append_number(reader, bytes, type, value);
    for (size_t i = 0; i < length; i++)
        append_number(reader, bytes, type, json_array_get(value, i));
    buffer_align(bytes, alignment);
    return alignment;
}

// The same for a value or a structure, which is laid out as in C. Jansson bounds the depth.
static uint32_t append_field(const LaunchReader *reader, Buffer *bytes, json_t *object) {
    if (!json_object_get(object, "struct"))
        return append_value(reader, bytes, object);
    json_t *fields = NULL;
    unpack(reader, object, "{s:o}", "struct", &fields);
    if (json_array_size(fields) == 0)
        refuse_launch(reader, "\"struct\" needs a list of fields");
    Buffer structure = {.arena = reader->arena};
    uint32_t alignment = 1;
    for (size_t i = 0; i < json_array_size(fields); i++) {
        uint32_t field_alignment = append_field(reader, &structure, json_array_get(fields, i));
        alignment = MAX(alignment, field_alignment);
    }
    buffer_align(&structure, alignment);
    buffer_align(bytes, alignment);
    buffer_append(bytes, structure.items, structure.count);
    return alignment;
}

static Argument read_by_value(const LaunchReader *reader, json_t *object) {
    Buffer bytes = {.arena = reader->arena};
    append_field(reader, &bytes, object);
    return (Argument){.contents = {(uint8_t *)bytes.items, bytes.count}};
}

static Argument read_argument(LaunchReader *reader, json_t *object, size_t index) {
    (void)snprintf(reader->place, sizeof reader->place, "args[%zu]: ", index);
    if (json_object_get(object, "buffer"))
        return read_buffer(reader, object, index);
    if (json_object_get(object, "sampler"))
        return read_sampler(reader, object);
    if (json_object_get(object, "value") || json_object_get(object, "struct"))
        return read_by_value(reader, object);
    if (!json_is_true(json_object_get(object, "null")) || json_object_size(object) != 1)
        refuse_launch(reader, "an argument is a \"buffer\", a \"value\", a \"struct\", a "
                              "\"sampler\" or {\"null\": true}");
    return (Argument){.type = U64, .contents = zeroed_bytes(reader, sizeof(uint64_t))};
}

static json_t *parse_json(Arena *arena, const char *path) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Bytes file = read_whole_file(arena, path);
    String text = {(const char *)file.bytes, (uint32_t)file.size};
    size_t start = string_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    json_error_t error;
    json_t *root =
        json_loadb(text.bytes + start, text.length - start, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        fail_at(arena->failure, NO_POSITION, "%s:%d:%d: %s (a launch file is JSON in UTF-8)", path,
                error.line, error.column, error.text);
    return root;
}

static void check_grid(const LaunchReader *reader, const Launch *launch) {
    if (launch_items_per_group(launch) > MAX_GROUP_SIZE)
        refuse_launch(reader, "a group of %u work-items is more than %d",
                      launch_items_per_group(launch), MAX_GROUP_SIZE);
    for (unsigned axis = 0; axis < AXES; axis++)
        if ((uint64_t)launch->groups[axis] * launch->group_size[axis] > UINT32_MAX)
            refuse_launch(reader, "the grid has more than 2^32 - 1 work-items along one axis");
}

static uint32_t used_dimensions(const Launch *launch) {
    uint32_t dimensions = AXES;
    while (dimensions > 1 && launch->groups[dimensions - 1] == 1 &&
           launch->group_size[dimensions - 1] == 1)
        dimensions--;
    return dimensions;
}

Launch read_launch(Arena *arena, const char *path) {
    LaunchReader reader = {.arena = arena, .path = path};
    Launch launch = {0};
    json_t *groups = NULL, *group_size = NULL, *dynamic_lds = NULL, *arguments = NULL;
    json_t *global_offset = NULL, *dimensions = NULL;
    unpack(&reader, parse_json(arena, path), "{s:s, s:o, s:o, s?o, s?o, s?o, s:o}", "kernel",
           &launch.kernel, "groups", &groups, "group_size", &group_size, "global_offset",
           &global_offset, "dimensions", &dimensions, "dynamic_lds", &dynamic_lds, "args",
           &arguments);
    read_extents(&reader, groups, "groups", 1, UINT32_MAX, launch.groups);
    read_extents(&reader, group_size, "group_size", 1, MAX_GROUP_SIZE, launch.group_size);
    check_grid(&reader, &launch);
    if (global_offset)
        read_extents(&reader, global_offset, "global_offset", 0, UINT32_MAX, launch.global_offset);
    launch.dimensions = used_dimensions(&launch);
    if (dimensions)
        launch.dimensions = read_count(&reader, dimensions, "dimensions", launch.dimensions, AXES);
    if (dynamic_lds)
        launch.dynamic_lds = read_count(&reader, dynamic_lds, "dynamic_lds", 0, INT32_MAX);
    if (!json_is_array(arguments))
        refuse_launch(&reader, "\"args\" needs a list");

    launch.argument_count = json_array_size(arguments);
    launch.arguments = NEW_ARRAY(arena, Argument, launch.argument_count + 1);
    for (size_t i = 0; i < launch.argument_count; i++)
        launch.arguments[i] = read_argument(&reader, json_array_get(arguments, i), i);
    return launch;
}
