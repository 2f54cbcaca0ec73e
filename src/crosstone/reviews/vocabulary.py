"""The words that headers use for each role, in the languages that exports commonly have."""

import re
import unicodedata
from functools import lru_cache

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WRAPPER = re.compile(r"\.(label|value)$")  # feeds write {"title": {"label": "..."}}
# Languages written without spaces: each word is replaced by its English one.
_UNSPACED = {
    "reply": "回复|回覆|返信|답글|답변",
    "date": "日期|时间|時間|日時|日付|投稿日|날짜|작성일",
    "rating": "评分|評分|星级|星級|打分|評点|点数|평점|별점",
    "title": "标题|標題|タイトル|제목",
    "text": "内容|內容|正文|本文|文本|내용",
    "review": "评论|評論|评价|評價|評価|レビュー|口コミ|コメント|感想|리뷰|후기",
    "user": "用户|用戶|昵称|ユーザー|ニックネーム|投稿者|氏名|姓名|작성자",
    "product": "商品|产品|產品|酒店|店铺|店舗|상품",
    "label": "标签|標籤|情感|ラベル",
    "name": "名称|名稱|名",
}
_UNSPACED_WORD = re.compile("|".join(f"(?P<{key}>{words})" for key, words in _UNSPACED.items()))


def _fold(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def _set(words: str) -> frozenset[str]:
    return frozenset(_fold(words).split())


REVIEW = _set(
    "review reviews avis reseña reseñas recensione recensioni recensie rezension bewertung "
    "bewertungen avaliação valoración beoordeling recenzja ulasan отзыв отзывы omdöme anmeldelse"
)
TEXT = REVIEW | _set(
    "text texts body content contents comment comments feedback verbatim opinion opinions tweet "
    "sentence testimonial texte texto testo tekst teks текст commentaire commentaires comentario "
    "comentarios commento commenti kommentar kommentare komentar komentarz комментарий contenu "
    "contenido contenuto conteúdo inhalt inhoud treść opinia opinião opinione yorum isi cuerpo "
    "opmerking opmerkingen bewertungstext rezensionstext freitext erfahrungsbericht"
)
MAYBE_TEXT = _set(
    "note description caption message remark remarks notes details response responses answer "
    "answers explanation explication reason why snippet post experience suggestion suggestions "
    "complaint narrative remarque remarques observaciones descripción descrição mensaje mensagem "
    "nachricht beschreibung anmerkung anmerkungen bemerkung begründung meinung respuesta réponse "
    "antwort"
)
TITLE = _set(
    "title headline heading summary subject header quote titre titel título titolo tytuł judul "
    "başlık überschrift betreff заголовок rubrik résumé resumen asunto"
)
DESCRIPTION = _set("description desc about bio overview synopsis plot features beschreibung")
REPLY = _set("reply replies replied responded resolution balasan ответ odpowiedź yanıt reactie")
ANSWER = _set(
    "response responses answer answers réponse antwort respuesta resposta risposta antwoord"
)
OWNER = _set(
    "owner developer dev management manager host seller merchant admin vendor agent official "
    "internal propriétaire propietario inhaber eigentümer"
)
RATING = _set(
    "rating ratings rated rate stars star score overall nps csat bubble bubbles grade note nota "
    "sterne étoiles estrellas estrelas stelle sterren bintang puntuación calificación pontuação "
    "classificação punteggio voto valutazione évaluation ocena puan оценка рейтинг betyg cijfer "
    "nilai skor punkte gesamtbewertung gesamtnote waardering"
)
MAYBE_RATING = _set(
    "satisfaction satisfied recommend recommended recommendation voted zufriedenheit "
    "zufrieden satisfait satisfecho satisfacción"
)
DATE = _set(
    "date datetime time timestamp at created published posted submitted submit submission written "
    "reviewed recorded day month when datum fecha data dato tanggal waktu tarih дата время "
    "bewertungsdatum erstellt"
)
LABEL = _set(
    "label labels sentiment polarity class target y gold truth étiquette etiqueta sentimiento "
    "sentimento sentimen stimmung polarité polaridad classe clase klasse"
)
SUBJECT = _set(
    "hotel product products app business restaurant place property listing store shop branch "
    "company firm item asin sku brand venue outlet airline game movie film book course clinic "
    "hospital drug package attraction offering group produit producto produto prodotto produkt "
    "artikel établissement magasin tienda loja filiale empresa unterkunft produk товар отель ürün "
    "video project"
)
MAYBE_SUBJECT = _set(
    "location site source platform channel category department domain query model catégorie "
    "categoría kategorie standort"
)
PERSON = _set(
    "user users reviewer author guest customer consumer client respondent recipient buyer profile "
    "member traveller traveler visitor patient student employee contact passenger person poster "
    "by assignee requester sender auteur autor autore utilisateur usuario utente cliente "
    "benutzer kunde gast klant pengguna penulis автор пользователь kullanıcı huésped"
)
# Members of staff, apart from those that an ending such as "-er" or "-ist" gives away.
STAFF = _set(
    "who agent staff rep representative nurse chef coach guide host crew mechanic barista "
    "associate colleague consultant assistant attendant driver waiter waitress technician"
)
NOT_STAFF = _set(
    "retailer supplier carrier manufacturer publisher provider developer vendor seller operator "
    "dealer distributor insurer lender maker center theater sector flavor cluster chapter offer"
)
NAME = _set(
    "name names nom nombre nome naam nama имя isim handle slug nickname surname prénom apellido "
    "vorname nachname"
)
OF_A_PERSON = _set("first last full display screen nick nickname surname prénom apellido vorname")
OCCUPATION = _set("job role position occupation profession industry employer major")
ID = _set("id ids uuid guid number no nr num code ref reference key")
LINK = _set("url urls link links uri permalink href")
CONTACT = _set(
    "email mail phone telephone tel mobile ip address adresse dirección correo courriel telefon "
    "teléfono telefone postcode zip zipcode postal avatar reservation booking order confirmation "
    "ticket invoice account passport birth birthday birthdate dob réservation reserva steamid "
    "latitude longitude coord ssn iban"
)
COUNT = _set(
    "count counts total average avg mean length len words helpful helpfulness useful votes n "
    "distribution per max min weighted"
)
TRAIT = OCCUPATION | _set(
    "type status language lang locale country nationality version verified flag tags sort format "
    "age gender sex level segment device browser os image images photo photos picture pictures "
    "size color colour variant style room seat cabin plan tier priority state city province "
    "origin land pays país"
)
DERIVED = _set(
    "translated translation en english clean cleaned processed preprocessed lemmatized stemmed "
    "tokens tokenized normalized lower html truncated predicted prediction pred confidence ai gpt"
)
NOT_THE_DAY = _set(
    "retrieval retrieved scraped scrape scraping crawled crawl fetched collected extracted "
    "extraction exported export imported downloaded seen added birth birthday dob joined join "
    "since registered release released expiry played duration user"
)
NEAR_THE_DAY = _set(
    "stay stayed visit visited travel trip experience purchase purchased order check checkin "
    "checkout arrival departure flown updated update modified edited last start end sale sent "
    "due closed"
)
# Words that leave a header's meaning as it is.
FILLER = _set(
    "the of your my full main original raw input free open ended general additional public "
    "customer customers user guest client reviewer given value global globale de du des del la le "
    "l d da do della di der im node attributes fields data utc gmt iso local and on out"
)
_KNOWN = frozenset[str]().union(
    *(TEXT, MAYBE_TEXT, TITLE, RATING, DATE, LABEL, SUBJECT, MAYBE_SUBJECT, PERSON, NAME, ID),
    *(LINK, CONTACT, COUNT, TRAIT, REPLY, OWNER, ("pros", "cons", "liked", "disliked")),
)
_BY_LENGTH = sorted((word for word in _KNOWN if len(word) > 2), key=lambda word: (-len(word), word))


@lru_cache(maxsize=4096)
def spaced(header: str) -> str:
    """A header's words in order, without case or accents."""
    header = _WRAPPER.sub("", header[:300]).replace("#", " number ")
    header = _UNSPACED_WORD.sub(lambda match: f" {match.lastgroup} ", header)
    return " ".join(re.findall(r"[^\W\d_]+", _fold(_CAMEL_CASE.sub(" ", header))))


@lru_cache(maxsize=4096)
def words_of(header: str) -> frozenset[str]:
    """The words of "reviewText", "REVIEW_TEXT" or "reviewtext", without case or accents."""
    return frozenset(part for word in spaced(header).split() for part in _split_compound(word))


def _split_compound(word: str) -> tuple[str, ...]:
    if word in _KNOWN:
        return (word,)
    if len(word) > 3 and word.removesuffix("s") in _KNOWN:
        return (word[:-1],)
    for start in (*_BY_LENGTH, "unix"):
        if word.startswith(start) and len(word) > len(start) + 1:
            rest = _split_compound(word[len(start) :]) if len(word) < 40 else ("",)
            if _KNOWN.issuperset(rest):
                return (start, *rest)
    return (word,)


def says_only(words: frozenset[str], role: frozenset[str]) -> bool:
    """Whether a header names this role and nothing else: "Review score", but not "Food score"."""
    return bool(words & role) and words <= role | REVIEW | FILLER


def is_known_header(cell: str) -> bool:
    """Whether a cell consists of words that headers use, as "Review date" does."""
    words = words_of(cell) if len(cell) <= 60 else frozenset()
    return bool(words & _KNOWN) and words <= _KNOWN | FILLER
