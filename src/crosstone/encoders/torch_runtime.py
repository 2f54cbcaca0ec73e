"""The slower way to run a pretrained model, for architectures that CTranslate2 lacks."""

from pathlib import Path

import numpy as np
import torch
import transformers

from crosstone.arrays import Floats


class TorchEngine:
    def __init__(self, folder: Path, device: str) -> None:
        self._device = device
        self._config = transformers.AutoConfig.from_pretrained(folder)
        kind = getattr(transformers, (self._config.architectures or ["AutoModel"])[0])
        with torch.random.fork_rng(devices=[]):
            self._model = kind.from_pretrained(folder, dtype=torch.float32).to(device).eval()
        self.can_encode = not (self._config.is_encoder_decoder and self._model.can_generate())

    @torch.inference_mode()
    def hidden_states(self, batch: list[list[int]]) -> Floats:
        ids = torch.tensor(batch, device=self._device)
        return np.asarray(self._model.base_model(ids).last_hidden_state.cpu())

    @torch.inference_mode()
    def next_logits(self, batch: list[list[int]]) -> Floats:
        """A generator's logits for its next token, or a classifier's for its classes."""
        inputs = {"input_ids": torch.tensor(batch, device=self._device)}
        if not self.can_encode:
            start = self._config.decoder_start_token_id
            inputs["decoder_input_ids"] = torch.full((len(batch), 1), start, device=self._device)
        logits = self._model(**inputs).logits
        return np.asarray((logits[:, -1] if logits.ndim == 3 else logits).cpu())
