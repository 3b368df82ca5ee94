"""Lines and boxes at given pixels, straight on matplotlib's renderer, and Pillow's text over them.

Matplotlib's figures and axes take several times as long to set up as the drawing takes, and its
text several times as long as Pillow's.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import Any

_DPI = 110
# Large, because it is read on a phone.
_FONT_SIZE = 14

_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Noto Sans CJK JP",  # the name under which Debian's collection of all the variants loads
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
)

_CHINESE = re.compile(
    "([\u2e80-\ud7ff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]+)"
)

# From the top left corner.
Point = tuple[float, float]


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float = 1.5
    # On and off in turn, in widths.
    dashes: tuple[float, ...] = ()
    alpha: float = 1


def font_families() -> list[str]:
    """The second is for Chinese, if the machine has one."""
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]]


def text_width(text: str) -> int:
    return sum(1 if character.isascii() else 2 for character in text)


class Canvas:
    def __init__(self, width: int, height: int, families: list[str]) -> None:
        from matplotlib.backends.backend_agg import RendererAgg

        self._renderer: Any = RendererAgg(width, height, _DPI)  # type: ignore[no-untyped-call]
        self._height, self._families = height, families
        self._texts: list[tuple[Point, str, Any, str]] = []
        self._pixels().fill(255)

    def line(self, points: Sequence[Point], pen: Pen) -> None:
        """One point alone is a dot."""
        from matplotlib.path import Path

        context = self._renderer.new_gc()
        context.set_foreground(pen.colour)
        context.set_alpha(pen.alpha)
        context.set_linewidth(pen.width)
        if pen.dashes:
            context.set_dashes(0, [length * pen.width for length in pen.dashes])
        path = Path(points)
        if len(points) == 1:
            path = Path.circle(points[0], 2.5)
            context.set_linewidth(3.5)
        self._draw(context, path)

    def box(self, corner: Point, width: float, height: float, colour: str) -> None:
        from matplotlib.colors import to_rgb
        from matplotlib.path import Path

        context = self._renderer.new_gc()
        context.set_linewidth(0)
        x, y = corner
        path = Path([(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)])
        self._draw(context, path, to_rgb(colour))

    def text(
        self,
        at: Point,
        text: str,
        *,
        size: float = _FONT_SIZE,
        align: float = 0,
        colour: str = "black",
    ) -> float:
        """`at` is on the baseline: at the text's start, or with `align` 1 at its end. Gives the
        x at which the text ends."""
        fonts = cycle(_font(family, size) for family in self._families)
        # Chinese and the rest alternate, as the fonts do.
        parts = list(zip(_CHINESE.split(" ".join(text.split())), fonts, strict=False))
        widths: list[float] = [font.getlength(part) for part, font in parts]
        x = at[0] - align * sum(widths)
        for (part, font), width in zip(parts, widths, strict=True):
            self._texts.append(((round(x), round(at[1])), part, font, colour))
            x += width
        return x

    def png(self) -> bytes:
        from PIL import Image, ImageDraw

        picture = Image.fromarray(self._pixels()).convert("RGB")
        writer = ImageDraw.Draw(picture)
        for at, text, font, colour in self._texts:
            writer.text(at, text, colour, font, anchor="ls")
        file = io.BytesIO()
        # With a palette it takes half the time, and a third of the bytes.
        picture.quantize(method=Image.Quantize.FASTOCTREE).save(file, "png", compress_level=2)
        return file.getvalue()

    def _draw(self, context: Any, path: Any, fill: object = None) -> None:
        from matplotlib.transforms import Affine2D

        upright = Affine2D().scale(1, -1).translate(0, self._height)
        self._renderer.draw_path(context, path, upright, fill)

    def _pixels(self) -> Any:
        import numpy as np

        return np.asarray(self._renderer.buffer_rgba())


@cache
def _font(family: str, points: float) -> Any:
    from matplotlib.font_manager import FontProperties, findfont
    from PIL import ImageFont

    found = findfont(FontProperties(family=[family]))
    pixels = points * _DPI / 72
    return ImageFont.truetype(found.path, pixels, found.face_index, "", ImageFont.Layout.BASIC)
