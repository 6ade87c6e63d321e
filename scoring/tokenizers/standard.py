"""A task's tokenizer. Its tokens equal sacrebleu's."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from scoring import kernels
from scoring.errors import InputError, quoted
from scoring.languages import HAN_SCRIPTS, KANA_SCRIPTS, OTHER_UNSPACED_SCRIPTS
from scoring.tokenizers.text import Text, well_formed
from scoring.tokenizers.unspaced import with_pauses
from scoring.tokenizers.words import Words, split_at_spaces

_SACREBLEU_CLASSES = {
    "intl": ("intl", "TokenizerV14International"),
    "zh": ("zh", "TokenizerZh"),
    "ja-mecab": ("ja_mecab", "TokenizerJaMecab"),
    "ko-mecab": ("ko_mecab", "TokenizerKoMecab"),
}
TOKENIZERS = ("13a", *_SACREBLEU_CLASSES, "char", "none")
SENTENCEPIECE = "spm:model="
# In mteval's order, in which "&amp;lt;" ends up as "<".
_MTEVAL_MARKUP = (
    ("<skipped>", ""),
    ("-\n", ""),
    ("&quot;", '"'),
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
)


@dataclass(frozen=True)
class Tokenizer:
    name: str = "13a"
    lowercase: bool = False
    model: bytes = field(default=b"", repr=False)

    @property
    def signature(self) -> str:
        if self.model:
            return f"spm-{hashlib.sha256(self.model).hexdigest()[:12]}"
        if self.name.endswith("-mecab"):
            return str(_from_sacrebleu(self.name).signature())
        return self.name

    def spaced(self, text: Text) -> Sequence[str]:
        """The lines with spaces between tokens, except those that 13a puts around punctuation."""
        return text.cased(self.lowercase).derive(_spaced, self.name, self.model)

    def words(self, text: Text) -> Words:
        if self.name == "13a":
            return Words.split(self.spaced(text), kernels.splitting.MTEVAL_KINDS)
        return split_at_spaces(self.spaced(text))


def default_tokenizer(language: str, script: str) -> str:
    """The name of the one that suits a language code and its `tokenized_script`."""
    if script and language in ("ja", "ko"):
        return f"{language}-mecab"
    if script in HAN_SCRIPTS:
        return "zh"
    return "char" if script in (*KANA_SCRIPTS, *OTHER_UNSPACED_SCRIPTS) else "13a"


def choose_tokenizer(name: str, lowercase: bool, read_file: Callable[[str], bytes]) -> Tokenizer:
    if name.startswith(SENTENCEPIECE):
        model = read_file(name.removeprefix(SENTENCEPIECE))
        _sentencepiece(model)
        return Tokenizer("spm", lowercase, model)
    if name not in TOKENIZERS:
        known = ", ".join(TOKENIZERS)
        raise InputError(f"Unknown tokenizer {quoted(name)}. Use {known} or {SENTENCEPIECE}FILE.")
    return Tokenizer(name, lowercase)


def _spaced(text: Text, name: str, model: bytes) -> Sequence[str]:
    if name == "none":
        return text.lines
    if name == "13a":
        return [
            _without_markup(line) if "&" in line or "<" in line or "\n" in line else line
            for line in text.lines
        ]
    if name == "char":
        return [" ".join(line) for line in text.lines]
    lines = [well_formed(line).rstrip() for line in text.lines]
    if model:
        pieces = _sentencepiece(model).encode(lines, out_type=str, num_threads=1)
        return [" ".join(line) for line in pieces]
    if name.endswith("-mecab"):
        lines = list(map(with_pauses, lines))
    return list(map(_from_sacrebleu(name), lines))


def _without_markup(line: str) -> str:
    line = line.rstrip()
    for markup, replacement in _MTEVAL_MARKUP:
        line = line.replace(markup, replacement)
    return line


@cache
def _from_sacrebleu(name: str) -> Any:
    module, tokenizer = _SACREBLEU_CLASSES[name]
    return getattr(import_module(f"sacrebleu.tokenizers.tokenizer_{module}"), tokenizer)()


@lru_cache(maxsize=2)
def _sentencepiece(model: bytes) -> Any:
    import sentencepiece

    processor = sentencepiece.SentencePieceProcessor()
    try:
        processor.LoadFromSerializedProto(model)
    except RuntimeError:
        raise InputError("The tokenizer's file is not a SentencePiece model.") from None
    return processor
