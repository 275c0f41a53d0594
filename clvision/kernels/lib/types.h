// Sample types, by the names that the host uses. A type is a build option, such as T=u8, and the
// macros here answer questions about it; BYTES, IS_FLOAT and IS_SIGNED also work in #if.

typedef uchar u8;
typedef char s8;
typedef ushort u16;
typedef short s16;
typedef uint u32;
typedef int s32;
typedef ulong u64;
typedef long s64;
typedef float f32;

//                      OpenCL  bytes float signed mask lowest     highest
#define TRAITS_u8(pick)  pick(uchar,  1, 0, 0, s8,  0,         UCHAR_MAX)
#define TRAITS_s8(pick)  pick(char,   1, 0, 1, s8,  CHAR_MIN,  CHAR_MAX)
#define TRAITS_u16(pick) pick(ushort, 2, 0, 0, s16, 0,         USHRT_MAX)
#define TRAITS_s16(pick) pick(short,  2, 0, 1, s16, SHRT_MIN,  SHRT_MAX)
#define TRAITS_u32(pick) pick(uint,   4, 0, 0, s32, 0,         UINT_MAX)
#define TRAITS_s32(pick) pick(int,    4, 0, 1, s32, INT_MIN,   INT_MAX)
#define TRAITS_u64(pick) pick(ulong,  8, 0, 0, s64, 0,         ULONG_MAX)
#define TRAITS_s64(pick) pick(long,   8, 0, 1, s64, LONG_MIN,  LONG_MAX)
#define TRAITS_f32(pick) pick(float,  4, 1, 1, s32, -INFINITY, INFINITY)

#define PICK_NAME(name, bytes, real, sign, mask, low, high) name
#define PICK_BYTES(name, bytes, real, sign, mask, low, high) bytes
#define PICK_FLOAT(name, bytes, real, sign, mask, low, high) real
#define PICK_SIGNED(name, bytes, real, sign, mask, low, high) sign
#define PICK_MASK(name, bytes, real, sign, mask, low, high) mask
#define PICK_LOWEST(name, bytes, real, sign, mask, low, high) low
#define PICK_HIGHEST(name, bytes, real, sign, mask, low, high) high

#define TRAIT(type, pick) TRAITS_##type(pick)
#define OPENCL_NAME(type) TRAIT(type, PICK_NAME)
#define BYTES(type) TRAIT(type, PICK_BYTES)
#define IS_FLOAT(type) TRAIT(type, PICK_FLOAT)
#define IS_SIGNED(type) TRAIT(type, PICK_SIGNED)
#define LOWEST(type) ((type)TRAIT(type, PICK_LOWEST))
#define HIGHEST(type) ((type)TRAIT(type, PICK_HIGHEST))

// The type whose vectors a comparison of `type` vectors gives, and that `?:` chooses them by.
#define MASK(type) TRAIT(type, PICK_MASK)
