"""`make test-gpu`. It imports only torch, torchvision, timm, transformers, scikit-learn, Pillow, numpy and pyarrow."""
