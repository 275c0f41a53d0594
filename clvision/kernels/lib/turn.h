// turn_square: eight vectors of eight floats, with rows and columns exchanged. For a CPU.

INLINE void turn_square(VEC(f32) *to, const VEC(f32) *from)
{
    VEC(f32) pairs[8], fours[8];
    UNROLL for (int n = 0; n < 8; n += 2) {
        pairs[n] = SHUFFLE(from[n], from[n + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[n + 1] = SHUFFLE(from[n], from[n + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    UNROLL for (int n = 0; n < 4; n++) {
        const int pair = n / 2 * 4 + n % 2;
        fours[2 * n] = SHUFFLE(pairs[pair], pairs[pair + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[2 * n + 1] = SHUFFLE(pairs[pair], pairs[pair + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    UNROLL for (int n = 0; n < 4; n++) {
        to[n] = SHUFFLE(fours[n], fours[n + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        to[n + 4] = SHUFFLE(fours[n], fours[n + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}
