// Paints the pixels of each label that lie `pen` or less from another value, across or down.

__kernel void outline(VIEW_ARG(canvas), VIEW_ARG(labels), int pen, int colour)
{
    const View canvas = VIEW(canvas), labels = VIEW(labels);
    FOR_EACH_ROW(y, labels.height) {
        FOR_EACH_PIXEL(x, labels.width) {
            __global const T *row = ROW(T, labels, y);
            const T label = row[x];
            if (label <= 0)
                continue;
            bool inner = min(x, y) >= pen && x + pen < labels.width && y + pen < labels.height;
            for (int n = 1; n <= pen && inner; n++)
                inner = row[x - n] == label && row[x + n] == label &&
                        ROW(T, labels, y - n)[x] == label && ROW(T, labels, y + n)[x] == label;
            for (int channel = 0; channel < 3 && !inner; channel++)
                SAMPLE(u8, canvas, x, y, channel) = colour >> (16 - 8 * channel);
        }
    }
}
