from __future__ import annotations

import os
import re
import zlib
from typing import Any, NamedTuple

from clvision import kernels
from clvision.core.errors import UsageError
from clvision.core.image import Kind, Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Define, Run, Source
from clvision.core.numbers import read_text
from clvision.core.op import Operands
from clvision.core.params import REQUIRED, Param, Sides, Values, reals
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.arithmetic._includes import with_headers
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.common.retyping import Retyping

# As in kernels/arithmetic/user_window.h.
_MAX_IMAGES = 4
_MAX_ARGS = 16
_SIDES = Sides(None, high=4096, help="How far the code reads, in place of the file's BORDER_SIZE.")
_SIGNATURE = re.compile(r"\b(?!void\b)\w+\s+sample\s*\(\s*(const\s+)?Here\b[\w\s]*\)")
_SCHEDULE = "arithmetic/user_schedule.h"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


class Code(NamedTuple):
    path: str
    text: str
    border_size: BorderSize
    program: str
    """The text with its headers in place."""


class CodeFile(Param[Code]):
    metavar = "FILE.cl"
    annotation = "str | PathLike[str]"
    positional = True
    option = "file"

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> Code:
        path = os.fspath(value)
        text = read_text(path)
        program = with_headers(path, text)
        code = _COMMENT.sub(" ", program)
        if not _SIGNATURE.search(code):
            raise ValueError(f"{path} must define `float sample(Here here)`")
        declared = re.search(r"^\s*#\s*define\s+BORDER_SIZE\b(.*)", code, re.MULTILINE)
        try:
            size = _SIDES.convert(declared[1].replace(",", " ")) if declared else BorderSize()
        except ValueError as error:
            raise ValueError(f"{path}, BORDER_SIZE: {error}") from None
        return Code(path, text, size, program)

    def canonical(self, value: Code) -> Any:
        return re.sub(r"(?m)^#line .*", "", value.program)

    def show(self, value: Any) -> str:
        return f"{value.path} ({zlib.crc32(value.text.encode()):08x})"


class Arguments(Values[tuple[float, ...]]):
    metavar = "X[,X...]"

    def convert(self, value: Any) -> tuple[float, ...]:
        values = reals(value)
        if len(values) > _MAX_ARGS:
            raise ValueError(f"there are {len(values)} numbers, and at most {_MAX_ARGS} fit")
        return tuple(map(float, values))


class Kernel(Bordered, Rounded, Retyping, WindowOp):
    """Run your own OpenCL C function on every sample.

    The file defines `float sample(Here here)`, which reads its neighbours with `at(here, dx, dy)`,
    and says how far with `#define BORDER_SIZE 1`. Reading further is an error. `here` also has
    `x`, `y`, `channel`, `width`, `height`, `channels`, `white` and `args`. The result is rounded
    and saturated, and NaN becomes 0 in an integer type. docs/own-operations.md has the rest.

    The file is a program that runs with your rights: use only files that you trust.
    """

    example = "kernel ../examples/emboss.cl --args 128 scene.png out.png"
    effort = 5
    operands = Operands(
        "Images that the code reads with `image_at`.", least=0, most=_MAX_IMAGES - 1, as_paths=False
    )
    file = CodeFile(REQUIRED, help="The file of OpenCL C.")
    args = Arguments((), help="Numbers for `here.args`; those not given are 0.")
    reach = _SIDES

    def border_size(self) -> BorderSize:
        return self.file.border_size if self.reach is None else self.reach

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        result = super().infer(image, *operands)
        return result._replace(kind=Kind.PICTURE) if result.kind is Kind.MASK else result

    def full_rows(self, image: Spec) -> bool:
        return True  # the code sees x and the width

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        images = [src, *operands, *[src] * _MAX_IMAGES][:_MAX_IMAGES]
        strayed = run.array("int32", 1, zeroed=True)
        defines = self._defines(dst.spec, [image.spec for image in images], 1 + len(operands))
        kernel = run.kernel(self._source(), "user_kernel", ROWS=4, **defines)
        full_image = src.image
        place, white = (src.top, full_image.height), float(full_image.white)
        border = self.kernel_border(full_image)
        kernel.over_pixels(
            dst.samples, dst.height, dst, *images, border, *place, strayed, white, *self.args
        )
        if run.read(strayed)[0]:
            raise UsageError(
                f"{self.file.path} read beyond its border size of "
                f"{_SIDES.show(self.border_size())}, or an image or channel that is not there; "
                "declare how far it reads with `#define BORDER_SIZE N`, and give images with --with"
            )

    def _source(self) -> Source:
        """The user's text under its own name, so that the compiler's errors point into it."""
        path = self.file.path
        lines = (
            '#include "arithmetic/user_window.h"',
            kernels.line_marker(path),
            self.file.program,
            "",
            f'#include "{_SCHEDULE}"',
            # A brace that was left open is only missed here.
            kernels.line_marker(path, len(self.file.text.splitlines())),
            "typedef int end_of_file;",
        )
        headers = dict.fromkeys(re.findall(r'(?m)^#line 1 "(.*)"', self.file.program))
        return Source(path, "\n".join(lines), users=(path, *headers, _SCHEDULE))

    def _defines(self, result: Spec, images: list[Spec], count: int) -> dict[str, Define]:
        defines: dict[str, Define] = {"OUT": result.type, "IMAGES": count, "HAS_USER_CODE": 1}
        for suffix, image in zip(("", "2", "3", "4"), images, strict=True):
            defines |= {f"T{suffix}": image.type, f"CHANNELS{suffix}": image.channels}
        for side, size in self.border_size()._asdict().items():
            defines[f"BORDER_{side.upper()}"] = size
        names = [f"arg{n}" for n in range(len(self.args))]
        return defines | {
            "TRUNCATE": self.truncates,
            "USER_PARAMETERS": ", ".join(["float white", *(f"float {name}" for name in names)]),
            "USER_ARGUMENTS": ", ".join(names) or "0",
        }
