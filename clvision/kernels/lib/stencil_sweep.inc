// The CPU's loop along ROWS rows, which knows of no edges. It is called SWEEP, and works on memory
// in the address space SPACE.
//
// It makes the vectors at `first` and then every LANES samples, of which the last is moved back to
// `last`. `from` and `to` are where x is 0, in the first row that is read and the first that is made.
RARELY_CALLED void SWEEP(SPACE uchar *to, long to_stride, SPACE const uchar *from, long from_stride,
                         long first, long last, Parameters parameters)
{
    for (long next = first; next < last + LANES; next += LANES) {
        const long x = next < last ? next : last;
        SPACE const uchar *in = from + (x - REACH) * BYTES(T);
        SPACE uchar *out = to + x * BYTES(OUT);
        RowResult rows[SOURCE_ROWS];
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++, in += from_stride) {
            VEC(T) taps[TAPS];
            UNROLL for (int tap = 0; tap < TAPS; tap++)
                taps[tap] = *(SPACE const UnalignedTaps *)(in + tap * CHANNELS * BYTES(T));
            rows[r] = across(taps);
            if (r < 2 * RADIUS_Y)
                continue;
            PREFETCH(in + ROWS * from_stride);
#ifndef STENCIL_TOGETHER
            // A result that is stored as soon as it is known leaves the registers to the rest.
            *(SPACE UnalignedResult *)out = result_of(rows + r - 2 * RADIUS_Y, parameters);
            PREFETCH(out + ROWS * to_stride);
            out += to_stride;
#endif
        }
#ifdef STENCIL_TOGETHER
        VEC(OUT) results[ROWS];
        down_together(results, rows);
        UNROLL for (int r = 0; r < ROWS; r++, out += to_stride) {
            *(SPACE UnalignedResult *)out = results[r];
            PREFETCH(out + ROWS * to_stride);
        }
#endif
    }
}

#undef SWEEP
#undef SPACE
