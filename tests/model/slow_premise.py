"""The paper's equations, one loop at a time in double precision. It shares only the weights and the random draws."""

import math

import numpy as np

from model.premise.refinement import priorities


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


class SlowPremise:
    def __init__(self, network):
        self.weights = {name: tensor.double().numpy() for name, tensor in network.state_dict().items()}
        self.settings, self.inputs = network.settings, network.inputs

    def linear(self, name, x):
        return self.weights[f"{name}.weight"] @ x + self.weights[f"{name}.bias"]

    def norm(self, name, x):
        return (x - x.mean()) / math.sqrt(x.var() + 1e-5) * self.weights[f"{name}.weight"] + self.weights[
            f"{name}.bias"
        ]

    def standard(self, name, x):
        return (x.astype(float) - self.weights[f"{name}.mean"]) / self.weights[f"{name}.spread"]

    def gru(self, words):
        w = {name: self.weights[f"context.gru.{name}_l0"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")}
        state, states = np.zeros(self.settings.text_size), []
        for word in words:
            word_reset, word_update, word_new = np.split(w["weight_ih"] @ word + w["bias_ih"], 3)
            state_reset, state_update, state_new = np.split(w["weight_hh"] @ state + w["bias_hh"], 3)
            reset, update = sigmoid(word_reset + state_reset), sigmoid(word_update + state_update)
            state = (1 - update) * np.tanh(word_new + reset * state_new) + update * state
            states.append(state)
        return states

    def transformer_layer(self, name, rows):
        queries, keys, values = zip(
            *(np.split(self.linear(f"{name}.query_key_value", row), 3) for row in rows), strict=True
        )
        outputs = []
        for row, query in zip(rows, queries, strict=True):
            mixed = []
            for head in np.split(np.arange(len(row)), self.settings.heads):
                attention = softmax(np.array([query[head] @ key[head] / math.sqrt(len(head)) for key in keys]))
                mixed.extend(sum(share * value[head] for share, value in zip(attention, values, strict=True)))
            row = self.norm(f"{name}.attention_norm", row + self.linear(f"{name}.attention_out", np.array(mixed)))
            hidden = np.maximum(self.linear(f"{name}.feedforward.0", row), 0)
            outputs.append(self.norm(f"{name}.feedforward_norm", row + self.linear(f"{name}.feedforward.2", hidden)))
        return outputs

    def aggregate(self, name, items):
        """Equation 3."""
        rows = [self.weights[f"{name}.head"][0], *items]
        if name.startswith("text"):
            rows = [row + self.weights[f"{name}.positions"][place] for place, row in enumerate(rows)]
        for layer in range(self.settings.layers):
            rows = self.transformer_layer(f"{name}.layers.{layer}", rows)
        return rows[0], rows[1:]

    def refine(self, rows, seed):
        """Algorithm 1."""
        count = math.ceil(math.sqrt(self.settings.top_k))
        draws = priorities(np.full(len(rows), seed, np.uint64), np.arange(len(rows)))
        centres = [rows[row] for row in np.argsort(draws)[:count]]
        if len(rows) <= count * self.settings.cluster_size:
            return centres
        for _ in range(self.settings.lloyd_steps):
            clusters = [[] for _ in centres]
            for row in rows:
                clusters[np.argmin([np.linalg.norm(row - centre) for centre in centres])].append(row)
            centres = [np.mean(members, 0) if members else old for members, old in zip(clusters, centres, strict=True)]
        return centres

    def matrix(self, name, groups, seed, scales):
        lowest, heads = [], []
        for group in groups:
            head, outputs = self.aggregate(f"{name}.first", group)
            heads.append(head)
            lowest += outputs
        rows = []
        if scales[0] in self.settings.scales:
            rows += self.refine(lowest, seed)
        if scales[1] in self.settings.scales:
            rows += heads
        if scales[2] in self.settings.scales:
            rows += self.aggregate(f"{name}.second", heads)[1]
        return [self.linear(f"{name}.shared_space", row) for row in rows]

    def text(self, document, examples):
        sentences = [
            self.gru([self.standard("words", examples.word_vectors[w]) for w in s]) for s in document["sentences"]
        ]
        return self.matrix("text", sentences, document["text_seed"], ("tokens", "sentences", "sentence_ngrams"))

    def photos(self, document, examples, side):
        if "region_embedding.weight" not in self.weights:
            return []
        photos = [
            [self.linear("region_embedding", self.standard(side, examples.region_features[r])) for r in photo]
            for photo in document["photos"]
        ]
        return self.matrix("photos", photos, document["photo_seed"], ("regions", "photos", "photo_ngrams"))

    def logit(self, review, product, examples):
        """Equations 4 to 6."""
        product_text = self.text(product, examples) if self.inputs.product_text else []
        product_text = product_text or list(self.weights["blank_product"])
        product_photos = self.photos(product, examples, "product_regions") if self.inputs.product_photos else []
        review_text, review_photos = self.text(review, examples), self.photos(review, examples, "review_regions")
        scores = []
        for left, right in ((product_text, review_text), (review_text, review_photos), (product_photos, review_photos)):
            for a in left:
                for b in right:
                    scores.append(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))
        k = self.settings.top_k
        return self.linear("head", np.array((sorted(scores, reverse=True) + [-1.0] * k)[:k]))[0]

    def logits(self, examples):
        products = examples.products.to_pylist()
        pairs = zip(examples.reviews.to_pylist(), examples.product_of, strict=True)
        return [self.logit(review, products[product], examples) for review, product in pairs]
