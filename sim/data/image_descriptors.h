// The descriptors of images and samplers: what their fields mean, and where each chip has them.
#ifndef WAVELC_SIM_IMAGE_DESCRIPTORS_H
#define WAVELC_SIM_IMAGE_DESCRIPTORS_H

#include "texels.h"

enum {
    AXES = 3, // Of an image, and of a grid.
    IMAGE_WORDS = 8,
    SAMPLER_WORDS = 4,
    MAX_IMAGE_SIDE = 1 << 14,
    MAX_IMAGE_DEPTH = 1 << 13,
};

// From IMAGE_1D on, these are in the order of an instruction's `dim`.
typedef enum {
    IMAGE_IN_BUFFER = 0, // It has a buffer's descriptor.
    IMAGE_1D = 8,
    IMAGE_2D,
    IMAGE_3D,
    IMAGE_CUBE,
    IMAGE_1D_ARRAY,
    IMAGE_2D_ARRAY,
} ImageType;

// Texels lie row after row and layer after layer, without gaps.
typedef struct {
    uint64_t address;
    ImageType type;
    TexelFormat format;
    uint32_t size[AXES]; // The last is the depth, or the number of layers.
    bool is_tiled_or_has_levels;
} Image;

typedef enum {
    WRAP_REPEAT,
    WRAP_MIRROR,
    WRAP_LAST_TEXEL,
    WRAP_MIRROR_ONCE_LAST_TEXEL,
    WRAP_HALF_BORDER,
    WRAP_MIRROR_ONCE_HALF_BORDER,
    WRAP_BORDER,
    WRAP_MIRROR_ONCE_BORDER,
} Wrapping;

typedef enum {
    FILTER_NEAREST,
    FILTER_LINEAR,
} Filter;

typedef enum {
    BORDER_TRANSPARENT_BLACK,
    BORDER_OPAQUE_BLACK,
    BORDER_OPAQUE_WHITE,
} Border;

typedef struct {
    Wrapping wrapping[AXES];
    bool counts_texels; // Otherwise coordinates run from 0 to 1.
    bool truncates;     // The nearest texel is found without rounding the coordinate first.
    Filter magnifying;
    Filter minifying;
    Border border;
    unsigned comparison; // Which of less, equal and greater pass, as bits 0 to 2.
} Sampler;

static inline bool image_is_layered(const Image *image) {
    return image->type >= IMAGE_CUBE;
}

// How many coordinates it has besides a layer.
static inline unsigned image_axes(const Image *image) {
    if (image->type == IMAGE_IN_BUFFER || image->type == IMAGE_1D || image->type == IMAGE_1D_ARRAY)
        return 1;
    return image->type == IMAGE_3D ? 3 : 2;
}

Image decode_image(const Chip *chip, const uint32_t words[IMAGE_WORDS]);
void encode_image(const Chip *chip, const Image *image, uint32_t words[IMAGE_WORDS]);
// From the last word of a buffer's descriptor.
TexelFormat buffer_format(const Chip *chip, uint32_t word);
Sampler decode_sampler(const uint32_t words[SAMPLER_WORDS]);
void encode_sampler(const Sampler *sampler, uint32_t words[SAMPLER_WORDS]);

#endif
