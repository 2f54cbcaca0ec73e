"""A survey's questions: how to tell one, its wording, and whether it asks for praise or faults."""

import re

from crosstone.reviews.vocabulary import spaced

_CODE = r"(?:(?:g\d+)?q|question|f|frage|p|pregunta)[ #_-]{0,2}\d[\d._]*[a-z]?(?:_text)?\b"
_NOT_WORDING = re.compile(
    rf"(?i)^\W*(?:{_CODE}|\d\d?(?:\.\d+)*[a-z]?[.):])[\s.:)\]_–-]*|</?[a-z][^<>]*>"
    r"|\((?:optional|required)\)|\s[-–/]\s(?:open-ended )?(?:response|answer|text)$|\*"
)
_ASKING = re.compile(
    r"\b(?:your?|we|us|our|please|what|how|why|any\w*|vous|votre|pourquoi|sie|ihre?|dir|was|wie"
    r"|warum|usted|que|como|cosa|wat|waarom)\b"
)
# Stems, matched at the start of a word, without accents.
_FAULTS = re.compile(
    r"\b(?:improv|better|dislik|hate|worst|weak|cons\b|contr(?:as|o)\b|negati|bad\b|disadv|drawb"
    r"|downside|frustrat|annoy|disappoint|dissatis|unhappy|wrong|missing|lack|differently"
    r"|(?:stop|prevent|keep|hold)\w* you|why not|not (?:work|meet|address|go)"
    r"|would have (?:helped|made)|make \w+(?: \w+){0,2} (?:more|easier)"
    r"|(?:start|stop)(?: \w+){0,3} doing"
    r"|verbess|besser|stor(?:t|te|en)\b|gestort|(?:ge)?fehlt|vermiss|andern\b|kritik|schlecht"
    r"|schwach|nachteil|amelior|mieux|deplu|decu|manqu|changer|faible|inconven|mejor(?:ar|as?\b)"
    r"|cambiar|falt[aoe]|desventaj|miglior(?:ar|er|am)|difett|melhor(?:ar|ia)|mudar|verbeter|beter"
    r"|minpunt|nade(?:el|len)|poprawi|ulepsz|zmieni|wady|forbattr|forbedr|battre|bedre|minus"
    r"|улучш|минус|недостат)"
)
# Above a help desk's column, "Issue" names the whole text. Only a question asks for faults with it.
_TROUBLES = re.compile(
    r"\b(?:problem(?!.*solv)|issue|difficul|complain|change\b|concern|challeng|confus|fix\b|cancel)"
)
_PRAISE = re.compile(
    r"\b(?:like[ds]?\b|love|enjoy|best\b|favou?rite|well\b|good\b|strength|pros?\b|positi[vfe]"
    r"|advantage|apprecia|highlight|(?:most|least) (?:useful|helpful|valuable)|value most"
    r"|(?:keep|continue) doing"
    r"|gef[ai]e?ll?|gut\b|starken|vorteil|aim[e]|appreci|plu\b|forts\b|avantage|gust[aoe]"
    r"|lo mejor|ventaja|piac[ei]|apprezz|pregi|gost[aoe]|leuk|beviel|bevallen|goed\b|pluspunt"
    r"|(?:s)?podoba|zalety|gillade|плюс|достоин|(?:по)?нрав)"
)
_SUGGESTIONS = re.compile(r"\b(?:sugg?e[sr]|sugir|vorschlag|anregung)")
_REMARKS = r"\b(?:comm?ent|feedback|remar|thought|komment|anmerk|opmerk)\w*"
_OR = r"\b(?:and|or|und|oder|et|ou|y|o)\b"
# "Any comments, questions or concerns?" takes praise as well.
_ANY_REMARKS = re.compile(rf"{_REMARKS}(?: \w+){{0,2}} {_OR}|{_OR}(?: \w+)? {_REMARKS}")
_DENIED = re.compile(
    r"\b(?:not|\w+n t|d(?:id|o|oes)nt|least|less|nicht|wenig\w*|pas|moins|non?|nao|menos?"
    r"|niet|minst?|minder|nie|inte|ikke|не)\b"
)
# "Would you like to add anything?" and "How did you like it?" ask for no praise.
_POLITE = re.compile(
    r"\b(?:would|d) (?:you )?(?:have )?(?:like|love)d?|aimer\w+|gustaria|gostaria|piacerebbe"
    r"|\b(?:how|wie|comment|como|come|hoe)(?: \w+){0,6}? (?:like|enjoy|well|good|gef[ai]\w+|gut)\w*"
    r"|best describes?|as well"
)
_RECOMMEND = re.compile(r"\bnps\b|net promoter|recom+[ae]nd|empf[ei]e?hl|consigl|aanbevel|poleci")


def is_question(header: str) -> bool:
    """Whether a header is a survey's question, whose words don't describe the column."""
    words = spaced(header)
    length = len(words.split())
    is_marked = re.search(rf"(?i)[?？¿]|^{_CODE}|^\w+ doing\b", header) is not None
    return is_marked or len(header.split()) >= 9 or (length >= 3 and bool(_ASKING.search(words)))


def asks_to_recommend(header: str) -> bool:
    """Whether a header is the question behind the Net Promoter Score, on whatever scale."""
    return _RECOMMEND.search(spaced(header)) is not None


def wording(header: str) -> str:
    """A question without its number and the form's marks. A bare number stays."""
    return " ".join(_NOT_WORDING.sub(" ", header).split()) or header


def box_of(header: str) -> str | None:
    """Whether a question or a site's box asks for what was "liked" or "disliked", or for either."""
    words = _POLITE.sub("", spaced(header))
    praise, faults = _PRAISE.search(words), _FAULTS.search(words)
    faults = faults or (_TROUBLES.search(words) if is_question(header) else None)
    if (praise and faults) or (not praise and _ANY_REMARKS.search(words)):
        return None
    if praise:
        if not _DENIED.search(words):
            return "liked"
        return None if re.search(_OR, words) else "disliked"
    asks_ideas = _SUGGESTIONS.search(words) and not re.search(_REMARKS, words)
    return "disliked" if faults or asks_ideas else None
