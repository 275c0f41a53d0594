// Reads to the end of each side of an uneven border, from two images and another channel.
//
// Build options: T, CHANNELS, OUT, BORDER_BOTTOM, BORDER_LEFT, BORDER_RIGHT, BORDER_TOP, CHANNELS2,
// CHANNELS3, CHANNELS4, HAS_USER_CODE, IMAGES, T2, T3, T4, TRUNCATE, USER_ARGUMENTS,
// USER_PARAMETERS.

#define BORDER_SIZE 1, 2, 3, 0

long sample(Here here)
{
    const long other = whole_image_at(here, 1, 0, 0, here.channel);
    const long first_channel = whole_image_at(here, 0, 0, 3, 0);
    return whole_at(here, 2, -1) - first_channel + other + here.x - here.y * (int)here.args[1];
}
