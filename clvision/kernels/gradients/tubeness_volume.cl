// The geometric mean of the two greatest eigenvalues of `sign` times the Hessian, or 0 if either
// is negative. Jacobi's rotations find them with nothing but arithmetic that every device rounds
// alike, and stay accurate where two are equal, as along a tube.

// Zeroes `pq`. The third axis is r.
INLINE void LOCAL(rotate)(VEC(f32) *pp, VEC(f32) *qq, VEC(f32) *pq, VEC(f32) *rp, VEC(f32) *rq)
{
    const VEC(f32) theta = (*qq - *pp) / (*pq + *pq);
    const VEC(f32) size = 1.0f / (EACH_F32(fabs, theta) + EACH_F32(sqrt, theta * theta + 1.0f));
    const VEC(f32) tangent = *pq == 0.0f ? SPLAT(f32, 0) : theta < 0.0f ? -size : size;
    const VEC(f32) cosine = 1.0f / EACH_F32(sqrt, tangent * tangent + 1.0f);
    const VEC(f32) sine = tangent * cosine, was = *rp;
    *pp -= tangent * *pq, *qq += tangent * *pq, *pq = SPLAT(f32, 0);
    *rp = cosine * was - sine * *rq, *rq = sine * was + cosine * *rq;
}

INLINE VEC(f32) STAGE(VEC(f32) xx, VEC(f32) xy, VEC(f32) xz, VEC(f32) yy, VEC(f32) yz, VEC(f32) zz,
                      float sign)
{
    for (int sweep = 0; sweep < 4; sweep++) {
        LOCAL(rotate)(&xx, &yy, &xy, &xz, &yz);
        LOCAL(rotate)(&xx, &zz, &xz, &xy, &yz);
        LOCAL(rotate)(&yy, &zz, &yz, &xy, &xz);
    }
    const VEC(f32) a = xx * sign, b = yy * sign, c = zz * sign;
    const VEC(f32) greatest = MAX(f32, MAX(f32, a, b), c);
    const VEC(f32) middle = MAX(f32, MIN(f32, a, b), MIN(f32, MAX(f32, a, b), c));
    const VEC(f32) mean = EACH_F32(sqrt, greatest) * EACH_F32(sqrt, middle), sum = a + b + c;
    return sum != sum ? sum : middle > 0.0f ? mean : SPLAT(f32, 0);
}
