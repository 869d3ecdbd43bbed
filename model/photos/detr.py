"""DETR finds the boxes; each region's feature is its ResNet-50 backbone pooled over the box."""

import torch
import transformers
from PIL import Image
from torch import Tensor
from torchvision.ops import box_convert, roi_align
from torchvision.transforms.functional import normalize, to_tensor

from model.device import best_device
from model.errors import UserError
from model.photos.detector import PhotoSettings, Regions
from model.pretrained import loading

PUBLISHED_WEIGHTS = "facebook/detr-resnet-50"
IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_STD = [0.229, 0.224, 0.225]
# DETR was trained with a short side of 800 pixels and a long side of at most 1333.
LONG_SIDE_RATIO = 1333 / 800
BACKBONE_STRIDE = 32


class Detr:
    def __init__(self, settings: PhotoSettings) -> None:
        self.settings = settings
        self.device = best_device()
        self.network = _load(settings.weights or PUBLISHED_WEIGHTS).to(self.device).eval()
        self.network.model.backbone.register_forward_hook(self._keep_feature_map)

    def _keep_feature_map(self, _backbone: object, _inputs: object, stages: list[tuple[Tensor, Tensor]]) -> None:
        self.feature_map = stages[-1][0]

    @torch.inference_mode()
    def detect(self, photo: Image.Image) -> Regions:
        settings = self.settings
        scale = min(settings.size / min(photo.size), settings.size * LONG_SIDE_RATIO / max(photo.size))
        width, height = (max(BACKBONE_STRIDE, round(side * scale)) for side in photo.size)
        pixels = to_tensor(photo.resize((width, height), Image.Resampling.BILINEAR))
        found = self.network(pixel_values=normalize(pixels, IMAGENET_MEAN, IMAGENET_STD)[None].to(self.device))

        # The last class is "no object". Product shots often show no COCO object, hence the least number.
        confidences, classes = found.logits[0].softmax(1)[:, :-1].max(1)
        confident = int((confidences >= settings.min_confidence).sum())
        count = min(max(confident, settings.min_regions), settings.max_regions)
        best = confidences.argsort(descending=True, stable=True)[:count]
        boxes = box_convert(found.pred_boxes[0, best], "cxcywh", "xyxy").clamp(0, 1)
        rows, columns = self.feature_map.shape[2:]
        on_map = boxes * boxes.new_tensor([columns, rows, columns, rows])
        features = roi_align(self.feature_map, [on_map], output_size=2, sampling_ratio=4, aligned=True)
        return Regions(
            boxes.cpu().numpy(),
            [self.network.config.id2label[number] for number in classes[best].tolist()],
            confidences[best].cpu().numpy(),
            features.mean((2, 3)).half().cpu().numpy(),
        )


def _load(weights: str) -> transformers.DetrForObjectDetection:
    remedy = (
        "Set photos.weights to a folder or Hugging Face name of a DETR model, "
        "or rank without photos: --set photos.detector=none"
    )
    with loading(f"the DETR weights {weights!r}", remedy):
        network, report = transformers.DetrForObjectDetection.from_pretrained(weights, output_loading_info=True)
    if report["missing_keys"]:
        raise UserError(f"{weights!r} lacks some of DETR's weights, which would be left random. {remedy}")
    return network
