// Circles in a smooth u8 image. Edge pixels vote for centres along their gradients. From each peak of
// the votes, rays look for a radius at which most of them cross an edge squarely.
//
// Build options: RAYS.

INLINE float2 gradient_at(View src, int x, int y)
{
    __global const uchar *at = ROW(uchar, src, y) + x;
    return (float2)(at[1] - at[-1], at[src.stride_y] - at[-src.stride_y]);
}

INLINE bool is_inside(View src, float2 at)
{
    return at.x >= 1 && at.y >= 1 && at.x < src.width - 2 && at.y < src.height - 2;
}

INLINE float along(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }

// `votes` has a counter for each square of `cell` pixels, and a margin of one all round.
__kernel void vote(__global uint *votes, int columns, __global const int *edges, int count,
                   VIEW_ARG(image), int cell, float least, float most)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    const View src = VIEW(image);
    const int x = edges[number], y = edges[count + number];
    if (!is_inside(src, (float2)(x, y)))
        return;
    const float2 gradient = gradient_at(src, x, y);
    const float size = sqrt(along(gradient, gradient));
    if (size == 0)
        return;
    const float2 start = (float2)(x + 0.5f, y + 0.5f) / (float)cell, step = gradient / size;
    const float right = (float)src.width / cell, bottom = (float)src.height / cell;
    for (float reach = least / cell; reach < most / cell + 1; reach++)
        UNROLL for (int side = -1; side <= 1; side += 2) {
            const float2 at = start + step * (side * reach);
            if (at.x >= 0 && at.y >= 0 && at.x < right && at.y < bottom)
                atomic_inc(votes + (long)((int)at.y + 1) * columns + (int)at.x + 1);
        }
}

// A cell's score is its 3×3 sum, if that reaches `enough`.
__kernel void sum_votes(VIEW_ARG(result), __global const uint *votes, int columns, int enough)
{
    const View dst = VIEW(result);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, dst.width) {
        __global const uint *at = votes + (long)y * columns + x;
        uint sum = 0;
        UNROLL for (int row = 0; row < 3; row++, at += columns)
            sum += at[0] + at[1] + at[2];
        ROW(float, dst, y)[x] = sum >= enough ? sum : 0;
    }
}

// Between pixels.
INLINE float2 gradient_near(View src, float2 at)
{
    const int x = (int)at.x, y = (int)at.y;
    const float across = at.x - x, down = at.y - y;
    return (gradient_at(src, x, y) * (1 - across) + gradient_at(src, x + 1, y) * across) * (1 - down)
         + (gradient_at(src, x, y + 1) * (1 - across) + gradient_at(src, x + 1, y + 1) * across) * down;
}

// Whether a gradient is steep enough, and within about 25 degrees of the ray.
INLINE bool crosses(float2 gradient, float2 ray, float steep)
{
    const float outward = along(gradient, ray);
    return outward * outward >= steep * steep && outward * outward >= 0.82f * along(gradient, gradient);
}

// How far beyond `radius` the ray crosses its steepest edge within `reach`, or NAN.
INLINE float edge_on_ray(View src, float2 centre, float2 ray, float radius, int reach, float steep)
{
    float found = NAN, best = 0, before = INFINITY, middle = INFINITY;
    bool is_square = false;
    for (int n = -reach - 1; n <= reach + 1; n++) {
        const float2 at = centre + ray * (radius + n);
        const bool is_seen = is_inside(src, at);
        const float2 gradient = is_seen ? gradient_near(src, at) : 0;
        const float after = is_seen ? fabs(along(gradient, ray)) : INFINITY;
        if (is_square && middle > best && middle > before && middle >= after)
            best = middle, found = n - 1 + (after - before) / (2 * (2 * middle - before - after));
        before = middle, middle = after, is_square = crosses(gradient, ray, steep);
    }
    return found;
}

// Each candidate, a cell, becomes (x, y, radius, the share of rays that meet an edge on that circle).
__kernel void fit_circles(__global float4 *circles, __global const int *cells, int count,
                          VIEW_ARG(image), __global const float2 *rays, int cell, float least,
                          float most, float steep, float enough)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    const View src = VIEW(image);
    float2 centre = ((float2)(cells[number], cells[count + number]) + 0.5f) * (float)cell - 0.5f;
    circles[number] = 0;

    // A bit for each of half the rays, set if it crossed an edge at one of the latest radii.
    uint latest[3] = {0};
    float radius = 0, best = 0;
    const float step = max(cell / 2, 1);
    for (float r = least - step; r <= most + step; r += step) {
        latest[0] = latest[1], latest[1] = latest[2], latest[2] = 0;
        for (int n = 0; n < RAYS / 2; n++) {
            const float2 at = centre + rays[2 * n] * r + 0.5f;
            if (is_inside(src, at))
                latest[2] |= (uint)crosses(gradient_at(src, at.x, at.y), rays[2 * n], steep) << n;
        }
        const float score = popcount(latest[0] | latest[1] | latest[2]) + popcount(latest[1]) / 4.0f;
        if (score > best)
            best = score, radius = r - step;
    }
    if (best < 0.9f * enough * (RAYS / 2))
        return;

    // Least squares: a ray's edge lies further out by (shift · ray) + growth.
    float share = 0;
    for (int round = 0; round < 4; round++) {
        const float tolerance = round ? max(0.05f * radius, 0.8f) * (round < 2 ? 2 : 1) : cell + 2;
        float4 across = 0, down = 0, all = 0;
        // In a texture each ray meets some edge, but not the one that its neighbour met.
        float previous = NAN;
        int strays = 0;
        for (int n = 0; n < RAYS; n++) {
            const float miss = edge_on_ray(src, centre, rays[n], radius, tolerance + 1, steep);
            if (fabs(miss) <= tolerance) {
                const float4 terms = (float4)(rays[n], 1, miss);
                across += terms * terms.x, down += terms * terms.y, all += terms;
                strays += round && fabs(miss - previous) > 0.7f + 0.015f * radius;
            }
            previous = miss;
        }
        share = (all.z - strays) / RAYS;
        if (share < max(0.8f * enough, 0.15f))
            return;
        across -= all * (across.z / all.z), down -= all * (down.z / all.z);
        const float2 shift = (float2)(across.w * down.y - down.w * across.y,
                                      down.w * across.x - across.w * down.x)
                           / (across.x * down.y - across.y * down.x);
        centre += shift, radius += (all.w - along(all.xy, shift)) / all.z;
        if (!(radius > 1 && radius < 2 * most))
            return;
    }
    circles[number] = (float4)(centre, radius, share);
}
