// The objects that ROCm's runtime passes a pointer to for an image or a sampler.
#include "host.h"
#include "machine/spaces.h"

// After the descriptor comes what the device library reads to answer queries.
typedef struct {
    uint32_t descriptor[IMAGE_WORDS];
    uint32_t channel_type;
    uint32_t channel_order;
    uint32_t width;
    uint32_t unused;
} ImageObject;

uint64_t map_image(Machine *machine, const ImageArgument *argument, uint64_t texels) {
    Image image = argument->layout;
    image.address = texels;
    ImageObject *object = NEW(machine->arena, ImageObject);
    *object = (ImageObject){.channel_type = argument->channel_type,
                            .channel_order = argument->channel_order,
                            .width = image.size[0]};
    encode_image(&machine->kernel->chip, &image, object->descriptor);
    return map_allocation(machine, "an image's descriptor",
                          (Bytes){(uint8_t *)object, sizeof *object}, false);
}

uint64_t map_sampler(Machine *machine, const Sampler *sampler) {
    uint32_t *words = NEW_ARRAY(machine->arena, uint32_t, SAMPLER_WORDS);
    encode_sampler(sampler, words);
    return map_allocation(machine, "a sampler",
                          (Bytes){(uint8_t *)words, SAMPLER_WORDS * sizeof *words}, false);
}
