// A picture's Huffman tables in local memory. The host has checked that they are sound.

#define LOOKUP_BITS 10
#define NO_CODE 17

typedef struct {
    ushort lookup[1 << LOOKUP_BITS]; // length << 8 | symbol, or 0 for a longer code
    int limits[17];  // by length: the least 16 bits that begin with a longer code
    int offsets[17]; // by length: from a code to the place of its symbol
    uchar symbols[256];
} Decoder;

// For the code that begins these 16 bits and has at least `shortest` of them: length << 8 | symbol.
INLINE int searched(__local const Decoder *decoder, int ahead, int shortest)
{
    int length = shortest;
    for (int shorter = shortest; shorter <= 16; shorter++)
        length += ahead >= decoder->limits[shorter];
    if (length == NO_CODE)
        return NO_CODE << 8;
    return length << 8 | decoder->symbols[((ahead >> (16 - length)) + decoder->offsets[length]) & 255];
}

INLINE int next_code(__local const Decoder *decoder, int ahead)
{
    const int entry = decoder->lookup[ahead >> (16 - LOOKUP_BITS)];
    return LIKELY(entry) ? entry : searched(decoder, ahead, LOOKUP_BITS + 1);
}

// All of a group must call it.
INLINE void prepare_decoders(__local Decoder *decoders, PICTURE picture)
{
    const int item = get_local_id(0), tables = 2 * picture->components;
    if (item < tables)
        for (int length = 1, code = 0, place = 0; length <= 16; length++, code *= 2) {
            decoders[item].offsets[length] = place - code;
            code += picture->tables[item].counts[length - 1];
            place += picture->tables[item].counts[length - 1];
            decoders[item].limits[length] = code << (16 - length);
        }
    for (int n = item; n < tables * 256; n += GROUP)
        decoders[n / 256].symbols[n % 256] = picture->tables[n / 256].symbols[n % 256];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = item; n < tables << LOOKUP_BITS; n += GROUP) {
        __local Decoder *decoder = decoders + (n >> LOOKUP_BITS);
        const int start = n % (1 << LOOKUP_BITS);
        const int entry = searched(decoder, start << (16 - LOOKUP_BITS), 1);
        decoder->lookup[start] = entry >> 8 <= LOOKUP_BITS ? entry : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
