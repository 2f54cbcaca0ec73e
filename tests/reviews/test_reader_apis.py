"""What tools' APIs return, in the shapes that their documentation gives, with made-up values."""

import json
import random

import pytest
from made_up_exports import (
    ROWS,
    day,
    email,
    in_runs,
    number,
    one_of,
    person,
    phrase,
    prose,
    sometimes,
    token,
)

from crosstone.reviews import read_reviews

STARS, SERIAL, FLAG = number(1, 5), number(10_000_000, 99_999_999), one_of(True, False)
EPOCH, FEW, NULL = number(1_700_000_000, 1_720_000_000), one_of(0, 0, 0, 1, 2, 5), one_of(None)
COMMENT = sometimes(prose, 0.6, NULL)
STAFF = one_of("Ana Costa", "Ben Dunn", "Hana Frey", "Ivo Gill")
OMITTED = object()


def link(rng, row):
    return f"https://example.com/r/{token(rng, row)}"


def form_answer(question, cells):
    return {"questionId": question, "textAnswers": {"answers": [{"value": cells}]}}


def further_answer(kind, wording, cells):
    value = dict.fromkeys(("free_response", "scale", "select_one", "select_many")) | {kind: cells}
    question = {"id": f"{kind}_z9", "type": kind, "text": wording}
    return {"id": SERIAL, "value": value, "question": question}


# Each is the key around the records, a record, and how the name of each role's column ends.
APIS = {
    "Google Play Developer API": (
        "reviews",
        {
            "reviewId": token,
            "authorName": person,
            "comments": [
                {
                    "userComment": {
                        "text": prose,
                        "lastModified": {"seconds": EPOCH, "nanos": number(0, 999_000_000)},
                        "starRating": STARS,
                        "reviewerLanguage": one_of("en", "en_GB"),
                        "device": one_of("klte", "flounder"),
                        "androidOsVersion": number(28, 34),
                        "appVersionCode": one_of(410, 420),
                        "appVersionName": one_of("4.1.0", "4.2.0"),
                        "thumbsUpCount": FEW,
                    }
                },
                sometimes(
                    lambda rng, row: {"developerComment": {"text": f"We will look at case {row}."}},
                    otherwise=one_of(OMITTED),
                ),
            ],
        },
        {
            "text": ["userComment.text"],
            "rating": "starRating",
            "date": "lastModified.seconds",
            "version": "appVersionName",
        },
    ),
    "Delighted": (
        None,
        {
            "id": SERIAL,
            "person": SERIAL,
            "survey_type": "nps",
            "score": number(0, 10),
            "comment": COMMENT,
            "permalink": link,
            "created_at": EPOCH,
            "updated_at": sometimes(EPOCH, otherwise=NULL),
            "person_properties": {"country": one_of("USA", "Canada")},
            "notes": [],
            "tags": [],
            "additional_answers": [
                further_answer("select_one", "Have you bought here before?", {"text": "Yes"}),
                further_answer("free_response", "What could we do better?", COMMENT),
            ],
        },
        {"text": ["comment", "do better?"], "rating": "score", "date": "created_at"},
    ),
    "Help Scout": (
        "results",
        {
            "number": lambda rng, row: 222_000 + row,
            "threadid": SERIAL,
            "threadCreatedAt": day,
            "id": SERIAL,
            "type": one_of("email", "chat"),
            "ratingId": one_of(1, 1, 2, 3),
            "ratingCustomerId": SERIAL,
            "ratingComments": COMMENT,
            "ratingCreatedAt": day,
            "ratingCustomerName": person,
            "ratingUserId": one_of(69013, 69014),
            "ratingUserName": STAFF,
        },
        # The codes run from best to worst, and only the texts could tell.
        {"text": ["ratingComments"], "date": "ratingCreatedAt"},
    ),
    "BigCommerce": (
        "data",
        {
            "title": phrase,
            "text": prose,
            "status": one_of("approved", "pending"),
            "rating": STARS,
            "email": email,
            "name": person,
            "date_reviewed": day,
            "id": lambda rng, row: row + 1,
            "product_id": in_runs(77, 81, 93),
            "date_created": day,
            "date_modified": day,
        },
        {
            "text": ["text"],
            "title": "title",
            "rating": "rating",
            "date": "date_reviewed",
            "group": "product_id",
        },
    ),
    "Bazaarvoice": (
        "Results",
        {
            "Id": SERIAL,
            "UserNickname": lambda rng, row: f"shopper{row}",
            "Rating": STARS,
            "ReviewText": prose,
            "ProductId": one_of("1000001", "1000002", "1000003"),
            "Photos": [],
            "TotalNegativeFeedbackCount": FEW,
            "RatingRange": 5,
            "SecondaryRatingsOrder": ["Value", "Quality"],
            "UserLocation": None,
            "TotalCommentCount": 0,
            "ClientResponses": [],
            "TotalPositiveFeedbackCount": FEW,
            "IsRatingsOnly": False,
            "LastModificationTime": day,
            "Pros": None,
            "AuthorId": token,
            "Helpfulness": lambda rng, row: rng.random(),
            "SubmissionTime": day,
            "Title": phrase,
            "ModerationStatus": "APPROVED",
            "IsFeatured": FLAG,
            "Cons": None,
            "SecondaryRatings": {
                name: {"ValueRange": 5, "Value": STARS, "Label": name, "Id": name}
                for name in ("Quality", "Value")
            },
        },
        {
            "text": ["ReviewText"],
            "title": "Title",
            "rating": "Rating",
            "date": "SubmissionTime",
            "group": "ProductId",
        },
    ),
    "Gorgias": (
        "data",
        {
            "id": SERIAL,
            "body_text": COMMENT,
            "created_datetime": day,
            "customer_id": SERIAL,
            "meta": {},
            "score": STARS,
            "scored_datetime": day,
            "sent_datetime": day,
            "should_send_datetime": day,
            "ticket_id": SERIAL,
            "uri": lambda rng, row: f"/api/satisfaction-surveys/{row}/",
        },
        {"text": ["body_text"], "rating": "score", "date": "scored_datetime"},
    ),
    "Google Forms API": (
        "responses",
        {
            "formId": "1BxiMVs0XRA5nFMdLXDSR2r9",
            "responseId": token,
            "createTime": day,
            "lastSubmittedTime": day,
            "respondentEmail": email,
            "answers": {
                "7e8f9a0b": form_answer("7e8f9a0b", one_of("Online", "In a shop")),
                "1c2d3e4f": form_answer("1c2d3e4f", prose),
            },
        },
        {"text": ["value"], "date": "createTime"},
    ),
    "Canny": (
        "items",
        {
            "id": token,
            "author": {"id": token, "created": day, "email": email, "name": person, "url": link},
            "board": {
                "created": one_of("2021-04-15T22:51:00.520Z"),
                "name": in_runs("Feature Requests", "Bugs"),
                "postCount": in_runs(123, 45),
            },
            "created": day,
            "imageURLs": [],
            "internal": False,
            "likeCount": FEW,
            "parentID": sometimes(token, otherwise=NULL),
            "post": {"commentCount": FEW, "id": token, "imageURLs": []},
            "value": prose,
        },
        {"text": ["value"], "date": "created", "group": "board.name"},
    ),
    "Freshdesk": (
        None,
        {
            "id": SERIAL,
            "survey_id": 1,
            "user_id": SERIAL,
            "agent_id": one_of(6001, 6002, 6003),
            "ticket_id": SERIAL,
            "feedback": COMMENT,
            "ratings": {"default_question": one_of(103, 103, 100, -103)},
            "created_at": day,
            "updated_at": day,
        },
        # Codes on no scale are better left out than misread.
        {"text": ["feedback"], "date": "created_at"},
    ),
    "Wix Forum": (
        "posts",
        {
            "id": token,
            "categoryId": one_of("5f88058be9b6b100175b154a", "5f88058be9b6b100175b154b"),
            "ownerId": token,
            "title": phrase,
            "content": lambda rng, row: json.dumps({"nodes": [{"type": "PARAGRAPH", "id": row}]}),
            "contentText": prose,
            "closed": FLAG,
            "pinned": FLAG,
            "commentCount": FEW,
            "likeCount": FEW,
            "createdDate": day,
            "lastActivityDate": day,
            "slug": lambda rng, row: f"post-number-{row}",
        },
        {"text": ["contentText"], "title": "title", "date": "createdDate"},
    ),
}


def filled(shape, rng, row):
    if isinstance(shape, dict):
        return {key: filled(part, rng, row) for key, part in shape.items()}
    if isinstance(shape, list):
        return [item for part in shape if (item := filled(part, rng, row)) is not OMITTED]
    return shape(rng, row) if callable(shape) else shape


def read_response(folder, key, shape):
    rng = random.Random(0)
    records = [filled(shape, rng, row) for row in range(ROWS)]
    (folder / "response.json").write_text(json.dumps({key: records} if key else records))
    return read_reviews(folder / "response.json")


@pytest.mark.parametrize("api", APIS)
def test_documented_responses_read_as_expected(api, tmp_path):
    key, shape, expected = APIS[api]
    reading = read_response(tmp_path, key, shape).reading
    assert reading.records == ROWS
    assert len(reading.text) == len(expected["text"]), reading.text
    assert all(map(str.endswith, reading.text, expected["text"])), reading.text
    for role in ("title", "rating", "date", "group", "version"):
        found, wanted = getattr(reading, role), expected.get(role)
        assert found == wanted or f".{found}".endswith(f".{wanted}"), role
