"""BMP, GIF, WebP and AVIF out. These libraries take all the frames at once."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from clvision.core.frame import Frame
from clvision.core.lazy import NDArray, np
from clvision.io.formats import animation_write
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.metadata.resolution import to_per_metre

_DEFAULT_DURATION = 100
_MORE_EFFORT = {"WebP": {"method": 6}, "AVIF": {"speed": 4}}
_WEBP_CHUNKS = {"icc_profile": b"ICCP", "exif": b"EXIF", "xmp": b"XMP "}


class Writer(FormatWriter):
    seeks = True

    @cached_property
    def frames(self) -> list[Frame]:
        return []

    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        self.frames.append(Frame.of(np.array(frame.pixels()), frame.spec))

    def close(self) -> None:
        first, name = self.frames[0], self.format.name
        if name == "BMP" and first.spec.channels == 4:
            # Pillow would write the alpha without the header that says what it is.
            import imagecodecs

            per_metre = to_per_metre((first.metadata.dpi or (96,))[0])
            self.file.write(imagecodecs.bmp_encode(first.pixels(), ppm=per_metre))
        elif name == "GIF" and len(self.frames) > 1:
            images = [self._paletted(frame) for frame in self.frames]
            self.file.writelines(animation_write.gif(images, self._timing()))
        elif name == "GIF" or first.metadata.palette:
            self._paletted(first).save(self.file, name, optimize=False, **self._tags())
        elif len({frame.spec.channels for frame in self.frames}) > 1:
            raise ValueError("the frames differ in their channels; use .tif, or --split")
        else:
            self.file.write(self._encoded([frame.pixels() for frame in self.frames]))

    def _encoded(self, frames: list[NDArray]) -> bytes:
        tags = self._tags()
        if len(frames) == 1:
            return self._by_imageio(*frames, **tags)
        timing = self._timing()
        if self.format.name != "WebP":
            return self._by_imageio(*frames, duration=timing.milliseconds, **tags)
        chunks = {_WEBP_CHUNKS[name]: value for name, value in tags.items()}
        return animation_write.webp(frames, timing, self._by_imageio, chunks)

    def _by_imageio(self, *frames: NDArray, **settings: Any) -> bytes:
        import imageio.v3 as imageio

        name, quality = self.format.name, self.options.quality
        if name == "WebP" and quality is None:
            settings |= {"lossless": True, "exact": True, "quality": 25, "method": 1}
        elif name != "BMP":
            settings["quality"] = quality or 95
            settings |= _MORE_EFFORT.get(name, {}) if self.options.preset else {}
        arrays, extension = list(map(_squeezed, frames)), "." + self.format.extensions[0]
        data: bytes = imageio.imwrite(
            "<bytes>", arrays, plugin="pillow", extension=extension, is_batch=True, **settings
        )
        return data

    def _timing(self) -> animation_write.Timing:
        durations = [frame.metadata.duration for frame in self.frames]
        loops = self.frames[0].metadata.loops
        # An animation that says nothing of loops plays once; a stack of pages is made to repeat.
        if loops is None and durations[0] is None:
            loops = 0
        elif loops is None and self.format.name != "GIF":
            loops = 1
        milliseconds = [_DEFAULT_DURATION if time is None else round(time) for time in durations]
        return animation_write.Timing(milliseconds, loops)

    def _tags(self) -> dict[str, Any]:
        metadata, name = self.frames[0].metadata, self.format.name
        if name == "BMP":
            return {"dpi": metadata.dpi or (0, 0)}
        kept = {"icc_profile": metadata.icc, "exif": metadata.exif, "xmp": metadata.xmp}
        return {key: value for key, value in kept.items() if value and name != "GIF"}

    def _paletted(self, frame: Frame) -> Any:
        """Exact for up to 256 colours; GIF's one transparent entry stands for all alpha."""
        from PIL import Image

        pixels, palette = frame.pixels(), frame.metadata.palette
        if palette:
            entries, indices = np.frombuffer(palette, "uint8").reshape(-1, 4), pixels[..., 0]
        elif frame.spec.channels == 1:
            return Image.fromarray(pixels[..., 0])
        else:
            rgba = np.full((*pixels.shape[:2], 4), 255, "uint8")
            rgba[..., : pixels.shape[2]] = pixels
            clear = rgba[..., 3] < 128
            if ((rgba[..., 3] + np.uint8(1)) > 1).any():
                self.options.notice("GIF has no partial transparency, so alpha is rounded")
            rgba[..., 3], rgba[clear] = 255, 0
            distinct, indices = np.unique(rgba.view("<u4")[..., 0], return_inverse=True)
            entries = distinct.view("uint8").reshape(-1, 4)
            if len(entries) > 256:
                self.options.notice("GIF holds 256 colours, so the image's are reduced")
                reduced = Image.fromarray(rgba[..., :3]).quantize(256 - int(clear.any()))
                entries = np.zeros((256, 4), "uint8")
                rgb = np.reshape(reduced.getpalette("RGB") or [], (-1, 3))
                entries[: len(rgb), :3], entries[: 256 - int(clear.any()), 3] = rgb, 255
                indices = np.where(clear, 255, np.asarray(reduced))
        image = Image.fromarray(indices.reshape(pixels.shape[:2]).astype("uint8"))
        image.putpalette(entries[:, :3].tobytes())
        if self.format.name == "GIF" and (entries[:, 3] == 0).any():
            image.info["transparency"] = int(entries[:, 3].argmin())
        return image


def _squeezed(pixels: NDArray) -> NDArray:
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels
