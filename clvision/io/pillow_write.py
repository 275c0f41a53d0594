"""BMP, GIF, WebP and AVIF out. These libraries take all the frames at once."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from clvision.core.frame import Frame
from clvision.core.lazy import NDArray, np
from clvision.io.resolution import to_per_metre
from clvision.io.writer import FormatWriter

_DEFAULT_DURATION = 100


class Writer(FormatWriter):
    seeks = True

    @cached_property
    def frames(self) -> list[Frame]:
        return []

    def add(self, frame: Frame) -> None:
        self.frames.append(Frame.of(np.array(frame.pixels()), frame.spec, frame.metadata))

    def close(self) -> None:
        first, name = self.frames[0], self.format.name
        settings = self._settings()
        if name == "BMP" and first.spec.channels == 4:
            # Pillow would write the alpha without the header that says what it is.
            import imagecodecs

            per_metre = to_per_metre((first.metadata.dpi or (96,))[0])
            self.file.write(imagecodecs.bmp_encode(first.pixels(), ppm=per_metre))
        elif name == "GIF" or first.metadata.palette:
            images = [self._paletted(frame) for frame in self.frames]
            more = {"save_all": True, "append_images": images[1:]} if images[1:] else {}
            images[0].save(self.file, name, optimize=False, **settings, **more)
        else:
            import imageio.v3 as imageio

            if len({frame.spec.channels for frame in self.frames}) > 1:
                raise ValueError("the frames differ in their channels; use .tif, or --split")
            arrays = [_squeezed(frame.pixels()) for frame in self.frames]
            extension = "." + self.format.extensions[0]
            data = imageio.imwrite(
                "<bytes>", arrays, plugin="pillow", extension=extension, is_batch=True, **settings
            )
            self.file.write(data)

    def _settings(self) -> dict[str, Any]:
        metadata, name, quality = self.frames[0].metadata, self.format.name, self.options.quality
        settings: dict[str, Any] = {}
        if len(self.frames) > 1:
            durations = [frame.metadata.duration for frame in self.frames]
            settings["duration"] = [_DEFAULT_DURATION if d is None else round(d) for d in durations]
            # A GIF that says nothing of loops plays once; a stack of pages is made to repeat.
            if metadata.loops is not None or durations[0] is None or name != "GIF":
                settings["loop"] = metadata.loops or int(
                    metadata.loops is None and durations[0] is not None
                )
            if name == "GIF" and any(frame.spec.alpha for frame in self.frames):
                settings["disposal"] = 2
        if name == "BMP":
            settings["dpi"] = metadata.dpi or (0, 0)
        elif name != "GIF":
            kept = {"icc_profile": metadata.icc, "exif": metadata.exif, "xmp": metadata.xmp}
            settings |= {key: value for key, value in kept.items() if value}
            if name == "WebP" and quality is None:
                settings |= {"lossless": True, "exact": True, "quality": 25, "method": 1}
            else:
                settings["quality"] = quality or 95
        return settings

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
