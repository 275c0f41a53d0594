"""Options that mean the same in every step that has them."""

from __future__ import annotations

from clvision.core.border import KERNEL_MODES, Border
from clvision.core.errors import UsageError
from clvision.core.image import Spec
from clvision.core.op import Op
from clvision.core.params import Choice, Pixel

BORDER_MODES = (*KERNEL_MODES, "undefined")


def border_option(default: str, modes: tuple[str, ...] = BORDER_MODES) -> Choice[str]:
    return Choice(default, modes, help="What lies outside the image.")


class Bordered(Op):
    """`--border` and `--border-value`. For another default, redeclare `border`."""

    border = border_option("replicate")
    border_value = Pixel((0,), help="The value outside the image; implies --border constant.")

    def check(self) -> None:
        super().check()
        if "border_value" in self.given and self.given.get("border", "constant") != "constant":
            raise UsageError(f"{self.name} --border-value has no use with --border {self.border}")

    def border_mode(self) -> str:
        return "constant" if "border_value" in self.given else self.border

    def check_border_value(self, image: Spec) -> None:
        """Raise ImageError unless it suits the image. Called by `infer`, so before any work."""
        self.kernel_border(image)

    def kernel_border(self, image: Spec) -> Border:
        """The kernel's argument. Under `undefined` any rule will do, as that part is blanked."""
        mode = self.border_mode()
        if mode == "constant":
            return Border(mode, image.pixel(self.border_value, "--border-value"), image.type)
        return Border(mode if mode in KERNEL_MODES else "replicate")


class Rounded(Op):
    rounding = Choice(
        "nearest",
        ("nearest", "truncate"),
        help="To the nearest integer, halves up; or towards zero, as the Arm library does.",
    )

    @property
    def truncates(self) -> bool:
        return self.rounding == "truncate"
