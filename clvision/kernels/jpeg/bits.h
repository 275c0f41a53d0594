// Reads a piece of a JPEG's scan bit by bit, passing over the zero that is stuffed after each 0xFF.
// It stops at a marker and at the scan's end, and reads no byte past the one that follows the scan.

typedef struct {
    __global const uchar *scan; // aligned to 4 bytes
    int at, end, scan_bytes;    // the next byte to load, and the piece's end
    ulong buffer;               // `count` bits from the top, then zeros
    int count;
    int beyond; // how many of the bits loaded so far are the next piece's
    bool is_stopped;
} Bits;

INLINE void append_bits(Bits *bits, uint value, int count)
{
    bits->buffer |= (ulong)value << (64 - count - bits->count);
    bits->count += count;
    bits->beyond += bits->at >= bits->end ? count : 0;
}

INLINE bool has_0xff(uint word) { return ((~word - 0x01010101u) & word & 0x80808080u) != 0; }

// To at least 32 bits, which hold any code and its value, unless it has stopped.
INLINE void refill(Bits *bits)
{
    while (bits->count < 32 && !bits->is_stopped) {
        if (bits->at % 4 == 0 && bits->at + 4 <= bits->scan_bytes) {
            const uint word = *(__global const uint *)(bits->scan + bits->at);
            if (LIKELY(!has_0xff(word))) {
                append_bits(bits, as_uint(as_uchar4(word).wzyx), 32);
                bits->at += 4;
                continue;
            }
        }
        do {
            const uint byte = bits->at < bits->scan_bytes ? bits->scan[bits->at] : 0;
            bits->is_stopped = bits->at >= bits->scan_bytes ||
                               (byte == 0xFF && bits->scan[bits->at + 1] != 0);
            if (!bits->is_stopped) {
                append_bits(bits, byte, 8);
                bits->at += byte == 0xFF ? 2 : 1;
            }
        } while (!bits->is_stopped && bits->at % 4 != 0 && bits->count <= 56);
    }
}

// False if there were not so many before the stop.
INLINE bool drop_bits(Bits *bits, int count)
{
    const bool had_them = count <= bits->count;
    bits->buffer <<= count;
    bits->count = max(bits->count - count, 0);
    return had_them;
}

// `begin` is a multiple of 4. The piece before it has already used its first `used` bits.
INLINE Bits open_bits(__global const uchar *scan, int scan_bytes, int begin, int end, int used)
{
    const int first = begin + (begin > 0 && scan[begin - 1] == 0xFF);
    Bits bits = {scan, first, min(end, scan_bytes), scan_bytes, 0, 0, 0, false};
    refill(&bits);
    drop_bits(&bits, used);
    return bits;
}

INLINE bool has_own_bits(const Bits *bits)
{
    return bits->at < bits->end || bits->count > bits->beyond;
}

// Whether all that is left before the stop is the ones that fill up a byte. No code is all ones.
INLINE bool is_padding(const Bits *bits)
{
    return bits->is_stopped && bits->count < 8 && bits->buffer == ~(~0ul >> bits->count);
}

// Once all before it has been dropped. Gives the marker's second byte.
INLINE int take_marker(Bits *bits)
{
    bits->at += 2;
    bits->is_stopped = false;
    return bits->scan[bits->at - 1];
}
