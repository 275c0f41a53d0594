// Vectors of LANES samples of any type: VEC(u8), VEC(T). They take C's operators, comparisons and
// `?:`. On a CPU they may be wider than OpenCL's own, whose built-in functions then do not apply;
// use those below. A scalar beside a vector needs the vector's sample type: `v + (u8)1`.

#if ON_CPU
#define VEC(type) JOIN(type, _vector)
#define CONVERT(type, vector) CONVERT_VECTOR(vector, VEC(type))
#define REINTERPRET(type, vector) AS_TYPE(vector, VEC(type))
#else
#define VEC(type) JOIN(OPENCL_NAME(type), LANES)
#define CONVERT(type, vector) JOIN(convert_, VEC(type))(vector)
#define REINTERPRET(type, vector) JOIN(as_, VEC(type))(vector)
#endif

#if !ON_CPU
// The bits of a VEC(type), as 32-bit words where they fill any.
#define WORDS(type) JOIN(JOIN(WORDS_, BYTES(type)), JOIN(_, LANES))
#define WORDS_1_2 ushort
#define WORDS_1_4 uint
#define WORDS_1_8 uint2
#define WORDS_1_16 uint4
#define WORDS_2_2 uint
#define WORDS_2_4 uint2
#define WORDS_2_8 uint4
#define WORDS_2_16 uint8
#define WORDS_4_2 uint2
#define WORDS_4_4 uint4
#define WORDS_4_8 uint8
#define WORDS_4_16 uint16
#define WORDS_8_2 ulong2
#define WORDS_8_4 ulong4
#define WORDS_8_8 ulong8
#define WORDS_8_16 ulong16
#endif

#define SPLAT(type, value) ((VEC(type))((type)(value)))

// `item(lane, ...)` for each lane, with commas between.
#define LANES_2(item, n, ...) item(n, __VA_ARGS__), item(n + 1, __VA_ARGS__)
#define LANES_4(item, n, ...) LANES_2(item, n, __VA_ARGS__), LANES_2(item, n + 2, __VA_ARGS__)
#define LANES_8(item, n, ...) LANES_4(item, n, __VA_ARGS__), LANES_4(item, n + 4, __VA_ARGS__)
#define LANES_16(item, n, ...) LANES_8(item, n, __VA_ARGS__), LANES_8(item, n + 8, __VA_ARGS__)
#define LANES_32(item, n, ...) LANES_16(item, n, __VA_ARGS__), LANES_16(item, n + 16, __VA_ARGS__)
#define EACH_LANE(item, ...) JOIN(LANES_, LANES)(item, 0, __VA_ARGS__)

#define LANE_NUMBER(lane, unused) (lane)
#define LANE_NUMBERS ((VEC(s32))(EACH_LANE(LANE_NUMBER, 0)))

// Larger and smaller. For f32 they pass over NaN and put -0 below +0, so order never matters.
#define MAX(type, a, b) JOIN(max_, type)(a, b)
#define MIN(type, a, b) JOIN(min_, type)(a, b)
#define CLAMP(type, vector, low, high) MIN(type, MAX(type, vector, low), high)

// The vector at sample x, a multiple of LANES, of a row of `samples`. Lanes past the row's end
// read as 0 and are not written.
#define LOAD(type, row, x, samples) JOIN(load_, type)(row, x, samples)
#define STORE(type, row, x, samples, vector) JOIN(store_, type)(row, x, samples, vector)

// The vector at any address, all of it inside the row.
#define LOAD_AT(type, pointer) JOIN(load_at_, type)(pointer)
#define STORE_AT(type, pointer, vector) JOIN(store_at_, type)(pointer, vector)

// Between a vector and a private array, for work on single lanes.
#define FROM_LANES(type, array) JOIN(from_lanes_, type)(array)
#define TO_LANES(type, array, vector) JOIN(to_lanes_, type)(array, vector)

// The vector at any sample x, and one channel of the pixel at any x, of a BORDERED_ROW.
#define LOAD_BORDERED(type, row, x, width, channels, border)                                      \
    JOIN(load_bordered_, type)(row, x, width, channels, border)
#define BORDERED_SAMPLE(type, row, x, channel, width, channels, border)                           \
    JOIN(bordered_sample_, type)(row, x, channel, width, channels, border)

#define S s8
#include "lib/vector.inc"
#define S u8
#include "lib/vector.inc"
#define S u16
#include "lib/vector.inc"
#define S s16
#include "lib/vector.inc"
#define S u32
#include "lib/vector.inc"
#define S s32
#include "lib/vector.inc"
#define S u64
#include "lib/vector.inc"
#define S s64
#include "lib/vector.inc"
#define S f32
#include "lib/vector.inc"

// One of OpenCL's float functions of one argument, such as floor or sqrt, on a VEC(f32).
#if LANES > 16
#define EACH_F32(function, vector)                                                                \
    ({ const VEC(f32) whole_ = (vector); (VEC(f32))(function(whole_.lo), function(whole_.hi)); })
#else
#define EACH_F32(function, vector) function(vector)
#endif
