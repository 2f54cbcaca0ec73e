import json

import numpy as np
import pytest
from tiny_models import SPECIAL, TEXTS, WIDTH, WORDS, bert_weights, write_bert, write_json

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.teacher import Teacher


@pytest.fixture
def classifier(tmp_path):
    """A BERT with five classes, and only `vocab.txt` for a tokenizer."""
    random = np.random.default_rng(1)
    weights = {f"bert.{name}": array for name, array in bert_weights().items()} | {
        "classifier.weight": random.normal(0, 0.5, (5, WIDTH)).astype(np.float32),
        "classifier.bias": random.normal(0, 0.5, 5).astype(np.float32),
    }
    folder = write_bert(tmp_path / "stars", weights)
    config = json.loads((folder / "config.json").read_bytes())
    kind = {"architectures": ["BertForSequenceClassification"], "num_labels": 5}
    write_json(folder / "config.json", config | kind)
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + WORDS))
    return folder


def logits(folder, texts):
    return Teacher(str(folder)).ask("{}", texts, range(5)).pooled()


def test_a_classifier_needs_no_torch_and_ignores_its_batch(classifier, without_train_extra):
    together = logits(classifier, TEXTS)
    assert together.shape == (3, 5)
    np.testing.assert_array_equal(together, np.vstack([logits(classifier, [t]) for t in TEXTS]))


def test_a_classifier_answers_as_it_does_in_transformers(classifier):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(classifier)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(classifier)
    texts = [*TEXTS, "The RÓOM, awful. Zzz"]
    with torch.inference_mode():
        expected = [model(**tokenizer(text, return_tensors="pt")).logits[0] for text in texts]
    np.testing.assert_allclose(logits(classifier, texts), np.stack(expected), atol=0.05)


def test_a_cased_vocabulary_keeps_its_capitals(classifier):
    write_json(classifier / "tokenizer_config.json", {"do_lower_case": False})
    good, capital = Teacher(str(classifier)).first_tokens(["good", "Good"])
    assert (good, capital) == ((SPECIAL + WORDS).index("good"), SPECIAL.index("[UNK]"))


def test_a_classifier_still_serves_as_an_encoder(classifier, bert):
    vectors = [FrozenEncoder(str(folder)).encode(TEXTS) for folder in (classifier, bert)]
    np.testing.assert_array_equal(*vectors)
