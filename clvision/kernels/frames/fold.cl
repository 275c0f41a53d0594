// Folds one more frame into a running `state`, in place. With `first`, the state is not read.
//
// Integers are summed exactly, in s32 or s64. A float sum is two f32 images: the rounded sum,
// and all that rounding has lost. `give` turns either into a result.
//
// Build options: T, OUT, METHOD, STATE.

#define SUM 0
#define SQUARED 1
#define WEIGHTED 2
#define LEAST 3
#define GREATEST 4

#define LOAD_OWN(type, view) LOAD(type, ROW(type, view, y), x, samples)
#define STORE_OWN(type, view, vector) STORE(type, ROW(type, view, y), x, samples, vector)

// More than any result can hold, and far from overflowing s64.
#define TOO_MUCH (1L << 61)

__kernel void fold(VIEW_ARG(running), VIEW_ARG(lost), VIEW_ARG(frame), int first, int shift,
                   float weight, int truncate)
{
    const View state = VIEW(running), errors = VIEW(lost), src = VIEW(frame);
    const int samples = src.width * src.channels;
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, samples) {
        VEC(STATE) value = CONVERT(STATE, LOAD_OWN(T, src));
        const VEC(STATE) old =
            !first ? LOAD_OWN(STATE, state) : METHOD < WEIGHTED ? SPLAT(STATE, 0) : value;
#if METHOD == LEAST
        value = MIN(STATE, old, value);
#elif METHOD == GREATEST
        value = MAX(STATE, old, value);
#elif METHOD == WEIGHTED
        // This form keeps a still picture exactly as it is.
        const VEC(f32) step = value - old;
        const VEC(f32) mixed =
            step - step == 0.0f ? old + weight * step : old * (1.0f - weight) + value * weight;
        if (!first && weight < 1.0f)
            value = weight == 0.0f ? old : truncate ? trunc(mixed) : mixed;
#elif IS_FLOAT(T)
        if (METHOD == SQUARED)
            value = value * value * as_float((127 - shift) << 23);
        const VEC(f32) sum = old + value, added = sum - old;
        const VEC(f32) error = (old - (sum - added)) + (value - added);
        STORE_OWN(f32, errors, first ? error : LOAD_OWN(f32, errors) + error);
        value = sum;
#elif METHOD == SQUARED
        const VEC(u64) square = CONVERT(u64, value) * CONVERT(u64, value) >> shift;
        value = MIN(s64, old + CONVERT(s64, MIN(u64, square, SPLAT(u64, TOO_MUCH))),
                    SPLAT(s64, TOO_MUCH));
#else
        value += old;
#endif
        STORE_OWN(STATE, state, value);
    }
}

// The state divided by `divisor`, as OUT. A sum that OUT cannot hold sets `overflow`.
__kernel void give(VIEW_ARG(result), VIEW_ARG(running), VIEW_ARG(lost), int divisor,
                   __global int *overflow)
{
    const View dst = VIEW(result), state = VIEW(running), errors = VIEW(lost);
    const int samples = dst.width * dst.channels;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, samples) {
        const VEC(STATE) value = LOAD_OWN(STATE, state);
#if METHOD >= LEAST
        STORE_OWN(OUT, dst, value);
#elif METHOD == WEIGHTED
        STORE_OWN(OUT, dst, ROUND_TO(OUT, value, false));
#elif IS_FLOAT(T)
        // After an infinity, the error is NaN.
        const VEC(f32) error = LOAD_OWN(f32, errors);
        STORE_OWN(f32, dst, (error == error ? value + error : value) / (float)divisor);
#else
#if IS_FLOAT(OUT)
        // A sum too long for f32 is divided in two parts, so that equal frames keep their value.
        const VEC(f32) sum = CONVERT(f32, value);
        VEC(f32) out = sum / (float)divisor;
        if (divisor > 1 && (BYTES(T) == 4 || divisor > 256)) {
            const VEC(STATE) integer = CONVERT(STATE, out);
            out = CONVERT(f32, integer) + CONVERT(f32, value - integer * divisor) / (float)divisor;
        }
        const bool fits = METHOD == SUM || !any(CONVERT(s64, value) == TOO_MUCH);
#else
        const VEC(OUT) out = CONVERT(OUT, value);
        const bool negative = !IS_SIGNED(OUT) && any(value < 0);
        const bool fits = !negative && !any(CONVERT(STATE, out) != value);
#endif
        if (!fits)
            atomic_or(overflow, 1);
        STORE_OWN(OUT, dst, out);
#endif
    }
}
