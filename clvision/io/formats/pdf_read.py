"""PDF in, through PDFium. A scanned page gives its own pixels, and any other page is drawn."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
import threading
import weakref
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

from clvision.core.description import Pair, Text
from clvision.core.image import U8, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.sizes import ceil_div
from clvision.io.formats import jpeg
from clvision.io.formats.pdf_write import INFO_KEYS, POINTS_PER_INCH
from clvision.io.formats.reader import Stored, check_pixels, decoded_once
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

DEFAULT_DPI = 150
# A scanner's picture may miss the page's edges by this part of a side.
_SLACK = 0.004
# Pictures that cover this much of a page, with nothing else on it, are a scan with margins.
_MAX_OF_A_PAGE = 0.7
_FINEST_DPI = 1200
_GREY_SPACES = (api.FPDF_COLORSPACE_DEVICEGRAY, api.FPDF_COLORSPACE_CALGRAY)
_UNSEEN_ANNOTATIONS = (api.FPDF_ANNOT_LINK, api.FPDF_ANNOT_POPUP)
_ATTACHED = "each attached file"
_LOST_ANNOTATIONS = {
    api.FPDF_ANNOT_LINK: "each link",
    api.FPDF_ANNOT_FILEATTACHMENT: _ATTACHED,
    api.FPDF_ANNOT_TEXT: "the text of each note",
}
# PDFium takes one call at a time, even for different documents.
_calling = threading.RLock()


class Document:
    """Open while any of its pages may be asked for."""

    def __init__(self, data: bytes) -> None:
        # PDFium would show what it finds of a file that has lost its end.
        end = data.rfind(b"%%EOF")
        if end < 0 or b" obj" in data[end:]:
            raise ValueError(CUT_SHORT)
        with _calling:
            try:
                self.pdf = pdfium.PdfDocument(data)
            except pdfium.PdfiumError as error:
                if error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY):
                    raise ValueError("it needs a password; save a copy without one") from None
                raise ValueError("it is damaged, or has no pages") from None
            weakref.finalize(self, _close, self.pdf)
            self.pdf.init_forms()
            self.count = len(self.pdf)
            found = ((key, self.pdf.get_metadata_value(key)) for key in INFO_KEYS)
            self.text = tuple(Text(key, value) for key, value in found if value)
            extras = {
                # A stream's dictionary is never compressed, and PDFium has no call for this one.
                "the XMP": re.search(rb"/Type\s*/Metadata\b", data),
                "the list of bookmarks": api.FPDFBookmark_GetFirstChild(self.pdf, None),
                _ATTACHED: self.pdf.count_attachments(),
                "the signature": api.FPDF_GetSignatureCount(self.pdf) > 0,
            }
            self.left_out = tuple(name for name, is_there in extras.items() if is_there)

    @contextlib.contextmanager
    def page(self, index: int) -> Iterator[Any]:
        with _calling, contextlib.closing(self.pdf[index]) as page:
            yield page


def _close(pdf: Any) -> None:
    with _calling:
        pdf.close()


class Sheet(NamedTuple):
    """How a page becomes pixels."""

    width: int
    height: int
    dpi: Pair
    channels: int = 3
    is_scan: bool = False
    aligned: int | None = None
    """The number of the page's object whose pixels are the result's."""
    bilevel: bool = False
    lossy: bool = False
    has_text: bool = False


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    document = Document(source.rest())
    for index in range(document.count):
        with document.page(index) as page:
            sheet = _sheet(page, options)
            lost = [
                _LOST_ANNOTATIONS[k] for k in sorted(_annotations(page)) if k in _LOST_ANNOTATIONS
            ]
        lost += ["the searchable text"] * sheet.has_text
        metadata = Metadata(
            dpi=sheet.dpi,
            bilevel=sheet.bilevel,
            compressed=True,
            is_page=options.dpi is not None,
            text=document.text,
            left_out=tuple(dict.fromkeys((*document.left_out, *lost))),
        )
        spec = with_metadata(Spec(sheet.width, sheet.height, sheet.channels, U8), metadata)
        draw = partial(_drawn, document, index, sheet, options)
        stored = Stored(decoded_once(spec, draw), lossy=sheet.lossy)
        if options.headers_only:
            yield from itertools.repeat(stored, document.count)
            return
        yield stored


def _sheet(page: Any, options: ReadOptions) -> Sheet:
    objects = list(page.get_objects())
    for item in filter(_is_picture, objects):
        width, height = item.get_px_size()
        check_pixels(width, height, options.max_pixels)
    seen = list(filter(_is_seen, objects))
    if seen and _fills(seen[-1], page) and (len(seen) == 1 or _preview(seen[-1])[..., 3].all()):
        sheet = _scanned(_own_sheet(page, seen[-1]), page, seen[-1:], options)
        sheet = sheet._replace(aligned=objects.index(seen[-1]))
    elif finest := _finest_dpi(seen, page):
        sheet = _scanned(_sheet_at(page, finest), page, seen, options)
    else:
        if not options.dpi:
            options.notice(f"pages that are no scans are drawn at {DEFAULT_DPI} dpi; see --dpi")
        sheet = _sheet_at(page, options.dpi or DEFAULT_DPI)
    return sheet._replace(has_text=any(item.type == api.FPDF_PAGEOBJ_TEXT for item in objects))


def _sheet_at(page: Any, dpi: float) -> Sheet:
    width, height = (max(round(side * dpi / POINTS_PER_INCH), 1) for side in page.get_size())
    return Sheet(width, height, (dpi, dpi))


def _own_sheet(page: Any, picture: Any) -> Sheet:
    matrix, (width, height) = _placing(picture), picture.get_px_size()
    if (abs(matrix.b) > abs(matrix.a)) != (page.get_rotation() in (90, 270)):
        width, height = height, width
    dpi = _resolution(width, page.get_width()), _resolution(height, page.get_height())
    return Sheet(width, height, dpi)


def _is_picture(item: Any) -> bool:
    return bool(item.type == api.FPDF_PAGEOBJ_IMAGE)


def _is_seen(item: Any) -> bool:
    """Text recognition lays invisible text over a scan. A form only groups other objects."""
    if item.type == api.FPDF_PAGEOBJ_TEXT:
        return bool(api.FPDFTextObj_GetTextRenderMode(item) != api.FPDF_TEXTRENDERMODE_INVISIBLE)
    return bool(item.type != api.FPDF_PAGEOBJ_FORM)


def _placing(item: Any) -> Any:
    """The matrix from an object's own space to the page's, which for a picture is a unit square."""
    matrix = item.get_matrix()
    return matrix.multiply(_placing(item.container)) if item.container else matrix


def _fills(item: Any, page: Any) -> bool:
    """Whether it is a picture that lies square on the page, from edge to edge."""
    if not _is_picture(item):
        return False
    matrix, box = _placing(item), page.get_bbox()
    slack = _SLACK * min(page.get_size())
    askew = min(abs(matrix.a) + abs(matrix.d), abs(matrix.b) + abs(matrix.c))
    edges = zip(matrix.on_rect(0, 0, 1, 1), box, strict=True)
    return bool(askew < slack / 10 and all(abs(own - edge) <= slack for own, edge in edges))


def _finest_dpi(seen: list[Any], page: Any) -> float | None:
    """Of a page that shows only pictures: a scan in layers or strips, askew, or with margins."""
    if not seen or not all(map(_is_picture, seen)):
        return None
    areas = [abs(m.a * m.d - m.b * m.c) for m in map(_placing, seen)]
    if not all(areas) or sum(areas) < _MAX_OF_A_PAGE * math.prod(page.get_size()):
        return None
    densities = (
        math.prod(item.get_px_size()) / area for item, area in zip(seen, areas, strict=True)
    )
    return min(max(round(POINTS_PER_INCH * math.sqrt(max(densities))), 1), _FINEST_DPI)


def _preview(picture: Any) -> NDArray:
    """As BGRA, at most a hundred pixels a side, with its mask and its colours."""
    own = picture.get_matrix()
    picture.set_matrix(pdfium.PdfMatrix(100, 0, 0, 100))
    # PDFium's bitmap is freed with its last reference, and so before the lock is given up.
    pixels = np.array(picture.get_bitmap(render=True, scale_to_original=False).to_numpy())
    picture.set_matrix(own)
    return pixels


def _scanned(sheet: Sheet, page: Any, pictures: list[Any], options: ReadOptions) -> Sheet:
    """With the colours and the bits of the pictures that are all that the page shows."""
    if options.dpi and abs(options.dpi - sheet.dpi[0]) >= 1:
        options.notice(f"a scanned page keeps its own {sheet.dpi[0]:g} dpi; `resize` changes that")
    is_grey, bits = _annotations(page).issubset(_UNSEEN_ANNOTATIONS), 1
    for picture in pictures:
        facts = picture.get_metadata()
        bits = max(bits, facts.bits_per_pixel)
        if facts.colorspace == api.FPDF_COLORSPACE_ICCBASED:
            options.notice("a scan's colour profile is applied, which gives sRGB")
        if is_grey and facts.colorspace not in _GREY_SPACES:
            # A palette, a profile or a stencil may be of any colours.
            is_grey = bits <= 8 and not np.ptp(_preview(picture)[..., :3], axis=2).any()
    return sheet._replace(
        channels=1 if is_grey else 3,
        is_scan=True,
        bilevel=is_grey and bits == 1,
        lossy=any("DCTDecode" in picture.get_filters() for picture in pictures),
    )


def _resolution(pixels: int, points: float) -> float:
    """A whole number, if that gives the page's size to a tenth of a point."""
    dpi = pixels * POINTS_PER_INCH / points
    return round(dpi) if abs(round(dpi) / dpi - 1) * points < 0.1 else dpi


def _annotations(page: Any) -> set[int]:
    kinds = set()
    for index in range(api.FPDFPage_GetAnnotCount(page)):
        annotation = api.FPDFPage_GetAnnot(page, index)
        kinds.add(api.FPDFAnnot_GetSubtype(annotation))
        api.FPDFPage_CloseAnnot(annotation)
    return kinds


def _drawn(document: Document, index: int, sheet: Sheet, options: ReadOptions) -> NDArray:
    with document.page(index) as page:
        objects = list(page.get_objects())
        for picture in filter(_is_picture, objects) if sheet.is_scan else ():
            _check_whole(picture, index, options)
        if sheet.aligned is not None:
            _align(objects[sheet.aligned], page, sheet)
        layout = api.FPDFBitmap_Gray if sheet.channels == 1 else api.FPDFBitmap_BGR
        area = 0, 0, sheet.width, sheet.height
        with contextlib.closing(pdfium.PdfBitmap.new_native(*area[2:], layout)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), *area)
            api.FPDF_RenderPageBitmap(bitmap, page, *area, 0, api.FPDF_ANNOT)
            if page.formenv:
                api.FPDF_FFLDraw(page.formenv, bitmap, page, *area, 0, api.FPDF_ANNOT)
            pixels = np.atleast_3d(bitmap.to_numpy())
    if sheet.bilevel and sheet.aligned is None:
        # Drawing has smoothed the edges of a scan that lies askew, or between pixels.
        return np.where(pixels > 127, np.uint8(255), np.uint8(0))
    return np.ascontiguousarray(pixels[..., ::-1])


def _align(picture: Any, page: Any, sheet: Sheet) -> None:
    """Lays the scan on the drawing pixel for pixel.

    PDFium stretches a picture over every pixel that it touches, so its edges go a little inside.
    """
    left, bottom, right, top = page.get_bbox()
    inset = min(page.get_width() / sheet.width, page.get_height() / sheet.height) / 4
    width, height = right - left - 2 * inset, top - bottom - 2 * inset
    old = _placing(picture)
    if abs(old.a) > abs(old.b):
        a, b, c, d = math.copysign(width, old.a), 0.0, 0.0, math.copysign(height, old.d)
    else:
        a, b, c, d = 0.0, math.copysign(height, old.b), math.copysign(width, old.c), 0.0
    matrix = np.array(
        [[a, b, 0], [c, d, 0], [(left + right - a - c) / 2, (bottom + top - b - d) / 2, 1]]
    )
    if picture.container:
        outer = np.reshape(_placing(picture.container).get(), (3, 2))
        matrix = matrix @ np.linalg.inv(np.column_stack([outer, (0, 0, 1)]))
    picture.set_matrix(pdfium.PdfMatrix(*matrix[:, :2].ravel().tolist()))


def _check_whole(picture: Any, index: int, options: ReadOptions) -> None:
    """PDFium paints what a picture lacks white or grey, and carries on."""
    facts, filters = picture.get_metadata(), picture.get_filters(skip_simple=True)
    damaged = f"the scan on page {index + 1} is damaged or cut short"
    if not facts.bits_per_pixel:
        raise ValueError(damaged)
    if filters == ["DCTDecode"]:
        source = Source.of(bytes(picture.get_data(decode_simple=True)))
        # An eighth of the size costs least, and still needs all the data.
        quick = ReadOptions(max_pixels=options.max_pixels, least_size=lambda spec: (1, 1))
        try:
            next(jpeg.read(source, quick)).frame.pixels()
        except ValueError:
            raise ValueError(damaged) from None
    elif not filters:
        size = api.FPDFImageObj_GetImageDataDecoded(picture, None, 0)
        # PDFium tells the bits that it gives; the file may store 2 or 4 for each 8 of them.
        stored = [
            facts.bits_per_pixel // part for part in (1, 2, 4) if facts.bits_per_pixel >= part
        ]
        full, *packed = (facts.height * ceil_div(facts.width * bits, 8) for bits in stored)
        if size < full and size not in packed:
            raise ValueError(damaged)
        if size == 2 * full:
            options.notice("a scan of 16 bits is read as 8")
