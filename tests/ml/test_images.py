import io
import struct
import zlib

import numpy as np
import pytest
import pyvips
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from ml import images
from ml.images import DISPLAY, UnreadableImage, decoded, file_for_embedding, for_embedding, read_picture, write_tiles

QUADRANTS = np.array([[(200, 40, 40), (40, 160, 60)], [(50, 70, 190), (230, 220, 120)]], np.uint8)


def quadrants():
    return Image.fromarray(QUADRANTS).resize((120, 80), Image.Resampling.NEAREST)


def colours(image):
    """From the middle of each quadrant."""
    pixels = np.asarray(image.convert("RGB"), int)
    height, width, _ = pixels.shape
    return pixels[np.ix_([height // 4, 3 * height // 4], [width // 4, 3 * width // 4])]


def shown(path):
    image = Image.open(io.BytesIO(read_picture(path).display))
    assert image.mode == "RGB"
    return image


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "sketch [2].jpg", "北斎 é.png"])
def test_every_format_shows_the_same_picture(tmp_path, name):
    quadrants().save(tmp_path / name, quality=95) if "tif" not in name else quadrants().save(tmp_path / name)
    assert colours(shown(tmp_path / name)) == pytest.approx(QUADRANTS, abs=4)


def test_the_format_is_read_from_the_content(tmp_path):
    quadrants().save(tmp_path / "misnamed.jpg", "PNG")
    assert read_picture(tmp_path / "misnamed.jpg").format == "png"


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_orientation_is_applied(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"a.{suffix}"
    quadrants().save(path, exif=exif)
    reference = quadrants()
    reference.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(reference)

    picture = read_picture(path)

    assert (picture.width, picture.height) == shown(path).size == upright.size
    assert Image.open(io.BytesIO(picture.thumbnail)).size == upright.size
    assert colours(shown(path)) == pytest.approx(colours(upright), abs=6)


def test_renditions_carry_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "The Real Title"
    quadrants().save(tmp_path / "a.jpg", exif=exif, comment="The Real Title")
    picture = read_picture(tmp_path / "a.jpg")
    assert b"Real Title" not in picture.display + picture.thumbnail


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize("profile", ["p3", "cmyk"])
def test_an_embedded_profile_is_honoured(tmp_path, profile, suffix):
    path = tmp_path / f"a.{suffix}"
    srgb = pyvips.Image.new_from_array(np.asarray(quadrants()), interpretation="srgb")
    srgb.icc_transform(profile, input_profile="srgb").write_to_file(str(path), Q=98)
    stored = Image.open(path)
    embedded = ImageCms.ImageCmsProfile(io.BytesIO(stored.info["icc_profile"]))
    expected = ImageCms.profileToProfile(
        stored, embedded, ImageCms.createProfile("sRGB"), ImageCms.Intent.RELATIVE_COLORIMETRIC, "RGB"
    )
    assert colours(stored) != pytest.approx(colours(expected), abs=8), "the profile must matter"
    assert colours(shown(path)) == pytest.approx(colours(expected), abs=6)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk_without_a_profile_keeps_its_hues(tmp_path, suffix):
    quadrants().convert("CMYK").save(tmp_path / f"a.{suffix}")
    strongest_channels = colours(shown(tmp_path / f"a.{suffix}")).argmax(axis=2)
    assert strongest_channels.tolist() == [[0, 1], [2, 0]]


def test_a_damaged_profile_does_not_cost_the_picture(tmp_path):
    quadrants().save(tmp_path / "a.jpg", icc_profile=b"not a profile" * 20, quality=95)
    assert colours(shown(tmp_path / "a.jpg")) == pytest.approx(QUADRANTS, abs=4)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("with_profile", [False, True])
def test_sixteen_bits_are_scaled_not_clipped(tmp_path, suffix, with_profile):
    deep = pyvips.Image.new_from_array(np.asarray(quadrants()).astype(np.uint16) * 257, interpretation="rgb16")
    deep.write_to_file(str(tmp_path / f"colour.{suffix}"), **({"profile": "srgb"} if with_profile else {}))
    Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)).save(tmp_path / f"grey.{suffix}")
    assert colours(shown(tmp_path / f"colour.{suffix}")) == pytest.approx(QUADRANTS, abs=4)
    assert colours(shown(tmp_path / f"grey.{suffix}")) == pytest.approx(100, abs=2)


@pytest.mark.parametrize("mode", ["L", "P", "1", "YCbCr"])
def test_other_colour_modes(tmp_path, mode):
    image = quadrants().convert(mode, dither=Image.Dither.NONE)
    image.save(tmp_path / "a.tif", **({"compression": "jpeg"} if mode == "YCbCr" else {}))
    assert colours(shown(tmp_path / "a.tif")) == pytest.approx(colours(image), abs=12)


@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", "png"), ("RGBA", "webp"), ("RGBA", "tif"), ("LA", "png")])
def test_transparency_shows_white(tmp_path, mode, suffix):
    image = Image.new(mode, (64, 64))
    image.paste(Image.new("RGBA", (32, 64), (90, 90, 90, 255)).convert(mode))
    image.save(tmp_path / f"a.{suffix}")
    assert colours(shown(tmp_path / f"a.{suffix}"))[0] == pytest.approx(np.array([[90] * 3, [255] * 3]), abs=3)


def test_a_200_megapixel_scan_in_one_strip(tmp_path):
    scan = (pyvips.Image.black(16_400, 12_200, bands=3) + [200, 40, 40]).cast("uchar").copy(interpretation="srgb")  # noqa: RUF005
    scan.tiffsave(str(tmp_path / "scan.tif"), compression="deflate", level=1, tile_height=12_200)
    picture = read_picture(tmp_path / "scan.tif")
    assert (picture.width, picture.height) == (16_400, 12_200)
    assert colours(Image.open(io.BytesIO(picture.display)))[0, 0] == pytest.approx([200, 40, 40], abs=3)


def test_a_scroll_longer_than_a_jpeg_can_be_stays_legible_and_zooms(tmp_path):
    Image.new("RGB", (90_000, 600), (220, 200, 160)).save(tmp_path / "scroll.png")
    assert shown(tmp_path / "scroll.png").size == (12_000, 80)
    finest = write_tiles(tmp_path / "scroll.png", tmp_path) / "17"
    assert len(list(finest.iterdir())) == 89
    assert Image.open(finest / "0_0.jpg").size == (1023, 600)


@given(st.integers(1, 300_000), st.integers(1, 300_000))
def test_a_rendition_fits_its_bounds_and_is_never_enlarged(width, height):
    fitted = DISPLAY.fit(width, height)
    assert 1 <= fitted[0] <= min(width, DISPLAY.longest_side)
    assert 1 <= fitted[1] <= min(height, DISPLAY.longest_side)
    assert fitted[0] * fitted[1] <= DISPLAY.pixels * 1.01


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_truncated_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableImage, match="damaged, cut short"):
        read_picture(path)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a JPEG, PNG, WebP or TIFF"),
        (b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "not a JPEG, PNG, WebP or TIFF"),
        (b"GIF89a\x01\x00\x01\x00\x00\x00\x00;", "not a JPEG, PNG, WebP or TIFF"),
    ],
)
def test_what_is_no_picture_is_refused_with_its_reason(tmp_path, content, reason):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(UnreadableImage, match=reason):
        read_picture(tmp_path / "a.jpg")


def test_floating_point_greyscale_is_refused_rather_than_shown_black(tmp_path):
    Image.fromarray(np.full((9, 9), 0.5, np.float32)).save(tmp_path / "x-ray.tif")
    with pytest.raises(UnreadableImage, match="8 or 16 bits"):
        read_picture(tmp_path / "x-ray.tif")


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    quadrants().save(tmp_path / "a.png")
    content = bytearray((tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", 30_000, 20_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(UnreadableImage, match="600 megapixels is over the limit of 500"):
        read_picture(tmp_path / "a.png")


def test_too_many_bytes_are_refused_unread(tmp_path):
    with (tmp_path / "a.tif").open("wb") as file:
        file.truncate(images.MAX_BYTES + 1)
    with pytest.raises(UnreadableImage, match="over the limit of 2 GB"):
        read_picture(tmp_path / "a.tif")


@pytest.mark.parametrize("size", [(224, 300), (1, 1), (1, 9), (447, 3000)])
def test_a_small_picture_reaches_the_encoder_upright_and_unchanged(tmp_path, size):
    grain, exif = np.random.default_rng(0).integers(100, 156, (*size, 3), np.uint8), Image.Exif()
    exif[0x0112] = 6  # lying on its left side
    Image.fromarray(np.rot90(grain)).save(path := tmp_path / "small.png", exif=exif)
    assert np.array_equal(file_for_embedding(path, read_picture(path)), grain)


@pytest.mark.parametrize("size", [(448, 448), (400, 6000)])
def test_a_large_picture_is_not_decoded_a_second_time(tmp_path, size):
    Image.new("RGB", size, "teal").save(path := tmp_path / "large.png")
    picture = read_picture(path)
    path.unlink()
    assert file_for_embedding(path, picture) == decoded(picture.display)


@pytest.mark.parametrize("kind", ["jpeg", "png", "tiff", "webp"])
def test_an_original_is_read_before_its_memory_is_given_up(kind):
    class Reused(bytearray):
        def __del__(self):
            self[:] = bytes(len(self))

    quadrants().save(file := io.BytesIO(), kind)
    read = for_embedding(*quadrants().size, original=lambda: Reused(file.getvalue()), display=None)
    assert np.abs(colours(read) - QUADRANTS).max() < 8
