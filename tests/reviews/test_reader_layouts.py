"""The headers of many tools' exports, filled with made-up cells."""

import csv
import random

import pytest

from crosstone.errors import CrosstoneError
from crosstone.reviews import read_reviews

ROWS = 60
OPENINGS = ["The staff were kind", "It broke in a week", "Setup took ages", "We liked the view"]
MIDDLES = ["and the price was fair", "but nobody called back", "though it is rather loud"]
ENDINGS = ["so I would think twice", "which made our day", "as my sister had said", "once again"]
FIRST = ["Ana", "Ben", "Chloe", "Dev", "Eva", "Farid", "Gus", "Hana", "Ivo", "Jo"]
LAST = ["Adler", "Brook", "Costa", "Dunn", "Eze", "Frey", "Gill"]
PLACES = ["Harbour View Inn", "The Old Mill", "Station Lodge"]

CELLS = {
    "prose": lambda r, i: f"{r.choice(OPENINGS)} {r.choice(MIDDLES)}, {r.choice(ENDINGS)}.",
    "short": lambda r, i: (
        r.choice(["Good", "Poor", "Fine", "Odd", "Great", "Slow", "Nice"])
        + r.choice([" value", " service", " idea", " start", " enough", " overall", " choice"])
    ),
    "reply": lambda r, i: f"Dear {r.choice(FIRST)}, thank you for your review. " + "Do visit. " * 9,
    "answer": lambda r, i: f"{r.choice(FIRST)}, we will look into it {r.choice(ENDINGS)}. " * 4,
    "blurb": lambda r, i: f"A sturdy thing from {PLACES[i // 20]}, made to last for years. " * 3,
    "stars": lambda r, i: r.randint(1, 5),
    "ten": lambda r, i: r.randint(1, 10),
    "nps": lambda r, i: r.randint(0, 10),
    "mean": lambda r, i: [4.3, 3.8, 4.6][i // 20],
    "count": lambda r, i: r.choice([0, 0, 1, 2, 3, 5]),
    "word": lambda r, i: r.choice(["ONE", "TWO", "THREE", "FOUR", "FIVE"]),
    "bubble": lambda r, i: f"ui_bubble_rating bubble_{r.randint(1, 5)}0",
    "bool": lambda r, i: r.choice(["True", "False"]),
    "day": lambda r, i: f"2024-{r.randint(1, 12):02}-{r.randint(1, 28):02}",
    "us": lambda r, i: f"{r.randint(1, 12)}/{r.randint(1, 28)}/2024 3:05:00 PM",
    "de": lambda r, i: f"{r.randint(1, 28):02}.{r.randint(1, 12):02}.2024",
    "month": lambda r, i: r.choice(["March 2024", "May 2024"]),
    "epoch": lambda r, i: r.randint(1_600_000_000, 1_700_000_000),
    "ago": lambda r, i: f"{r.randint(2, 9)} months ago",
    "id": lambda r, i: f"{r.getrandbits(80):020x}",
    "serial": lambda r, i: 10_000_000 + r.getrandbits(24),
    "row": lambda r, i: i + 1,
    "key": lambda r, i: f"B00{i // 20}XK4",
    "number": lambda r, i: 2539 + i // 20,
    "place": lambda r, i: PLACES[i // 20],
    "page": lambda r, i: f"https://example.com/place/{i // 20}",
    "link": lambda r, i: f"https://example.com/u/{i}",
    "person": lambda r, i: f"{r.choice(FIRST)} {r.choice(LAST)}",
    "email": lambda r, i: f"guest{i}@example.com",
    "phone": lambda r, i: f"+44 7700 900{i:03}",
    "ip": lambda r, i: f"192.0.2.{i}",
    "code": lambda r, i: r.choice(["US", "GB", "DE"]),
    "choice": lambda r, i: r.choice(["Through a friend", "From a web search", "An advert"]),
    "version": lambda r, i: f"2.{r.randint(1, 9)}.{r.randint(10, 30)}",
    "empty": lambda r, i: "",
}

# Each column is "header:kind of cell", and then ":role" where it has one.
LAYOUTS = {
    "app store": "date:day:date|review:prose:text|rating:stars:rating|isEdited:bool"
    "|userName:person:author|title:short:title|developerResponse:answer",
    "app store feed": "author.name.label:person:author|updated.label:day:date"
    "|im:rating.label:stars:rating|im:version.label:version|title.label:short:title"
    "|content.label:prose:text|im:voteSum.label:count|im:voteCount.label:count",
    "play console": "Package Name:key:group|App Version Name:version|Reviewer Language:code"
    "|Review Submit Date and Time:day:date|Review Submit Millis Since Epoch:epoch"
    "|Review Last Update Date and Time:day|Star Rating:stars:rating|Review Title:empty"
    "|Review Text:prose:text|Developer Reply Date and Time:day|Developer Reply Text:answer"
    "|Review Link:link:private",
    "yelp": "review_id:id|user_id:id:author|business_id:key:group|stars:stars:rating|useful:count"
    "|funny:count|text:prose:text|date:day:date",
    "steam": "recommendationid:serial|app_name:place:group|author.steamid:serial:author"
    "|author.last_played:epoch|author.num_reviews:count|review:prose:text"
    "|timestamp_created:epoch:date|timestamp_updated:epoch|voted_up:bool:rating|votes_up:count"
    "|weighted_vote_score:mean|comment_count:count|received_for_free:bool",
    "g2": "Reviewer Name:person:author|Reviewer Job Title:short|Review Date:us:date"
    "|Star Rating:stars:rating|Review Title:short:title|What do you like best?:prose:liked"
    "|What do you dislike?:prose:disliked|What problems are you solving?:prose:text",
    "glassdoor": "firm:place:group|date_review:day:date|job_title:short|overall_rating:stars:rating"
    "|work_life_balance:stars|recommend:bool|headline:short:title|pros:prose:liked"
    "|cons:prose:disliked",
    "etsy": "reviewer:person:author|date_reviewed:us:date|star_rating:stars:rating"
    "|message:prose:text|order_id:serial:private",
    "airbnb": "listing_id:number:group|id:serial|date:day:date|reviewer_id:serial:author"
    "|reviewer_name:person:private|comments:prose:text",
    "apify": "title:place:group|totalScore:mean|reviewsCount:count|name:person:private"
    "|text:prose:text|textTranslated:prose|publishAt:ago|publishedAtDate:day:date"
    "|stars:stars:rating|rating:empty|responseFromOwnerDate:day|responseFromOwnerText:answer"
    "|reviewerUrl:link:private|scrapedAt:day|placeId:key|url:page",
    "outscraper": "query:place|name:place:group|place_id:key|rating:mean|reviews:count"
    "|author_title:person:private|author_id:serial:author|review_text:prose:text"
    "|owner_answer:answer|owner_answer_timestamp:epoch|review_rating:stars:rating"
    "|review_timestamp:epoch:date|review_likes:count|reviews_per_score_1:count",
    "trustpilot": "Review Id:id|Review Created (UTC):day:date|Review Consumer User Id:id:author"
    "|Review Username:person:private|Review User Email:email:private|Review Title:short:title"
    "|Review Content:prose:text|Review Stars:stars:rating|Source Of Review:code"
    "|Company Response:answer|Review Language:code|Location Name:place:group",
    "amazon food": "Id:row|ProductId:key:group|UserId:id:author|ProfileName:person:private"
    "|HelpfulnessNumerator:count|Score:stars:rating|Time:epoch:date|Summary:short:title"
    "|Text:prose:text",
    "amazon tsv": "marketplace:code|customer_id:serial:author|product_id:key|product_parent:number"
    "|product_title:place:group|product_category:place|star_rating:stars:rating"
    "|helpful_votes:count|review_headline:short:title|review_body:prose:text|review_date:day:date",
    "datafiniti": "address:place|dateAdded:day|name:place:group|reviews.date:day:date"
    "|reviews.dateSeen:day|reviews.doRecommend:bool|reviews.rating:stars:rating"
    "|reviews.text:prose:text|reviews.title:short:title|reviews.username:person:author",
    "business profile": "reviewer.displayName:person:author|starRating:word:rating"
    "|comment:prose:text|createTime:day:date|updateTime:day|reviewReply.comment:answer",
    "tripadvisor": "Date of stay:month|Review date:day:date|bubbles:bubble:rating|Rooms:stars"
    "|Service rating:stars|quote:short:title|review:prose:text|Trip type:code",
    "woocommerce": "comment_ID:row|comment_post_ID:number|comment_author:person:private"
    "|comment_author_email:email:private|comment_author_IP:ip:private|comment_date:day:date"
    "|comment_content:prose:text|comment_approved:bool|rating:stars:rating|product_SKU:key:group",
    "yotpo": "product_id:number|product_title:place:group|product_description:blurb|date:day:date"
    "|review_content:prose:text|review_score:stars:rating|review_title:short:title"
    "|display_name:person:private|email:email:author|comment_content:reply|sentiment_score:mean",
    "google form": "Timestamp:us:date|What is your name?:person:private"
    "|How did you hear about us?:choice|How likely are you to recommend us?:nps:rating"
    "|What did you like most?:prose:liked|What could we do better?:prose:disliked"
    "|Is there anything else you would like to add?:prose:text",
    "nps tool": "Response ID:serial|Name:person:private|Contact:phone:private|Score:nps:rating"
    "|Response:prose:text|Response Timestamp:day:date",
    "bare response": "date:day:date|description:prose:text|response:answer|score:stars:rating",
    "drugs": "uniqueID:serial|drugName:place:group|condition:short|review:prose:text"
    "|rating:ten:rating|date:day:date|usefulCount:count",
    "films": "title:place:group|review:prose:text|score:ten:rating",
    "german": "Datum:de:date|Kunde:person:author|Produkt:place:group|Bewertung:stars:rating"
    "|Überschrift:short:title|Kommentar:prose:text|Antwort:answer",
    "french": "Date de l'avis:day:date|Nom du client:person:author|Note:stars:rating"
    "|Titre de l'avis:short:title|Avis:prose:text|Réponse du propriétaire:answer",
    "spanish": "FECHA:day:date|USUARIO:person:author|PUNTUACION:ten:rating|TÍTULO:short:title"
    "|RESEÑA:prose:text|HOTEL:place:group",
    "russian": "Дата:de:date|Автор:person:author|Оценка:stars:rating|Плюсы:prose:liked"
    "|Минусы:prose:disliked|Комментарий:prose:text",
    "chinese": "用户名:person:author|评论时间:day:date|评分:stars:rating|评论内容:prose:text"
    "|商家回复:answer|商品名称:place:group",
    "run together": "REVIEWERNAME:person:author|REVIEWTEXT:prose:text|STARRATING:stars:rating"
    "|REVIEWDATE:day:date|REPLYCONTENT:answer|APPID:key:group",
    "unknown words": "Wer:person:private|Wann:day:date|Erlebnis:prose:text|Rückruf:phone:private"
    "|Post:email:private|Stellungnahme:reply",
    "headline called review": "Rate:stars:rating|Review:short:title|Summary:prose:text",
    "store survey": "Store #:number:group|Overall Satisfaction:stars:rating|Speed:stars"
    "|Please tell us more about your visit:prose:text|Email Address:email:author",
    "two texts": "first:prose:text|second:prose:text|rating:stars:rating",
    "sub-scores only": "Food rating:stars|Service rating:stars|Comments:prose:text",
    "no header": ":row|:person:author|:day:date|:stars:rating|:short:title|:prose:text|:reply",
}
ROLES = {"text", "liked", "disliked", "title", "rating", "date", "group", "author", "private"}


def write_layout(path, layout):
    columns = []
    for column in layout.split("|"):
        role = column.rpartition(":")[2]
        header, kind = (column if role not in ROLES else column.rpartition(":")[0]).rsplit(":", 1)
        columns.append((header, kind, role))
    rng = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        if any(header for header, _, _ in columns):
            writer.writerow(header for header, _, _ in columns)
        writer.writerows([CELLS[kind](rng, i) for _, kind, _ in columns] for i in range(ROWS))
    return [(header or f"column_{i}", role) for i, (header, _, role) in enumerate(columns)]


@pytest.mark.parametrize("tool", LAYOUTS)
def test_finds_the_roles_in_each_tools_export(tool, tmp_path):
    columns = write_layout(tmp_path / "export.csv", LAYOUTS[tool])

    def having(*roles):
        return [name for name, role in columns if role in roles]

    reading = read_reviews(tmp_path / "export.csv").reading
    assert (reading.records, reading.with_text) == (ROWS, ROWS)
    assert reading.text == having("text", "liked", "disliked")
    assert (reading.liked, reading.disliked) == (having("liked"), having("disliked"))
    for role in ("title", "rating", "date", "group"):
        assert [getattr(reading, role)] == (having(role) or [None]), role
    assert set(having("author", "private")) <= set(reading.identifying)
    assert not set(having(*ROLES - {"author", "private"})) & set(reading.identifying)
    assert having("author") in ([], [reading.author])


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("text:prose|rating:stars|stars:stars", 'any of "rating", "stars".*--rating'),
        ("id:serial|name:person|rating:stars|date:day", "no column holds review text.*--text"),
        ("rating:stars|owner_reply:answer", "no column holds review text"),
        ("price:mean", "no column holds review text"),
    ],
)
def test_stops_and_names_the_candidates(layout, message, tmp_path):
    write_layout(tmp_path / "export.csv", layout)
    with pytest.raises(CrosstoneError, match=message):
        read_reviews(tmp_path / "export.csv")
