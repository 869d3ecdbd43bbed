"""Seeded weights for Faster R-CNN, where the published ones cannot be had. They detect nothing real.

python benchmarks/seeded_weights.py FILE.pth
"""

import sys
from pathlib import Path

import torch
from detectron2.modeling import build_model

from model.photos.detector import PhotoSettings
from model.photos.faster_rcnn import configuration


def write_seeded_weights(path: Path) -> Path:
    torch.manual_seed(0)
    weights = build_model(configuration(PhotoSettings(), torch.device("cpu"))).state_dict()
    # As they start, a hundred layers with frozen norms overflow, and every score is alike.
    scales = {"stem.conv1.norm.weight": 0.05, "conv3.norm.weight": 0.1, "cls_score.weight": 5, "bbox_pred.weight": 10}
    for name, tensor in weights.items():
        tensor *= next((scale for ending, scale in scales.items() if name.endswith(ending)), 1)
    torch.save({"model": weights}, path)
    return path


if __name__ == "__main__":
    write_seeded_weights(Path(sys.argv[1]))
