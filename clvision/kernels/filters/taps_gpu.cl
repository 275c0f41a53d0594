// Correlation with a matrix of any size on a GPU, as a list of its weights that are not 0. `places`
// has each one's (samples across, rows down). The result may be taller than the image.
//
// Build options: T, OUT, DIVISION, FITS, SUM.

#include "filters/scale.h"
#include "lib/shifted.h"

__kernel void weigh_taps(VIEW_ARG(result), VIEW_ARG(image), Border border, __global const int *places,
                         __global const SUM *weights, int count, Scale scale)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * dst.channels;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, samples) {
        VEC(SUM) sum = SPLAT(SUM, 0);
        for (int tap = 0; tap < count; tap++) {
            __global const T *row = BORDERED_ROW(T, src, y + places[2 * tap + 1], border);
            const VEC(T) values =
                load_shifted(row, x + places[2 * tap], src.width, src.channels, border);
            sum += CONVERT(SUM, values) * weights[tap];
        }
        STORE(OUT, ROW(OUT, dst, y), x, samples, scaled(sum, scale));
    }
}
