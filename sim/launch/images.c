// Images and samplers in a launch file.
#include "reader.h"

#include "base/buffer.h"

static const struct {
    const char *name;
    ImageType type;
    unsigned sizes;
} image_types[] = {{"1d", IMAGE_1D, 1},
                   {"2d", IMAGE_2D, 2},
                   {"3d", IMAGE_3D, 3},
                   {"1d_array", IMAGE_1D_ARRAY, 2},
                   {"2d_array", IMAGE_2D_ARRAY, 3},
                   {"1d_buffer", IMAGE_IN_BUFFER, 1}};

static const struct {
    const char *name;
    unsigned channels;
    uint32_t swizzle;
    uint32_t hsa_number;
} channel_orders[] = {
    {"a", 1, SWIZZLE(0, 0, 0, X), 0},          {"r", 1, SWIZZLE(X, 0, 0, 1), 1},
    {"rg", 2, SWIZZLE(X, Y, 0, 1), 3},         {"ra", 2, SWIZZLE(X, 0, 0, Y), 5},
    {"rgba", 4, SWIZZLE(X, Y, Z, W), 8},       {"bgra", 4, SWIZZLE(Z, Y, X, W), 9},
    {"argb", 4, SWIZZLE(Y, Z, W, X), 10},      {"abgr", 4, SWIZZLE(W, Z, Y, X), 11},
    {"intensity", 1, SWIZZLE(X, X, X, X), 16}, {"luminance", 1, SWIZZLE(X, X, X, 1), 17}};

static const struct {
    NumberType element;
    ChannelKind kind;
    uint32_t hsa_number;
} channel_types[] = {{I8, CHANNEL_SNORM, 0},  {I16, CHANNEL_SNORM, 1},  {U8, CHANNEL_UNORM, 2},
                     {U16, CHANNEL_UNORM, 3}, {I8, CHANNEL_SINT, 8},    {I16, CHANNEL_SINT, 9},
                     {I32, CHANNEL_SINT, 10}, {U8, CHANNEL_UINT, 11},   {U16, CHANNEL_UINT, 12},
                     {U32, CHANNEL_UINT, 13}, {F16, CHANNEL_FLOAT, 14}, {F32, CHANNEL_FLOAT, 15}};

static const struct {
    const char *name;
    Wrapping wrapping;
} addressing_modes[] = {{"none", WRAP_BORDER},
                        {"clamp", WRAP_BORDER},
                        {"clamp_to_edge", WRAP_LAST_TEXEL},
                        {"repeat", WRAP_REPEAT},
                        {"mirrored_repeat", WRAP_MIRROR}};

static const char *const filters[] = {[FILTER_NEAREST] = "nearest", [FILTER_LINEAR] = "linear"};

// The rows of such a table start with their name.
#define FIND_ROW(reader, table, key, name)                                                         \
    find_row(reader, table, COUNT_OF(table), sizeof(table)[0], key, name)

static size_t find_row(const LaunchReader *reader, const void *table, size_t count, size_t row_size,
                       const char *key, const char *name) {
    Buffer names = {.arena = reader->arena};
    for (size_t i = 0; i < count; i++) {
        const char *own = *(const char *const *)((const char *)table + i * row_size);
        if (strcmp(own, name) == 0)
            return i;
        buffer_printf(&names, " %s", own);
    }
    refuse_launch(reader, "\"%s\" is \"%s\", which is not one of%s", key, name,
                  buffer_c_string(&names));
}

static size_t find_channel_type(const LaunchReader *reader, NumberType element, bool normalized) {
    for (size_t i = 0; i < COUNT_OF(channel_types); i++)
        if (channel_types[i].element == element &&
            (channel_types[i].kind <= CHANNEL_SNORM) == normalized)
            return i;
    refuse_launch(reader, normalized
                              ? "only integers of 8 or 16 bits can be \"normalized\""
                              : "an image's elements are f16, f32, or integers up to 32 bits");
}

static void read_size(const LaunchReader *reader, const json_t *list, unsigned count,
                      Image *image) {
    if (json_array_size(list) != count)
        refuse_launch(reader, "\"size\" needs a list of length %u for this type of image", count);
    for (unsigned i = 0; i < count; i++) {
        unsigned axis = i < image_axes(image) ? i : AXES - 1;
        uint32_t most = axis == AXES - 1 ? MAX_IMAGE_DEPTH : MAX_IMAGE_SIDE;
        image->size[axis] = read_count(reader, json_array_get(list, i), "size", 1,
                                       image->type == IMAGE_IN_BUFFER ? MAX_FILE_BYTES : most);
    }
}

void read_image(const LaunchReader *reader, json_t *object, Argument *buffer) {
    const char *type_name = NULL, *order_name = "rgba";
    json_t *size = NULL;
    int normalized = false;
    unpack(reader, object, "{s:s, s:o, s?s, s?b}", "type", &type_name, "size", &size, "channels",
           &order_name, "normalized", &normalized);
    size_t type = FIND_ROW(reader, image_types, "type", type_name);
    size_t order = FIND_ROW(reader, channel_orders, "channels", order_name);
    size_t channel = find_channel_type(reader, buffer->type, normalized);
    unsigned channels = channel_orders[order].channels;
    Image image = {.type = image_types[type].type,
                   .format = {layout_of_channels(channels, type_bits(buffer->type)),
                              channel_types[channel].kind, channel_orders[order].swizzle},
                   .size = {1, 1, 1}};
    read_size(reader, size, image_types[type].sizes, &image);
    size_t texels = (size_t)image.size[0] * image.size[1] * image.size[2];
    if (texels * texel_bytes(image.format) != buffer->contents.size)
        refuse_launch(reader, "this image needs a \"count\" of %zu", texels * channels);

    ImageArgument argument = {image, channel_types[channel].hsa_number,
                              channel_orders[order].hsa_number};
    buffer->image = arena_copy(reader->arena, &argument, sizeof argument);
}

Argument read_sampler(const LaunchReader *reader, json_t *object) {
    const char *addressing = "none", *filter = "nearest";
    int normalized = false;
    unpack(reader, object, "{s:{s?b, s?s, s?s}}", "sampler", "normalized", &normalized,
           "addressing", &addressing, "filter", &filter);
    Sampler *sampler = NEW(reader->arena, Sampler);
    sampler->counts_texels = !normalized;
    sampler->magnifying = sampler->minifying = (Filter)FIND_ROW(reader, filters, "filter", filter);
    size_t mode = FIND_ROW(reader, addressing_modes, "addressing", addressing);
    for (unsigned axis = 0; axis < AXES; axis++)
        sampler->wrapping[axis] = addressing_modes[mode].wrapping;
    return (Argument){.sampler = sampler};
}
