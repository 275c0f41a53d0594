"""XMP, kept byte for byte but for the properties that are no longer true."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from clvision.core.image import Spec

PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_NOTE, _HAS_EXTENSION = "http://ns.adobe.com/xmp/note/", "HasExtendedXMP"
_VALUE = rb"""(?:\s*=\s*["']|>)\s*"""
_ORIENTATION = rb"(tiff:Orientation" + _VALUE + rb")(\d)"
_WIDTH = rb"((?:tiff:ImageWidth|exif:PixelXDimension)" + _VALUE + rb")\d+"
_HEIGHT = rb"((?:tiff:ImageLength|exif:PixelYDimension)" + _VALUE + rb")\d+"
# Namespaces, or the starts of properties' names, that tell of more data in the same file.
_ANNOUNCEMENTS = {
    "http://ns.adobe.com/hdr-gain-map/": "the gain map",
    "http://ns.apple.com/HDRGainMap/": "the gain map",
    "http://ns.google.com/photos/1.0/camera/MotionPhoto": "the motion photo's video",
    "http://ns.google.com/photos/1.0/camera/MicroVideo": "the motion photo's video",
    "http://ns.google.com/photos/dd/1.0/device": "the depth map",
    "http://ns.google.com/photos/1.0/container/": "",
    "http://ns.adobe.com/xap/1.0/Thumbnails": "",
}
_HINTS = (b"/hdr-gain-map/", b"/HDRGainMap/", b"ns.google.com/photos/", b":Thumbnails")
_PROFILE_NAMES = (
    "http://ns.adobe.com/photoshop/1.0/ICCProfile",
    "http://ns.adobe.com/photoshop/1.0/ColorMode",
    "http://ns.adobe.com/exif/1.0/ColorSpace",
)
DAMAGED = "the XMP is damaged"


def orientation(xmp: bytes | None) -> int:
    found = xmp and re.search(_ORIENTATION, xmp)
    return int(found[2]) if found else 1


def upright(xmp: bytes) -> bytes:
    return re.sub(_ORIENTATION, rb"\g<1>1", xmp)


def refreshed(xmp: bytes, image: Spec) -> tuple[bytes, set[str]]:
    """With the image's size, and without word of what it has lost. Also gives what that is."""
    if b"Dimension" in xmp or b"tiff:Image" in xmp:
        xmp = re.sub(_WIDTH, rb"\g<1>%d" % image.width, xmp)
        xmp = re.sub(_HEIGHT, rb"\g<1>%d" % image.height, xmp)
    untrue = {}
    if any(hint in xmp for hint in _HINTS):
        untrue = dict(_ANNOUNCEMENTS)
    if image.colour and image.colour.is_converted:
        untrue |= dict.fromkeys(_PROFILE_NAMES, "")
    if not untrue:
        return xmp, set()
    packet = _Packet(xmp)
    removed = packet.remove(lambda name: name.startswith(tuple(untrue)))
    lost = {what for start, what in untrue.items() if any(n.startswith(start) for n in removed)}
    return bytes(packet) if removed else xmp, lost - {""}


def joined(xmp: bytes, extension: bytes) -> bytes:
    """A JPEG's two packets as one."""
    packet = _Packet(xmp)
    packet.remove(lambda name: name == _NOTE + _HAS_EXTENSION)
    for description in _Packet(extension).descriptions():
        packet.graph.appendChild(_with_namespaces(description))
    return bytes(packet)


def extension_name(xmp: bytes) -> bytes | None:
    """The 32 digits by which a packet refers to its extension."""
    found = re.search(_HAS_EXTENSION.encode() + _VALUE + rb"([0-9A-Fa-f]{32})", xmp)
    return found[1] if found else None


def split(xmp: bytes, room: int) -> tuple[bytes, bytes]:
    """A packet of at most `room` bytes, and an extension with the largest of its properties."""
    import hashlib

    packet, extension = _Packet(xmp.rstrip(b"\0")), _Packet(xmp.rstrip(b"\0"))
    packet.remove(lambda name: name == _NOTE + _HAS_EXTENSION)
    sizes = packet.sizes()
    excess, moved = len(bytes(packet)) + 300 - room, set()
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if excess > 0:
            moved.add(name)
            excess -= sizes[name]
    packet.remove(moved.__contains__)
    extension.remove(lambda name: name not in moved)
    rest = extension.document.documentElement.toxml().encode()
    digest = hashlib.md5(rest, usedforsecurity=False).hexdigest().upper()
    first = next(packet.descriptions())
    first.setAttribute("xmlns:xmpNote", _NOTE)
    first.setAttribute(f"xmpNote:{_HAS_EXTENSION}", digest)
    if len(result := bytes(packet)) > room:
        raise ValueError("the XMP is too large")
    return result, rest


def _with_namespaces(element: Any) -> Any:
    """Declaring by itself those that it had from the elements around it."""
    outer = element.parentNode
    while outer.nodeType == outer.ELEMENT_NODE:
        for name, value in outer.attributes.items():
            if name.startswith("xmlns:") and not element.hasAttribute(name):
                element.setAttribute(name, value)
        outer = outer.parentNode
    return element


class _Packet:
    """Raises ValueError for a damaged one. minidom keeps the prefixes, on which readers rely."""

    def __init__(self, xmp: bytes) -> None:
        from xml.dom import minidom
        from xml.parsers.expat import ExpatError

        if b"<!DOCTYPE" in xmp:
            raise ValueError(DAMAGED)
        try:
            self.document: Any = minidom.parseString(xmp.strip(b"\0 \t\r\n"))
            self.graph = self.document.getElementsByTagNameNS(_RDF, "RDF")[0]
            bytes(self)
        except (ExpatError, LookupError, RecursionError, ValueError):
            raise ValueError(DAMAGED) from None
        if not any(self.descriptions()):
            raise ValueError(DAMAGED)

    def __bytes__(self) -> bytes:
        return "".join(node.toxml() for node in self.document.childNodes).encode()

    def descriptions(self) -> Iterator[Any]:
        return iter([node for node in self.graph.childNodes if node.namespaceURI == _RDF])

    def _properties(self) -> Iterator[tuple[str, Any, Any]]:
        """Each one's full name, its description, and its element or attribute."""
        for description in self.descriptions():
            for node in [*description.attributes.values(), *description.childNodes]:
                if node.namespaceURI not in (None, _RDF, "http://www.w3.org/2000/xmlns/"):
                    yield node.namespaceURI + node.localName, description, node

    def sizes(self) -> dict[str, int]:
        return {
            name: len((node.nodeValue or "").encode() or node.nodeName.encode())
            if node.nodeType == node.ATTRIBUTE_NODE
            else len(node.toxml().encode())
            for name, _, node in self._properties()
        }

    def remove(self, is_unwanted: Callable[[str], bool]) -> list[str]:
        unwanted = [found for found in self._properties() if is_unwanted(found[0])]
        for _, description, node in unwanted:
            if node.nodeType == node.ATTRIBUTE_NODE:
                description.removeAttributeNode(node)
            else:
                description.removeChild(node)
        if unwanted:
            self._forget_unused_namespaces()
        return [name for name, _, _ in unwanted]

    def _forget_unused_namespaces(self) -> None:
        """Some readers take a namespace alone as the sign of a gain map."""
        elements = self.document.getElementsByTagName("*")
        used = {node.prefix for each in elements for node in (each, *each.attributes.values())}
        for element in elements:
            for node in list(element.attributes.values()):
                if node.prefix == "xmlns" and node.localName not in used:
                    element.removeAttributeNode(node)
