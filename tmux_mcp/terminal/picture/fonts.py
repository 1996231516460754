"""Finds the machine's fonts, and the first of them that has a given character."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import ImageFont

FONT_FOLDERS = (
    "~/.local/share/fonts",
    "~/.fonts",
    "~/.nix-profile/share/fonts",
    "~/Library/Fonts",
    "/usr/local/share/fonts",
    "/usr/share/fonts",
    "/run/current-system/sw/share/X11/fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
)


class Family(NamedTuple):
    """The files of one font, regular and bold."""

    file: str
    bold_file: str = ""
    bold_index: int = 0  # the bold face's place in a collection
    bitmap_size: int = 0  # colour emoji fonts load only at a size that they hold


TEXT_FAMILIES = (
    Family("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"),
    Family("Menlo.ttc", "Menlo.ttc", bold_index=1),
    Family("LiberationMono-Regular.ttf", "LiberationMono-Bold.ttf"),
    Family("NotoSansMono-Regular.ttf", "NotoSansMono-Bold.ttf"),
    Family("UbuntuMono-R.ttf", "UbuntuMono-B.ttf"),
    *map(Family, ("NotoSansMono[wght].ttf", "AdwaitaMono-Regular.ttf", "Monaco.ttf", "FreeMono.ttf")),
    *map(Family, ("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansSymbols2-Regular.ttf", "Apple Symbols.ttf")),
    *map(Family, ("NotoSansCJK-Regular.ttc", "NotoSansCJK-VF.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc")),
    *map(Family, ("DroidSansFallbackFull.ttf", "Hiragino Sans GB.ttc", "PingFang.ttc", "AppleSDGothicNeo.ttc")),
    *map(Family, ("SymbolsNerdFontMono-Regular.ttf", "Arial Unicode.ttf", "Symbola_hint.ttf", "unifont.otf")),
)
EMOJI_FAMILIES = (Family("NotoColorEmoji.ttf", bitmap_size=109), Family("Apple Color Emoji.ttc", bitmap_size=160))
NONCHARACTER = "\U0010ffff"


class Face:
    """One opened font, which can tell whether it has a character."""

    def __init__(self, font: ImageFont.FreeTypeFont, *, is_bold: bool = False, is_coloured: bool = False) -> None:
        self.font, self.is_bold, self.is_coloured = font, is_bold, is_coloured
        self._placeholder = self._fingerprint(NONCHARACTER)

    def has(self, character: str) -> bool:
        """Pillow shows no character map, but a missing character comes out as the font's placeholder."""
        try:
            return self._fingerprint(character) != self._placeholder
        except OSError:  # a damaged glyph
            return False

    def _fingerprint(self, character: str) -> object:
        mask = self.font.getmask(character, "L")
        return mask.size, mask.histogram() if all(mask.size) else None


class Fonts:
    """Chooses a font for each character of one picture. A font is opened only when a character needs it."""

    def __init__(self, size: float) -> None:
        self._size = size
        self._paths = _installed(tuple(map(os.path.expanduser, FONT_FOLDERS)))
        self._opened: dict[tuple[Family, bool], Face | None] = {}
        built_in = ImageFont.load_default(size)
        self._last_resort = [Face(built_in)] if isinstance(built_in, ImageFont.FreeTypeFont) else []

    def face_for(self, character: str, *, bold: bool, wide: bool) -> Face | None:
        families = EMOJI_FAMILIES + TEXT_FAMILIES if wide else TEXT_FAMILIES + EMOJI_FAMILIES
        return next((face for face in self._faces(families, bold) if face.has(character)), None)

    def _faces(self, families: tuple[Family, ...], bold: bool) -> Iterator[Face]:
        for family in families:
            for key in ((family, True), (family, False)) if bold else ((family, False),):
                if key not in self._opened:
                    self._opened[key] = self._open(*key)
                if face := self._opened[key]:
                    yield face
        yield from self._last_resort

    def _open(self, family: Family, bold: bool) -> Face | None:
        file, index = (family.bold_file, family.bold_index) if bold else (family.file, 0)
        if file not in self._paths:
            return None
        try:
            size = family.bitmap_size or self._size
            font = ImageFont.FreeTypeFont(self._paths[file], size, index, layout_engine=ImageFont.Layout.BASIC)
            return Face(font, is_bold=bold, is_coloured=bool(family.bitmap_size))
        except OSError:  # damaged, or in a format that this FreeType lacks
            return None


@cache
def _installed(folders: tuple[str, ...]) -> dict[str, Path]:
    """Maps file names to paths. An earlier folder wins."""
    return {name: Path(root, name) for folder in folders[::-1] for root, _, names in os.walk(folder) for name in names}
