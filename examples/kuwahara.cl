// The Kuwahara filter, which smooths like a painting: each sample becomes the mean of whichever
// of the four squares that meet at it varies least.
//
//     clvision kernel examples/kuwahara.cl sample_images/scene.png out.png
//     clvision kernel examples/kuwahara.cl --reach 6 sample_images/scene.png out.png

#define BORDER_SIZE 3

float sample(Here here)
{
    const int side = BORDER_LEFT + 1;
    float least_spread = INFINITY, result = 0;
    UNROLL for (int square = 0; square < 4; square++) {
        const int across = square % 2 ? 1 : -1, down = square / 2 ? 1 : -1;
        float sum = 0, squares = 0;
        UNROLL for (int y = 0; y < side; y++) {
            UNROLL for (int x = 0; x < side; x++) {
                const float value = at(here, x * across, y * down);
                sum += value;
                squares += value * value;
            }
        }
        const float spread = squares * (side * side) - sum * sum;
        if (spread < least_spread) {
            least_spread = spread;
            result = sum / (side * side);
        }
    }
    return result;
}
