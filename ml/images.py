"""Any supported image file as one upright sRGB picture, for the browser and the encoder alike."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyvips
from PIL import Image

MAX_PIXELS = 500_000_000
MAX_BYTES = 2 * 1024**3
SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff"})
SMALL_SIDE = 448
TILE_SIZE = 1022
TILE_OVERLAP = 1

_FORMATS = {
    "jpegload_source": "jpg",
    "pngload_source": "png",
    "webpload_source": "webp",
    "tiffload_source": "tif",
}

# No other decoder is reachable, whatever a file claims to be.
pyvips.operation_block_set("VipsForeignLoad", True)
for _decoder in ("Jpeg", "Png", "Webp", "Tiff"):
    pyvips.operation_block_set(f"VipsForeignLoad{_decoder}", False)
pyvips.cache_set_max(0)  # every file is read once, and a cached one would stay open


class UnreadableImage(Exception):
    """Its text is the reason, fit to show to whoever brought the file."""


@dataclass(frozen=True)
class Bounds:
    """A limit on area rather than on a side, so that a long scroll keeps a legible height."""

    pixels: int
    longest_side: int

    def fit(self, width: int, height: int) -> tuple[int, int]:
        scale = min(1.0, math.sqrt(self.pixels / (width * height)), self.longest_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))


DISPLAY = Bounds(pixels=2_000_000, longest_side=12_000)
THUMBNAIL = Bounds(pixels=160_000, longest_side=1_200)


@dataclass(frozen=True)
class Picture:
    format: str
    width: int  # of the original, upright
    height: int
    display: bytes  # JPEG without metadata
    thumbnail: bytes


def opened_file(path: Path) -> io.BufferedReader:
    """The file, unless its size alone rules it out."""
    try:
        size = path.stat().st_size
        if size == 0:
            raise UnreadableImage("the file is empty")
        if size > MAX_BYTES:
            raise UnreadableImage(f"the file is over the limit of {MAX_BYTES // 1024**3} GB")
        return path.open("rb")
    except OSError as error:
        raise UnreadableImage(f"the file cannot be opened ({error.strerror})") from error


def read_picture(path: Path) -> Picture:
    """Decodes the whole file, so damage anywhere in it shows now."""
    with _opened(path) as original:
        display = original.upright_srgb(*DISPLAY.fit(*original.size)).copy_memory()
        width, height = THUMBNAIL.fit(*original.size)
        thumbnail = display.thumbnail_image(width, height=height, size="force", no_rotate=True)
        return Picture(
            original.format,
            *original.size,
            display=display.jpegsave_buffer(Q=90, keep="none"),
            thumbnail=thumbnail.jpegsave_buffer(Q=82, keep="none"),
        )


def decoded(display: bytes) -> Image.Image:
    """A display rendition as models take it. Raises OSError if it is damaged."""
    return Image.open(io.BytesIO(display), formats=["JPEG"]).convert("RGB")


def for_embedding(
    width: int, height: int, *, original: Callable[[], bytes], display: Callable[[], bytes]
) -> Image.Image:
    """Reads one of the two files, and raises OSError if that is damaged.

    The encoder hardly shrinks a small picture, and so would see JPEG's artefacts at any quality.
    """
    if min(width, height) >= SMALL_SIDE or width * height > DISPLAY.pixels:
        return decoded(display())
    try:
        content = original()  # held to the end: libvips reads lazily, and an image does not keep its source's bytes
        return Image.fromarray(_Original(pyvips.Source.new_from_memory(content)).upright_srgb(width, height).numpy())
    except (pyvips.Error, UnreadableImage) as error:
        raise OSError(error) from error


def file_for_embedding(path: Path, picture: Picture) -> Image.Image:
    return for_embedding(picture.width, picture.height, original=path.read_bytes, display=lambda: picture.display)


def write_tiles(path: Path, folder: Path) -> Path:
    """Cuts the full picture into a Deep Zoom pyramid; returns the folder of `LEVEL/COLUMN_ROW.jpg`."""
    with _opened(path) as original:
        original.upright_srgb(*original.size).dzsave(
            str(folder / "zoom"), tile_size=TILE_SIZE, overlap=TILE_OVERLAP, suffix=".jpg[Q=88]", keep="none"
        )
    return folder / "zoom_files"


class _Original:
    def __init__(self, source: pyvips.Source) -> None:
        loader = pyvips.vips_lib.vips_foreign_find_load_source(source.pointer)
        if loader == pyvips.ffi.NULL:
            pyvips.vips_lib.vips_error_clear()
            raise UnreadableImage("not a JPEG, PNG, WebP or TIFF image")
        # The limits here replace the decoders' own, which refuse a large scan saved as one strip.
        self._options = "fail_on=error" + ("" if b"Webp" in pyvips.ffi.string(loader) else ",unlimited=true")
        self._source = source
        header = pyvips.Image.new_from_source(source, self._options)
        if header.interpretation == "b-w" and header.format != "uchar":  # nothing says which value is white
            raise UnreadableImage("greyscale must have 8 or 16 bits, unsigned")
        self.format = _FORMATS[header.get("vips-loader")]
        on_its_side = header.get_typeof("orientation") and header.get("orientation") >= 5
        self.size = (header.height, header.width) if on_its_side else (header.width, header.height)
        self._needs_profile = bool(header.get_typeof("icc-profile-data")) or header.interpretation == "cmyk"

    def upright_srgb(self, width: int, height: int) -> pyvips.Image:
        image = pyvips.Image.thumbnail_source(
            self._source,
            width,
            height=height,
            size="force",
            option_string=self._options,
            **({"output_profile": "srgb"} if self._needs_profile else {}),
        ).colourspace("srgb")
        if image.hasalpha():
            image = image[:4].flatten(background=255)
        return image[:3].cast("uchar")


@contextmanager
def _opened(path: Path) -> Iterator[_Original]:
    # By descriptor, since libvips would read "sketch [2].jpg" as a name with options.
    with opened_file(path) as file:
        try:
            original = _Original(pyvips.Source.new_from_descriptor(file.fileno()))
            if (pixels := math.prod(original.size)) > MAX_PIXELS:
                raise UnreadableImage(f"{pixels / 1e6:,.0f} megapixels is over the limit of {MAX_PIXELS // 10**6}")
            yield original
        except pyvips.Error as error:
            cause = (error.detail or error.message).strip().splitlines()[0]
            raise UnreadableImage(f"the image is damaged, cut short or of a rare kind ({cause})") from error
