#include "image_descriptors.h"

// A field may run on into the next word. One of width 0 is absent, and reads as 0.
typedef struct {
    uint8_t word;
    uint8_t shift;
    uint8_t width;
} Field;

// Sizes are stored less one.
typedef struct {
    Field layout; // Or the unified format, if there is no `kind`.
    Field kind;
    Field width;
    Field height;
    Field depth;
    Field pitch;
    Field last_layer; // If absent, `depth` serves.
    Field last_level;
    uint8_t linear_tiling;
} ImageFields;

enum {
    ADDRESS_SHIFT = 8,
    CHECKS_INDEX = 1,
};

static const Field address_field = {0, 0, 40}, swizzle_field = {3, 0, 12},
                   tiling_field = {3, 20, 5}, type_field = {3, 28, 4};

static const ImageFields *fields_on(const Chip *chip) {
    // clang-format off
    static const ImageFields
        gfx6  = {{1, 20, 6}, {1, 26, 4}, {2, 0, 14},  {2, 14, 14}, {4, 0, 13}, {4, 13, 14}, {5, 13, 13}, {3, 16, 4}, 8},
        gfx9  = {{1, 20, 6}, {1, 26, 4}, {2, 0, 14},  {2, 14, 14}, {4, 0, 13}, {4, 13, 16}, {0}, {3, 16, 4}, 0},
        gfx10 = {{1, 20, 9}, {0},        {1, 30, 14}, {2, 14, 14}, {4, 0, 13}, {0},         {0}, {3, 16, 4}, 0},
        gfx12 = {{1, 17, 8}, {0},        {1, 30, 16}, {2, 14, 16}, {4, 0, 14}, {0},         {0}, {3, 15, 5}, 0};
    // clang-format on
    if (chip->family < FAMILY_GFX10)
        return chip->family < FAMILY_GFX9 ? &gfx6 : &gfx9;
    return chip->family < FAMILY_GFX12 ? &gfx10 : &gfx12;
}

static uint64_t get_wide(const uint32_t *words, Field field) {
    uint64_t next = field.shift + field.width > 32 ? words[field.word + 1] : 0;
    return (next << 32 | words[field.word]) >> field.shift & low_bits(field.width);
}

static uint32_t get(const uint32_t *words, Field field) {
    return (uint32_t)get_wide(words, field);
}

static void set(uint32_t *words, Field field, uint64_t value) {
    uint64_t bits = (value & low_bits(field.width)) << field.shift;
    words[field.word] |= (uint32_t)bits;
    if (bits >> 32)
        words[field.word + 1] |= (uint32_t)(bits >> 32);
}

static TexelFormat get_format(const Chip *chip, const uint32_t *words, Field layout, Field kind) {
    uint32_t swizzle = get(words, swizzle_field);
    if (kind.width == 0)
        return unified_format(chip, get(words, layout), swizzle);
    return (TexelFormat){(TexelLayout)get(words, layout), (ChannelKind)get(words, kind), swizzle};
}

static void set_format(const Chip *chip, uint32_t *words, Field layout, Field kind,
                       TexelFormat format) {
    set(words, swizzle_field, format.swizzle);
    set(words, layout, kind.width ? format.layout : unified_format_number(chip, format));
    set(words, kind, format.kind);
}

static Field buffer_layout_field(const Chip *chip) {
    if (chip->family < FAMILY_GFX10)
        return (Field){3, 15, 4};
    return (Field){3, 12, chip->family == FAMILY_GFX10 ? 7 : 6};
}

static Field buffer_kind_field(const Chip *chip) {
    return (Field){3, 12, chip->family < FAMILY_GFX10 ? 3 : 0};
}

TexelFormat buffer_format(const Chip *chip, uint32_t word) {
    const uint32_t words[] = {0, 0, 0, word};
    return get_format(chip, words, buffer_layout_field(chip), buffer_kind_field(chip));
}

static void encode_as_buffer(const Chip *chip, const Image *image, uint32_t *words) {
    unsigned stride = texel_bytes(image->format);
    set(words, (Field){0, 0, 48}, image->address);
    set(words, (Field){1, 16, 14}, stride);
    words[2] = image->size[0] * (chip->family == FAMILY_GFX8 ? stride : 1);
    set_format(chip, words, buffer_layout_field(chip), buffer_kind_field(chip), image->format);
    if (chip->family >= FAMILY_GFX10)
        set(words, (Field){3, 28, 2}, CHECKS_INDEX);
}

Image decode_image(const Chip *chip, const uint32_t words[IMAGE_WORDS]) {
    const ImageFields *fields = fields_on(chip);
    Image image = {.address = get_wide(words, address_field) << ADDRESS_SHIFT,
                   .type = (ImageType)get(words, type_field),
                   .format = get_format(chip, words, fields->layout, fields->kind),
                   .size = {get(words, fields->width) + 1, get(words, fields->height) + 1, 1},
                   .is_tiled_or_has_levels = get(words, tiling_field) != fields->linear_tiling ||
                                             get(words, fields->last_level)};
    if (image_is_layered(&image) && fields->last_layer.width)
        image.size[2] += get(words, fields->last_layer);
    else if (image_is_layered(&image) || image.type == IMAGE_3D)
        image.size[2] += get(words, fields->depth);
    return image;
}

void encode_image(const Chip *chip, const Image *image, uint32_t words[IMAGE_WORDS]) {
    memset(words, 0, IMAGE_WORDS * sizeof *words);
    if (image->type == IMAGE_IN_BUFFER) {
        encode_as_buffer(chip, image, words);
        return;
    }
    const ImageFields *fields = fields_on(chip);
    set(words, address_field, image->address >> ADDRESS_SHIFT);
    set(words, type_field, image->type);
    set(words, tiling_field, fields->linear_tiling);
    set_format(chip, words, fields->layout, fields->kind, image->format);
    set(words, fields->width, image->size[0] - 1);
    set(words, fields->pitch, image->size[0] - 1);
    set(words, fields->height, image->size[1] - 1);
    set(words, fields->depth, image->size[2] - 1);
    if (image_is_layered(image))
        set(words, fields->last_layer, image->size[2] - 1);
}

// These are in the same places on every chip.
static const Field wrapping_fields[AXES] = {{0, 0, 3}, {0, 3, 3}, {0, 6, 3}};
static const Field comparison_field = {0, 12, 3}, counts_texels_field = {0, 15, 1},
                   truncates_field = {0, 27, 1}, magnifying_field = {2, 20, 2},
                   minifying_field = {2, 22, 2}, border_field = {3, 30, 2};

Sampler decode_sampler(const uint32_t words[SAMPLER_WORDS]) {
    Sampler sampler = {.counts_texels = get(words, counts_texels_field),
                       .truncates = get(words, truncates_field),
                       .magnifying = (Filter)get(words, magnifying_field),
                       .minifying = (Filter)get(words, minifying_field),
                       .border = (Border)get(words, border_field),
                       .comparison = get(words, comparison_field)};
    for (unsigned axis = 0; axis < AXES; axis++)
        sampler.wrapping[axis] = (Wrapping)get(words, wrapping_fields[axis]);
    return sampler;
}

void encode_sampler(const Sampler *sampler, uint32_t words[SAMPLER_WORDS]) {
    memset(words, 0, SAMPLER_WORDS * sizeof *words);
    for (unsigned axis = 0; axis < AXES; axis++)
        set(words, wrapping_fields[axis], sampler->wrapping[axis]);
    set(words, comparison_field, sampler->comparison);
    set(words, counts_texels_field, sampler->counts_texels);
    set(words, truncates_field, sampler->truncates);
    set(words, magnifying_field, sampler->magnifying);
    set(words, minifying_field, sampler->minifying);
    set(words, border_field, sampler->border);
}
