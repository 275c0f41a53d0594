"""What `--strip` leaves of a description, with the exceptions of `--keep`.

Whatever is kept in part is written anew from the wanted fields, so nothing else can linger in it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from clvision.core import colour_spaces
from clvision.core.description import Grid, Tags
from clvision.core.image import Spec
from clvision.io.metadata import exif, ifd
from clvision.io.options import WriteOptions

_ARTIST, _COPYRIGHT = 315, 33432
# For each word of --keep: tags of EXIF's first directory, and of its details.
_EXIF = {
    "copyright": ((_ARTIST, _COPYRIGHT), ()),
    "orientation": ((exif.ORIENTATION,), ()),
    "date": ((306,), (36867, 36868, 36880, 36881, 36882)),
    # Make and model; exposure, aperture, ISO, flash, focal length and lens, but no serial number.
    "camera": ((271, 272), (33434, 33437, 34855, 37380, 37385, 37386, 41989, 42034, 42035, 42036)),
}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_XMP_RIGHTS = (
    "{http://purl.org/dc/elements/1.1/}rights",
    "{http://purl.org/dc/elements/1.1/}creator",
    "{http://ns.adobe.com/photoshop/1.0/}Credit",
    "{http://ns.adobe.com/xap/1.0/rights/}",
    "{http://creativecommons.org/ns#}",
)
# IPTC's by-line, credit and copyright, and PNG's keywords, each with its counterpart in EXIF.
_IPTC_COPYRIGHT = {(2, 80): _ARTIST, (2, 110): _ARTIST, (2, 116): _COPYRIGHT}
_TEXT_COPYRIGHT = {"author": _ARTIST, "copyright": _COPYRIGHT}
# The character set and the version.
_IPTC_CODING = ((1, 90), (2, 0))


def stripped(spec: Spec, options: WriteOptions, places: Collection[str]) -> Spec:
    """`places` are the kinds of metadata that the output's format has."""
    keep, colour = options.keep, spec.colour
    if colour_spaces.is_cmyk(spec) and "icc" not in keep:
        options.notice_once("--strip keeps a CMYK profile, without which the inks mean nothing")
        keep = (*keep, "icc")
    if colour and "icc" not in keep and not options.preset and not colour_spaces.is_srgb(colour):
        options.notice_once(
            "--strip drops a colour profile that is not sRGB, so the colours will shift; "
            "add --keep icc, or the step `color --to srgb`"
        )
    turn = exif.orientation(spec.tags.exif, spec.tags.xmp)
    if "orientation" not in keep and "exif" not in keep and turn > 1:
        options.notice_once(
            "--strip drops an orientation that --no-orient has not applied; --keep orientation "
            "keeps it"
        )
    if spec.grid.georeference or spec.nodata is not None:
        options.notice_once("--strip drops a map's georeferencing and its mark for nodata")
    is_band = spec.stack and spec.stack.style == "bands"
    tags = _tags(spec.tags, keep) if keep else spec.tags.stripped()
    if "copyright" in keep and "exif" in places and "exif" not in keep:
        tags = _with_copyright_in_exif(tags, places if "iptc" not in keep else (*places, "iptc"))
    if "orientation" in keep:  # which XMP alone may have had
        tags = tags._replace(exif=exif.with_orientation(tags.exif, turn))
    return spec._replace(
        colour=colour if "icc" in keep else None,
        grid=Grid(dpi=spec.grid.dpi if "dpi" in keep else None),
        stack=spec.stack.changed("c", labels=()) if spec.stack and is_band else None,
        nodata=None,
        tags=tags._replace(full_chroma=False) if options.preset else tags,
    )


def _tags(tags: Tags, keep: Collection[str]) -> Tags:
    kept = tags.stripped()._replace(exif=tags.exif if "exif" in keep else _exif(tags.exif, keep))
    if "copyright" in keep:
        kept = kept._replace(
            xmp=tags.xmp and _xmp_copyright(tags.xmp),
            iptc=tags.iptc and _iptc_copyright(tags.iptc),
            text=tuple(text for text in tags.text if text.keyword.lower() in _TEXT_COPYRIGHT),
        )
    if "xmp" in keep:
        kept = kept._replace(xmp=tags.xmp, extended_xmp=tags.extended_xmp)
    return kept._replace(iptc=tags.iptc) if "iptc" in keep else kept


def _with_copyright_in_exif(tags: Tags, places: Collection[str]) -> Tags:
    """Moved there from IPTC or PNG's text, if the format lacks those."""
    found: list[tuple[int, bytes]] = []
    if tags.iptc and "iptc" not in places:
        datasets = _datasets(tags.iptc)
        found += [(_IPTC_COPYRIGHT[n], value) for n, value, _ in datasets if n in _IPTC_COPYRIGHT]
        tags = tags._replace(iptc=None)
    if tags.text and "text" not in places:
        found += [(_TEXT_COPYRIGHT[each.keyword.lower()], each.text.encode()) for each in tags.text]
        tags = tags._replace(text=())
    first = exif.parsed(tags.exif)
    for tag in dict(found):
        own = getattr(first.get(tag), "data", b"").strip(b"\0 ")
        texts = dict.fromkeys([own, *(value for each, value in found if each == tag)])
        first[tag] = ifd.Field(ifd.ASCII, b"; ".join(filter(None, texts)) + b"\0")
    return tags._replace(exif=exif.packed(first))


def _exif(data: bytes | None, keep: Collection[str]) -> bytes | None:
    first = exif.parsed(data)
    details = first.get(ifd.EXIF)
    wanted = [_EXIF[word] for word in keep if word in _EXIF]
    kept = {tag: first[tag] for tags, _ in wanted for tag in tags if tag in first}
    if exif.orientation(data) == 1:
        kept.pop(exif.ORIENTATION, None)
    if isinstance(details, dict):
        inner = {tag: details[tag] for _, tags in wanted for tag in tags if tag in details}
        kept |= {ifd.EXIF: inner} if inner else {}
    return exif.packed(kept)


def _xmp_copyright(data: bytes) -> bytes | None:
    from xml.etree import ElementTree

    try:
        packet = ElementTree.fromstring(data.strip(b"\0 \t\r\n"))
    except (ElementTree.ParseError, LookupError, ValueError):
        if b"ights" not in data:
            return None
        raise ValueError(
            "its XMP is damaged, so the copyright cannot be told from the rest; "
            "use --strip alone, or add --keep xmp"
        ) from None
    kept = ElementTree.Element(f"{_RDF}Description", {f"{_RDF}about": ""})
    # Deeper descriptions are of other things, such as the files that this one was made from.
    for graph in packet.iter(f"{_RDF}RDF"):
        for about in graph:
            kept.attrib |= {k: v for k, v in about.attrib.items() if k.startswith(_XMP_RIGHTS)}
            kept.extend([field for field in about if field.tag.startswith(_XMP_RIGHTS)])
    if len(kept) == 0 and len(kept.attrib) == 1:
        return None
    for prefix, name in (
        ("photoshop", "http://ns.adobe.com/photoshop/1.0/"),
        ("xmpRights", "http://ns.adobe.com/xap/1.0/rights/"),
        ("cc", "http://creativecommons.org/ns#"),
    ):
        ElementTree.register_namespace(prefix, name)
    graph = ElementTree.Element(f"{_RDF}RDF")
    graph.append(kept)
    text = ElementTree.tostring(graph, "unicode")
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{text}</x:xmpmeta>'.encode()


def _datasets(iptc: bytes) -> Iterator[tuple[tuple[int, int], bytes, bytes]]:
    """Each one's record and number, its value, and all of its bytes."""
    at = 0
    while at + 5 <= len(iptc) and iptc[at] == 0x1C:
        start, length = at + 5, int.from_bytes(iptc[at + 3 : at + 5])
        if length & 0x8000:  # the size of the true length, which follows
            size = length & 0x7FFF
            start, length = start + size, int.from_bytes(iptc[start : start + size])
        end = start + length
        yield (iptc[at + 1], iptc[at + 2]), iptc[start:end], iptc[at:end]
        at = end


def _iptc_copyright(iptc: bytes) -> bytes | None:
    datasets = list(_datasets(iptc))
    if not any(name in _IPTC_COPYRIGHT for name, _, _ in datasets):
        return None
    wanted = (*_IPTC_CODING, *_IPTC_COPYRIGHT)
    return b"".join(whole for name, _, whole in datasets if name in wanted)
