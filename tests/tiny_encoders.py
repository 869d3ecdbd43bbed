"""A BERT and a DINOv2 with seeded weights, saved as Hugging Face saves them. They understand nothing."""

import os
import string

import torch
import transformers

CHARACTERS = string.ascii_lowercase + string.digits
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,!?'", *CHARACTERS, *(f"##{one}" for one in CHARACTERS)]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def write_encoders(folder):
    """Returns the settings that use them."""
    text, photos = folder / "sentence encoder", folder / "photo encoder"
    torch.manual_seed(0)
    transformers.BertTokenizer({piece: number for number, piece in enumerate(PIECES)}).save_pretrained(text)
    config = transformers.BertConfig(vocab_size=len(PIECES), intermediate_size=16, max_position_embeddings=128, **SIZES)
    transformers.BertModel(config).save_pretrained(text)
    transformers.BitImageProcessor().save_pretrained(photos)
    transformers.Dinov2Model(transformers.Dinov2Config(patch_size=14, mlp_ratio=1, **SIZES)).save_pretrained(photos)
    # A folder is known by its files' times, and an archive keeps only whole seconds.
    for file in (*text.iterdir(), *photos.iterdir()):
        os.utime(file, (1_700_000_000, 1_700_000_000))
    return {"encoders.enabled": True, "encoders.text": str(text), "encoders.photos": str(photos)}


def as_options(settings):
    """Returns settings as the words of a command line."""
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
