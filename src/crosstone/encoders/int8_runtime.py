"""Running a converted model with CTranslate2."""

from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from crosstone.arrays import Floats


class Int8Engine:
    def __init__(
        self, folder: Path, device: str, workers: int, tokenizer: Tokenizer, can_encode: bool
    ) -> None:
        self.can_encode, self._tokenizer = can_encode, tokenizer
        kind = ctranslate2.Encoder if can_encode else ctranslate2.Translator
        precision = "int8_float32" if device == "cpu" else "float32"
        # One single-threaded worker a core beats one worker with many threads.
        self._model = kind(
            str(folder), device, compute_type=precision, inter_threads=workers, intra_threads=1
        )

    def hidden_states(self, batch: list[list[int]]) -> Floats:
        states = self._model.forward_batch(batch).last_hidden_state
        return np.array(states.to_device(ctranslate2.Device.cpu))

    def next_logits(self, batch: list[list[int]]) -> Floats:
        results = self._model.translate_batch(
            [[self._tokenizer.id_to_token(i) for i in ids] for ids in batch],
            beam_size=1,
            max_input_length=0,
            max_decoding_length=1,
            min_decoding_length=0,
            return_end_token=True,
            return_logits_vocab=True,
        )
        first_steps = (result.logits[0][0].to_device(ctranslate2.Device.cpu) for result in results)
        return np.stack([np.array(step).ravel() for step in first_steps])
