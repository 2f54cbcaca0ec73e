"""Made-up reviews whose topics and sentiment are known."""

import numpy as np

OPINIONS = {
    "negative": ["awful", "terrible", "poor", "useless", "disappointing", "worst"],
    "positive": ["great", "excellent", "wonderful", "perfect", "superb", "best"],
    "neutral": ["average", "okay", "ordinary", "middling", "adequate", "fair"],
}
SUBJECTS = {
    "books": ["plot", "author", "chapter", "novel", "ending", "prose", "pages", "cover"],
    "kitchen": ["blender", "knife", "kettle", "lid", "handle", "pan", "oven", "spoon"],
    "phones": ["battery", "screen", "charger", "signal", "camera", "cable", "app", "case"],
    "hotels": ["room", "bed", "breakfast", "lobby", "pool", "shower", "towel", "view"],
}
FILLERS = ["the", "was", "and", "price", "delivery", "week", "friend", "box"]
SOURCES = ("books", "kitchen", "phones")


def reviews(domain, count, classes=("negative", "positive"), seed=0):
    random = np.random.default_rng([seed, list(SUBJECTS).index(domain)])
    labels = [classes[i % len(classes)] for i in range(count)]
    parts = ((OPINIONS[label], SUBJECTS[domain], FILLERS) for label in labels)
    words = (np.concatenate([random.choice(kind, 3) for kind in kinds]) for kinds in parts)
    return [" ".join(random.permutation(own)) for own in words], labels


def problem(classes=("negative", "positive"), labels_each=12, unlabelled=80):
    """Arguments for `fit`, with hotels as the target, and the target's labels."""
    given = {"texts": [], "labels": [], "domains": []}
    for name in SOURCES:
        texts, labels = reviews(name, labels_each, classes)
        given["texts"] += texts
        given["labels"] += labels
        given["domains"] += [name] * labels_each
    given["unlabelled"] = {name: reviews(name, unlabelled, classes, 1)[0] for name in SOURCES}
    given["target"], answers = reviews("hotels", 80, classes)
    return given, answers


def write_vectors(path):
    """A GloVe file in which the words of one kind lie near each other."""
    random = np.random.default_rng(0)
    lines = []
    for kind in (*OPINIONS.values(), *SUBJECTS.values(), FILLERS):
        centre = random.normal(size=16)
        for word in kind:
            lines.append(" ".join([word, *map(str, centre + random.normal(0, 0.3, 16))]))
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
