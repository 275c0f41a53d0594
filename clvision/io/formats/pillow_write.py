"""BMP, GIF and WebP out. These libraries take all the frames at once."""

from __future__ import annotations

import io
from typing import Any

from clvision.core.frame import Frame
from clvision.core.lazy import NDArray, np
from clvision.io.formats import animation_write, bmp
from clvision.io.formats.writer import by_imageio
from clvision.io.metadata.resolution import to_per_metre

_WEBP_CHUNKS = {"icc_profile": b"ICCP", "exif": b"EXIF", "xmp": b"XMP "}


class Writer(animation_write.AnimationWriter):
    seeks = True

    def close(self) -> None:
        first, name = self.frames[0], self.format.name
        if name == "BMP":
            self.file.write(bmp.with_profile(self._bmp(first), first.spec.colour))
        elif name == "GIF" and len(self.frames) > 1:
            images = [self._paletted(frame) for frame in self.frames]
            comments = first.spec.tags.comments
            self.file.writelines(animation_write.gif(images, self._gif_timing(), comments))
        elif name == "GIF":
            comment = b"\n".join(first.spec.tags.comments)
            self._paletted(first).save(self.file, name, optimize=False, comment=comment)
        else:
            self.check_alike()
            self.file.write(self._webp([frame.pixels() for frame in self.frames]))

    def _bmp(self, frame: Frame) -> bytes:
        dpi = frame.spec.grid.dpi
        if frame.spec.channels == 4:
            # Pillow would write the alpha without the header that says what it is.
            import imagecodecs

            return bytes(
                imagecodecs.bmp_encode(frame.pixels(), ppm=to_per_metre((dpi or (96,))[0]))
            )
        if self.options.bits == 1:
            return self._by_imageio(frame.pixels() > 0, dpi=dpi or (0, 0))
        if not frame.spec.palette:
            return self._by_imageio(frame.pixels(), dpi=dpi or (0, 0))
        self._paletted(frame).save(file := io.BytesIO(), "BMP", dpi=dpi or (0, 0))
        return file.getvalue()

    def _webp(self, frames: list[NDArray]) -> bytes:
        metadata = self.frames[0].metadata
        kept = {"icc_profile": metadata.icc, "exif": metadata.exif, "xmp": metadata.xmp}
        tags = {name: value for name, value in kept.items() if value}
        if len(frames) == 1:
            return self._by_imageio(frames[0], **tags)
        chunks = {_WEBP_CHUNKS[name]: value for name, value in tags.items()}
        return animation_write.webp(frames, self.timing(), self._by_imageio, chunks)

    def _by_imageio(self, pixels: NDArray, **settings: Any) -> bytes:
        name, quality = self.format.name, self.options.quality
        if name == "WebP" and quality is None:
            settings |= {"lossless": True, "exact": True, "quality": 25, "method": 1}
        elif name == "WebP":
            settings |= {"quality": quality} | ({"method": 6} if self.options.preset else {})
        return by_imageio(pixels, self.format, **settings)

    def _gif_timing(self) -> animation_write.Timing:
        timing = self.timing()
        if any(time % 10 for time in timing.milliseconds):
            self.options.notice("GIF counts hundredths of a second, so frames' times are rounded")
        if any(10 < time < 20 or 0 < time < 10 for time in timing.milliseconds):
            self.options.notice("browsers slow down GIF frames of under 20 ms; .webp keeps them")
        return timing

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
