// A relief, lit from the top left. The argument is the level of flat ground.
//
//     clvision kernel examples/emboss.cl --args 128 sample_images/scene.png out.png

#define BORDER_SIZE 1

float sample(Here here)
{
    return here.args[0] + at(here, 1, 1) - at(here, -1, -1);
}
