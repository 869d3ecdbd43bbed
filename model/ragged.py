"""Index arithmetic for groups of unequal size that lie end to end in one array."""

import numpy as np


def starts_of(sizes: np.ndarray) -> np.ndarray:
    """Returns each group's first index: [2, 3] gives [0, 2]."""
    return np.cumsum(sizes) - sizes


def owners_of(sizes: np.ndarray) -> np.ndarray:
    """Returns each element's group: [2, 3] gives [0, 0, 1, 1, 1]."""
    return np.repeat(np.arange(len(sizes)), sizes)


def offsets_of(owners: np.ndarray, groups: int) -> np.ndarray:
    """Returns each group's first index, and then the end: [0, 0, 2] in three groups gives [0, 2, 2, 3]."""
    return np.searchsorted(owners, np.arange(groups + 1))


def positions_of(sizes: np.ndarray) -> np.ndarray:
    """Returns each element's place in its group: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(sizes.sum()) - np.repeat(starts_of(sizes), sizes)


def members_of(owners: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Finds the elements of some groups. Returns the place of each one's group among those, and its own index."""
    firsts, ends = np.searchsorted(owners, [groups, groups + 1])
    sizes = ends - firsts
    return owners_of(sizes), np.repeat(firsts, sizes) + positions_of(sizes)


def padded_index(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns [groups, greatest size] element numbers, and a mask of the real ones. Padding points at element 0."""
    places = np.arange(sizes.max(initial=0))
    real = places < sizes[:, None]
    return np.where(real, starts[:, None] + places, 0), real


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns, for each element, the mean of its group."""
    return (np.bincount(groups, values) / np.bincount(groups).clip(1))[groups]


def centred(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - group_means(values, groups)


def pair_numbers(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Numbers the distinct pairs from 0 in their sorted order, and returns each row's number."""
    distinct, places = np.unique(seconds, return_inverse=True)
    return np.unique(firsts.astype(np.int64) * len(distinct) + places, return_inverse=True)[1]


def firsts_of(keys: np.ndarray) -> np.ndarray:
    """Returns, in order, the index at which each distinct key first stands."""
    return np.sort(np.unique(keys, return_index=True)[1])


def distinct_counts(groups: np.ndarray, members: np.ndarray, count: int) -> np.ndarray:
    """Returns how many distinct members each of `count` groups has."""
    pairs = np.sort(members.astype(np.int64) * max(1, count) + groups)  # np.unique hashes, which is far slower.
    return np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] % max(1, count), minlength=count)
