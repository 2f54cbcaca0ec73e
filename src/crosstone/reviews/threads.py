"""What a ticket or a post carries besides its writer's words: quotes and signatures.

In doubt the text stays whole: a reviewer may use ">" for bullets, or quote nothing but themselves.
"""

import re
from collections.abc import Callable

_QUOTE_TAG = re.compile(r"[\[<](/?)(?:quote|blockquote)\b[^\[\]<>]{0,200}[\]>]", re.I)
_WROTE = "wrote|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|napisał"
# Far quicker to search for than the patterns below, which need one of these, "@" or "#-".
_MAIL_COLON = re.compile(r":(?:(?<=\d:)\d|(?<=From:)|(?<=Von:)|(?<=De:)|(?<=[mne] :))")
_MAIL_DASHES = re.compile("-- ?(?i:orig|forw|ursp|mess|mens)")
# "On 3 March they wrote:" is the writer's own story. A mail program adds a time or an address.
_ATTRIBUTION = re.compile(
    r"(?<!\S)(?:On|Am|Le|El|Il|Em|Op|Den|W dniu) (?=[^\n]{0,30}\d)(?=[^\n]{0,120}(?:\d:\d\d|@))"
    rf"(?:[^\n.!?]|\.(?! [A-Z][a-z]+ [a-z])|\n(?=(?:[^\n<]{{0,40}}<)?\S*@|{_WROTE}))"
    rf"{{1,160}}?\s(?:{_WROTE})(?: [^\n:]{{1,80}})? ?:"
)
_MAIL_HEADER = re.compile(
    r"(?i:-{2,3} ?(?:original message|forwarded message|ursprüngliche nachricht|message d'origine"
    r"|mensaje original)|#+- Please type your reply)"
    r"|(?<!\S)(?:_{3}\s)?(?:From|Von|De) ?:[^\n]{1,120}\s"
    r"(?:Sent|Date|Gesendet|Datum|Envoyé|Enviado(?: el)?) ?:"
    r"|(?<!\S)From:[^\n@]{1,80}@[^\n]{1,80}\n(?:To|Cc|Subject):"
)
# Quoted lines open the text or follow "Sam wrote:", where bullets follow "Pros:" or a sentence.
_LEAD = rf"[^\n]{{0,180}}\b(?:{_WROTE}|said)\b[^\n]{{0,80}}:\n"
_QUOTED_LINES = re.compile(rf"\A>|(?m:^{_LEAD}>)")
_QUOTED_LINE = re.compile(rf"(?m)^(?:{_LEAD})?>.*\n?")
_DEVICES = ("iPhone", "iPad", "Android", "iOS", "phone", "device", "gesendet")
_SENT_FROM = re.compile(
    r"(?:Sent (?:from|via) (?:my|Yahoo|Outlook|Mail for)|Get Outlook for|Von meinem"
    r"|Envoyé de mon|Enviado (?:desde mi|do meu)) (?:[^\s,.!?]+ ){0,4}[^\s,.!?]+$"
)
_FOOTER = re.compile(
    r"\n(?:--\n|CONFIDENTIALITY NOTICE|Confidentiality Notice|(?:[A-Z]+: )?"
    r"This (?:e-?mail|message)[^\n]{0,80}(?:confidential|intended (?:only|solely)))"
)
_SIGN_OFF = re.compile(
    r"\n(?i:(?:(?:with )?(?:best|kind|warm|many) )?(?:regards|wishes|thanks)|thank you|cheers|best"
    r"|(?:yours )?sincerely|yours \w+ly|(?:bien )?cordialement|(?:un )?saludos?|atentamente"
    r"|(?:mit )?\w+ grü(?:ß|ss)en?|(?:cordiali )?saluti|(?:met \w+ )?groet(?:en)?)[,.!]?"
    r"\n[A-ZÀ-Ý][\w.'-]*(?: [A-ZÀ-Ý][\w.'-]*){0,3}(?:,[^\n]{1,60})?(?=\n|$)"
)
# Without a closing phrase, a signature runs from a full name to a last line of contact details.
_CONTACT_CARD = re.compile(
    r"\n[A-ZÀ-Ý][\w'-]+(?: [A-ZÀ-Ý][\w.'-]*){1,3}(?:(?:,| \|)[^\n]{1,60})?(?:\n[^\n]{1,80}){0,4}"
    r"\n(?:[\w.]{1,9}:? )?(?:[+(0][\d ()./-]{10,20}|\d{3}[ .-]\d{3}[ .-]\d{4}|\S+@\S+|www\.\S+)"
    r"(?: [^\n]{1,60})?$"
)
_SENTENCE = re.compile(r"(?: [a-z']+){4}|\bP\.?S\b|(?: [a-z']+){2}[.!?]")
_SIGNATURE_CHARS = 400


def without_earlier_mail(text: str) -> str:
    """A normalised text without the mail or the post that it answers."""
    own = text
    if ">" in own:
        # Mail programs wrap a long attribution, which has to go whole with the lines it leads.
        own = _ATTRIBUTION.sub(lambda lead: lead[0].replace("\n", " "), own)
        own = _QUOTED_LINE.sub("", own) if _QUOTED_LINES.search(own) else own
    if "@" in own or "#-" in own or _MAIL_COLON.search(own) or _MAIL_DASHES.search(own):
        for start in (_MAIL_HEADER, _ATTRIBUTION):
            own = start.split(own, maxsplit=1)[0]
    return _unless_empty(own.strip(), text)


def without_signature(text: str) -> str:
    """A normalised text without a last "Regards, Sam, Acme Ltd", legal footer or "Sent from"."""
    own = text
    footer = _FOOTER.search(own)
    if footer and (footer[0] != "\n--\n" or _is_signature(own[footer.end() :])):
        own = own[: footer.start()]
    if own.endswith(_DEVICES) and (sent := _SENT_FROM.search(own, len(own) - _SIGNATURE_CHARS)):
        own = own[: sent.start()].rstrip()
    for sign_off in _SIGN_OFF.finditer(own, len(own) - _SIGNATURE_CHARS):
        if _is_signature(own[sign_off.end() :]):
            return _unless_empty(own[: sign_off.start()], text)
    card = _CONTACT_CARD.search(own, len(own) - _SIGNATURE_CHARS)
    if card and _is_signature(card[0]):
        own = own[: card.start()]
    return _unless_empty(own, text)


def without_threads(texts: list[str], clean: Callable[[str], str]) -> list[str]:
    """Apply one of the two above to the few texts that could need it."""
    return [clean(t) if "\n" in t or ":" in t or t.endswith(_DEVICES) else t for t in texts]


def without_quote_tags(text: str) -> str:
    """Leave out what a post quotes, unless that is all of it."""
    kept, depth, opened, start = [], 0, 0, 0
    for tag in _QUOTE_TAG.finditer(text):
        if not tag[1]:
            opened = opened if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                kept.append(text[start:opened])
                start = tag.end()
    return _QUOTE_TAG.sub("\n", _unless_empty("\n".join([*kept, text[start:]]), text))


def _is_signature(lines: str) -> bool:
    return len(lines) < _SIGNATURE_CHARS and not _SENTENCE.search(lines)


def _unless_empty(part: str, whole: str) -> str:
    return part if any(map(str.isalpha, part)) else whole
