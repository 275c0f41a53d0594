"""PDF out: a page a frame, each one picture. Pillow's PDF module lays out the file."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from PIL.PdfParser import IndirectReference, PdfDict, PdfName, PdfParser

from clvision.core.frame import Frame
from clvision.core.lazy import np
from clvision.io.formats.writer import FormatWriter, check_room_for

POINTS_PER_INCH = 72
INFO_KEYS = ("Title", "Author", "Subject", "Keywords")
_LONGEST_SIDE = 2**31


class Writer(FormatWriter):
    seeks = True

    @cached_property
    def pdf(self) -> PdfParser:
        pdf = PdfParser(f=self.file)
        pdf.close_buf()
        self.file.write(b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n")
        pdf.pages_ref = pdf.next_object_id(0)
        return pdf

    @cached_property
    def _streams(self) -> dict[bytes, IndirectReference]:
        return {}

    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        spec, metadata, pdf = frame.spec, frame.metadata, self.pdf
        if not metadata.dpi:
            self.options.notice_once(
                "with no resolution, a pixel of a PDF is 1/72 inch; --dpi sets the size"
            )
        across, down = metadata.dpi or (POINTS_PER_INCH, POINTS_PER_INCH)
        width = round(spec.width * POINTS_PER_INCH / across, 4)
        height = round(spec.height * POINTS_PER_INCH / down, 4)
        if not all(0 < side < _LONGEST_SIDE for side in (width, height)):
            raise ValueError(f"no page has the size that {across:g} dpi gives; set --dpi")
        entries = self._coded(frame.loaded())
        space: Any = PdfName("DeviceGray" if spec.channels == 1 else "DeviceRGB")
        if metadata.icc:
            space = [PdfName("ICCBased"), self._shared(metadata.icc, N=spec.channels)]
        picture = pdf.write_obj(
            None,
            Subtype=PdfName("Image"),
            Width=spec.width,
            Height=spec.height,
            ColorSpace=space,
            **entries,
        )
        page: dict[str, Any] = {
            "MediaBox": [0, 0, width, height],
            "Resources": PdfDict(XObject=PdfDict(Picture=picture)),
            "Contents": self._shared(b"q %f 0 0 %f 0 0 cm /Picture Do Q" % (width, height)),
        }
        pdf.pages.append(pdf.write_page(None, **page))
        if len(pdf.pages) == 1:
            self._describe(frame)

    def _shared(self, stream: bytes, **entries: Any) -> IndirectReference:
        """Written once, however many pages use it."""
        if stream not in self._streams:
            self._streams[stream] = self.pdf.write_obj(None, stream=stream, **entries)
        return self._streams[stream]

    def _coded(self, frame: Frame) -> dict[str, Any]:
        spec, quality = frame.spec, self.options.quality
        if spec.channels == 1 and self.holds_mask(frame):
            from clvision.io.formats.tiff_write import group_4

            return {
                "BitsPerComponent": 1,
                "Filter": PdfName("CCITTFaxDecode"),
                "DecodeParms": PdfDict(K=-1, Columns=spec.width, Rows=spec.height),
                "stream": group_4(frame.pixels()),
            }
        if quality:
            import simplejpeg

            from clvision.io.formats.jpeg import space_and_sampling

            space = space_and_sampling(spec, quality)
            data = simplejpeg.encode_jpeg(np.ascontiguousarray(frame.pixels()), quality, *space)
            return {"BitsPerComponent": 8, "Filter": PdfName("DCTDecode"), "stream": data}
        from clvision.io.formats.png_write import deflated_rows

        return {
            "BitsPerComponent": 8,
            "Filter": PdfName("FlateDecode"),
            # Rows as PNG filters them.
            "DecodeParms": PdfDict(Predictor=15, Colors=spec.channels, Columns=spec.width),
            "stream": b"".join(map(b"".join, deflated_rows(frame, 8, self.options))),
        }

    def _describe(self, first: Frame) -> None:
        """The document gets the first frame's title and XMP."""
        pdf, tags = self.pdf, first.spec.tags
        for keyword, text, *_ in tags.text:
            if keyword in INFO_KEYS:
                pdf.info[keyword] = text
            else:
                self.options.notice(f"PDF cannot hold the text {keyword!r}, so it is left out")
        pdf.root = PdfDict(Type=PdfName("Catalog"), Pages=pdf.pages_ref)
        if tags.xmp:
            xmp = self._shared(tags.xmp, Type=PdfName("Metadata"), Subtype=PdfName("XML"))
            pdf.root["Metadata"] = xmp

    def close(self) -> None:
        pdf = self.pdf
        pdf.write_obj(pdf.pages_ref, Type=PdfName("Pages"), Count=len(pdf.pages), Kids=pdf.pages)
        pdf.root_ref = pdf.write_obj(None, pdf.root)
        pdf.write_xref_and_trailer()
        self.file.write(b"\n")
