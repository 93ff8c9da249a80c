// MessagePack, the format of a code object's metadata, read into Jansson's values.
#ifndef WAVELC_SIM_MESSAGE_PACK_H
#define WAVELC_SIM_MESSAGE_PACK_H

#include "data/bytes.h"

#include <jansson.h>

// NULL if the bytes are malformed. Floats and binary data, which metadata lacks, count as that.
json_t *parse_message_pack(Bytes input);

#endif
