from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from torchvision.ops import box_convert
from transformers import DetrImageProcessor

from model.device import best_device
from model.errors import UserError
from model.photos.batches import Batcher
from model.photos.decoding import BadPhotoError, decode
from model.photos.detector import PhotoSettings
from model.photos.detr import PUBLISHED_WEIGHTS
from model.photos.loading import load_detector

CPU = torch.device("cpu")


def detect(detector, photo):
    return detector.detect([detector.settings.resized(photo)])[0]


@pytest.fixture(scope="module")
def detr():
    return load_detector(PhotoSettings(size=192, min_regions=3, max_regions=5), CPU)


def clock(left):
    photo = Image.new("RGB", (288, 192), "white")
    pen = ImageDraw.Draw(photo)
    pen.ellipse((left, 40, left + 110, 150), "ivory", "black", 6)
    pen.line([(left + 55, 55), (left + 55, 95), (left + 85, 105)], "black", 4)
    return photo


def test_boxes_and_classes_equal_those_of_the_librarys_own_inference(detr):
    found = detect(detr, clock(20))
    inputs = DetrImageProcessor.from_pretrained(PUBLISHED_WEIGHTS)(clock(20), do_resize=False, return_tensors="pt")
    with torch.inference_mode():
        output = detr.network(**inputs.to(detr.device))
    confidences, best = output.logits[0].softmax(1)[:, :-1].max(1).values.topk(len(found.boxes))
    np.testing.assert_allclose(found.confidences, confidences.cpu(), atol=1e-3)
    np.testing.assert_allclose(
        found.boxes, box_convert(output.pred_boxes[0, best], "cxcywh", "xyxy").clamp(0, 1).cpu(), atol=1e-3
    )


@pytest.mark.parametrize("left", [20, 160])
def test_the_published_weights_box_the_one_object(detr, left):
    found = detect(detr, clock(left))
    assert found.boxes[0] * [288, 192, 288, 192] == pytest.approx([left, 40, left + 110, 150], abs=12)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (100, 100)])
def test_a_blank_photo_of_any_shape_keeps_the_least_number_of_regions(detr, size):
    found = detect(detr, Image.new("RGB", size, "white"))
    assert 3 <= len(found.classes) <= 5
    assert found.features.shape == (len(found.classes), 2048)
    assert np.isfinite(found.features).all()


@pytest.fixture
def album(tmp_path):
    photos = [clock(20), clock(90).rotate(90, expand=True), clock(160), clock(60), clock(120)]
    for number, photo in enumerate(photos):
        photo.save(tmp_path / f"{number}.png")
    return photos, [tmp_path / f"{name}.png" for name in (*range(5), "gone")]


def test_batches_of_one_shape_shrink_when_memory_runs_out_and_change_no_region(detr, album):
    photos, paths = album
    batches = []

    def cramped(batch):
        batches.append(len(batch))
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return detr.detect(batch)

    room, batcher = 2, Batcher(SimpleNamespace(settings=detr.settings, device=CPU, detect=cramped), 4)
    *found, gone = batcher.detect(paths)
    assert (batches, gone) == ([4, 2, 2, 1], "missing")
    for regions, alone in zip(found, (detect(detr, photo) for photo in photos), strict=True):
        np.testing.assert_allclose(regions.boxes, alone.boxes, atol=1e-3)
        np.testing.assert_allclose(regions.features, alone.features, atol=1e-2)
    room = 0
    with pytest.raises(UserError, match=r"lower photos\.size"):
        batcher.detect(paths)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_half_precision_on_a_gpu_finds_the_same_best_region(detr, album):
    photos, paths = album
    found = Batcher(load_detector(detr.settings, best_device("cuda"))).detect(paths[:-1])
    for regions, alone in zip(found, (detect(detr, photo) for photo in photos), strict=True):
        np.testing.assert_allclose(regions.boxes[0], alone.boxes[0], atol=0.02)
        assert np.corrcoef(regions.features[0], alone.features[0])[0, 1] > 0.99


def test_faster_rcnn_without_detectron2_names_the_environment_file(monkeypatch):
    monkeypatch.setattr("model.photos.loading.has_detectron2", lambda: False)
    with pytest.raises(UserError, match=r"environment\.yml"):
        load_detector(PhotoSettings("faster-rcnn"), CPU)


def test_missing_weights_name_the_setting(tmp_path):
    with pytest.raises(UserError, match=r"photos\.weights"):
        load_detector(PhotoSettings(weights=str(tmp_path)), CPU)


@pytest.mark.parametrize(
    ("mode", "colour", "name", "seen"),
    [
        ("L", 128, "grey.jpg", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "print.jpg", (255, 0, 0)),
        ("RGBA", (0, 0, 0, 0), "clear.png", (255, 255, 255)),
        ("P", (0, 0, 255), "palette.gif", (0, 0, 255)),
        ("I;16", 32768, "deep.png", (128, 128, 128)),
        ("RGB", (0, 200, 0), "new.webp", (0, 200, 0)),
    ],
)
def test_colour_modes(tmp_path, mode, colour, name, seen):
    Image.new(mode, (8, 8), colour).save(tmp_path / name)
    assert decode(tmp_path / name).getpixel((4, 4)) == pytest.approx(seen, abs=4)


def test_exif_rotation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 10)).save(tmp_path / "turned.jpg", exif=exif)
    assert decode(tmp_path / "turned.jpg").size == (10, 40)


def test_an_animation_is_its_first_frame(tmp_path):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    first.save(tmp_path / "moving.gif", save_all=True, append_images=[second])
    assert decode(tmp_path / "moving.gif").getpixel((4, 4)) == (255, 0, 0)


def test_bad_photos_have_a_status(tmp_path):
    clock(20).save(tmp_path / "whole.jpg")
    (tmp_path / "damaged").write_bytes((tmp_path / "whole.jpg").read_bytes()[:1500])
    (tmp_path / "not an image").write_text("<html>404</html>")
    Image.new("1", (9000, 9000)).save(tmp_path / "too large", "PNG")
    for status in ("damaged", "not an image", "too large", "missing"):
        with pytest.raises(BadPhotoError, match=status):
            decode(tmp_path / status)
