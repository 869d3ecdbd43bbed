"""DETR finds the boxes; each region's feature is its ResNet-50 backbone pooled over the box."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from torch import Tensor
from torchvision.ops import box_convert, roi_align
from torchvision.transforms.functional import normalize

from model.device import half_precision
from model.errors import UserError
from model.photos.detector import PhotoSettings, Regions
from model.pretrained import from_cache_or_hub, loading

PUBLISHED_WEIGHTS = "facebook/detr-resnet-50"
IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_STD = [0.229, 0.224, 0.225]


class Detr:
    def __init__(self, settings: PhotoSettings, device: torch.device) -> None:
        self.settings = settings
        self.device = device
        self.network = _load(settings.weights or PUBLISHED_WEIGHTS).to(device).eval()
        self.network.model.backbone.register_forward_hook(self._keep_feature_maps)

    def _keep_feature_maps(self, _backbone: object, _inputs: object, stages: list[tuple[Tensor, Tensor]]) -> None:
        self.feature_maps = stages[-1][0].float()

    @torch.inference_mode()
    def detect(self, photos: Sequence[np.ndarray]) -> list[Regions]:
        pixels = torch.from_numpy(np.stack(photos)).to(self.device).permute(0, 3, 1, 2).contiguous() / 255
        with half_precision(self.device):
            found = self.network(pixel_values=normalize(pixels, IMAGENET_MEAN, IMAGENET_STD))

        # The last class is "no object".
        likeliest = found.logits.float().softmax(2)[:, :, :-1].max(2)
        confidences = likeliest.values.cpu().numpy()
        classes = likeliest.indices.cpu().numpy()
        boxes = box_convert(found.pred_boxes.float(), "cxcywh", "xyxy").clamp(0, 1).cpu().numpy()
        kept = [(photo, self.settings.kept(confidences[photo])) for photo in range(len(photos))]
        rows, columns = self.feature_maps.shape[2:]
        scale = np.array([columns, rows] * 2, np.float32)
        on_maps = np.concatenate([np.insert(boxes[best] * scale, 0, best[0], axis=1) for best in kept])
        pooled = roi_align(self.feature_maps, pixels.new_tensor(on_maps), output_size=2, sampling_ratio=4, aligned=True)
        features = pooled.mean((2, 3)).half().cpu().split([len(regions) for _, regions in kept])
        names = self.network.config.id2label
        return [
            Regions(boxes[best], [names[number] for number in classes[best].tolist()], confidences[best], own.numpy())
            for best, own in zip(kept, features, strict=True)
        ]


def _load(weights: str) -> transformers.DetrForObjectDetection:
    remedy = (
        "Set photos.weights to a folder or Hugging Face name of a DETR model, "
        "or rank without photos: --set photos.detector=none"
    )
    with loading(f"the DETR weights {weights!r}", remedy):
        load = transformers.DetrForObjectDetection.from_pretrained
        network, report = from_cache_or_hub(load, weights, output_loading_info=True)
    if report["missing_keys"]:
        raise UserError(f"{weights!r} lacks some of DETR's weights, which would be left random. {remedy}")
    return network
