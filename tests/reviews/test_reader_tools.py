"""Whole exports read as they should: small copies of real faults, and tools' documented columns."""

import json

import pytest
from made_up_exports import (
    PLACES,
    day,
    email,
    in_runs,
    number,
    one_of,
    person,
    phrase,
    prose,
    saved,
    short_answer,
    some_of,
    sometimes,
    table,
    token,
)

from crosstone.reviews import read_reviews


def test_small_faults_read_as_expected(shared):
    folder = shared / "faults/reading"
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        reviews = read_reviews(folder / name)
        found = reviews.reading.to_json()
        if name == "apps_keyed_by_name_and_day.json":  # the outer keys have no name of their own
            assert set(reviews.fields["group"]) == {"Plumbo", "Tidy Owl", "Fernlog"}
            found.pop("group")
        assert found == {key: expected[key] for key in found}, name
        assert set(expected["identifying"]) <= set(reviews.reading.identifying), name


STARS, BLANK, SERIAL = number(1, 5), one_of(""), number(10_000_000, 99_999_999)
STAFF = one_of("Ana Costa", "Ben Dunn", "Hana Frey", "Ivo Gill")
COPY = object()
# Each is its columns, then the text columns and the other roles. A role not given has no column.
TOOLS = {
    "Medallia Agent Connect": (
        {
            "request_id": token,
            "request_sent_at": day,
            "request_delivery_status": one_of("Sent"),
            "response_received_at": day,
            "star_rating": STARS,
            "comments": sometimes(prose, 0.7),
            "reward_name": sometimes(one_of("Coffee", "Lunch", "Gift Card")),
            "areas_for_improvement": some_of("Speed of reply", "Knowledge", "Follow up"),
            "additional_question_response": one_of("Yes", "No"),
            "ext_interaction_id": SERIAL,
            "channel": one_of("phone", "email", "chat"),
            "brand": one_of("Plumbo", "Fernlog"),
            "customer_name": person,
            "request_sent_to": email,
            "employee_first_name": one_of("Ana", "Ben", "Hana"),
            "employee_start_date": day,
            "team_leader": STAFF,
        },
        ["comments"],
        {"rating": "star_rating", "date": "response_received_at", "group": "brand"},
    ),
    "Feefo": (
        {
            "Name": person,
            "Email": email,
            "Sale Date": day,
            "Feedback Date": day,
            "Product Id": one_of("5012345678900", "5012345678917", "5012345678924"),
            "Service Rating": STARS,
            "Service Comment": sometimes(prose, 0.8),
            "Product Rating": sometimes(STARS, 0.6),
            "Product Comment": sometimes(prose, 0.5),
        },
        ["Service Comment", "Product Comment"],
        {"rating": "Service Rating", "date": "Feedback Date", "group": "Product Id"},
    ),
    "Okendo": (
        {
            "name": person,
            "body": prose,
            "handle": one_of("linen-shirt", "wool-socks", "rain-coat", "canvas-bag"),
            "productId": one_of("7100000001", "7100000002", "7100000003", "7100000004"),
            "rating": STARS,
            "sku": BLANK,
            "dateCreated": day,
            "countryCode": one_of("us", "au", "gb"),
            "email": email,
            "imageUrls": sometimes(lambda rng, row: f"https://example.com/{row}.jpg", 0.1),
            "title": phrase,
        },
        ["body"],
        {"title": "title", "rating": "rating", "date": "dateCreated", "group": "handle"},
    ),
    "Intercom, through Prodsight": (
        {
            "message_id": SERIAL,
            "message_body": prose,
            "message_type": one_of("conversation_message"),
            "message_created_at": day,
            "message_author_type": one_of("lead", "user"),
            "message_author_id": token,
            "message_author_name": person,
            "message_author_email": email,
            "message_author_companies": one_of("Alderbrook", "Quillon", "Tidy Owl"),
            "conversation_tags": some_of("billing question", "bug", "feature request"),
            "conversation_id": SERIAL,
            "conversation_state": one_of("open", "closed"),
            "conversation_created_at": day,
            "conversation_first_response_at": day,
            "conversation_closed_at": day,
            "app_id": one_of("ab12cd34"),
            "app_name": one_of("Plumbo"),
        },
        ["message_body"],
        {"date": "message_created_at", "group": "app_name"},
    ),
    "Hostaway": (
        {
            "id": number(1000, 9999),
            "type": one_of("guest-to-host"),
            "status": one_of("published", "pending"),
            "rating": sometimes(number(1, 10), 0.8),
            "publicReview": prose,
            "privateFeedback": sometimes(prose, 0.2),
            "reviewCategory": one_of('[{"category": "cleanliness", "rating": 10}]'),
            "submittedAt": day,
            "guestName": person,
            "listingName": one_of(
                "Bright flat with a view of the harbour", "2B N1 A - Mill Heights"
            ),
        },
        ["publicReview", "privateFeedback"],
        {"rating": "rating", "date": "submittedAt", "group": "listingName"},
    ),
    "YouTube comments": (
        {
            "id": token,
            "snippet.channelId": one_of("UCabcdefghijklmnopqrstuv"),
            "snippet.videoId": in_runs("aB3dE5fG7hI", "zY9xW7vU5tS", "qR1sT3uV5wX"),
            "snippet.textDisplay": COPY,
            "snippet.textOriginal": prose,
            "snippet.authorDisplayName": lambda rng, row: f"@viewer{row}",
            "snippet.canRate": one_of("True"),
            "snippet.viewerRating": one_of("none"),
            "snippet.likeCount": one_of(0, 0, 0, 1, 2, 5),
            "snippet.publishedAt": day,
            "snippet.updatedAt": day,
        },
        ["snippet.textOriginal"],
        {"date": "snippet.publishedAt", "group": "snippet.videoId"},
    ),
    "Microsoft Forms": (
        {
            "ID": lambda rng, row: row + 1,
            "Start time": day,
            "Completion time": day,
            "Email": one_of("anonymous"),
            "Name": BLANK,
            "Total points": one_of(0),
            "Quiz feedback": BLANK,
            "Which team are you in?": one_of("Sales", "Customer care", "Research and design"),
            "How satisfied are you with the canteen? (10 is the highest)": number(1, 10),
            "Please explain your rating": sometimes(prose, 0.8),
            "Which counters do you use?": some_of(
                "Hot meals", "Salad bar", "Soup of the day", joint=";"
            ),
            "Is there anything else to mention (best dish, worst dish)?": short_answer,
        },
        [
            "Please explain your rating",
            "Is there anything else to mention (best dish, worst dish)?",
        ],
        {
            "rating": "How satisfied are you with the canteen? (10 is the highest)",
            "date": "Completion time",
        },
    ),
    "Jira": (
        {
            "Summary": phrase,
            "Issue key": lambda rng, row: f"HELP-{row + 1}",
            "Issue id": lambda rng, row: 10_000 + row,
            "Issue Type": one_of("Bug", "Service Request"),
            "Status": one_of("Open", "In Progress", "Done"),
            "Project key": one_of("HELP", "SHOP"),
            "Project name": one_of("Help Desk", "Web Shop"),
            "Priority": one_of("High", "Medium", "Low"),
            "Resolution": sometimes(one_of("Done", "Won't Do")),
            "Assignee": STAFF,
            "Reporter": person,
            "Created": lambda rng, row: f"{rng.randint(10, 28)}/Mar/24 2:15 PM",
            "Updated": lambda rng, row: f"{rng.randint(10, 28)}/Apr/24 9:00 AM",
            "Affects versions": sometimes(one_of("4.9.1", "4.10.0", "4.10.2"), 0.7),
            "Description": prose,
            "Custom field (Story Points)": one_of(1, 2, 3, 5, 8),
        },
        ["Description"],
        {
            "title": "Summary",
            "date": "Created",
            "group": "Project name",
            "version": "Affects versions",
        },
    ),
    "Consumer Complaint Database": (
        {
            "Date received": day,
            "Product": one_of("Debt collection", "Credit card", "Checking or savings account"),
            "Sub-product": one_of("I do not know", "General-purpose credit card or charge card"),
            "Issue": one_of("Attempts to collect debt not owed", "Problem with a purchase"),
            "Sub-issue": one_of("Debt is not yours", "Card was charged for something else"),
            "Consumer complaint narrative": sometimes(prose, 0.6),
            "Company public response": sometimes(one_of("Company believes it acted as authorized")),
            "Company": one_of("ALDERBROOK BANK", "Quillon Credit, Inc.", "Fernlog LLC"),
            "State": one_of("CA", "NY", "TX"),
            "ZIP code": number(10_000, 99_999),
            "Submitted via": one_of("Web", "Phone"),
            "Date sent to company": day,
            "Company response to consumer": one_of("Closed with explanation", "In progress"),
            "Timely response?": one_of("Yes", "No"),
            "Complaint ID": SERIAL,
        },
        ["Consumer complaint narrative"],
        {"date": "Date received", "group": "Product"},
    ),
    "Alida": (
        {
            "ownerId": token,
            "recordExternalId": SERIAL,
            "Role|Employee Satisfaction": one_of("Engineer", "Team Lead", "Analyst"),
            "Office|Employee Satisfaction": one_of(*PLACES),
            "Overall|Employee Satisfaction": STARS,
            "Workload|Employee Satisfaction": STARS,
            "OpenEnd|Employee Satisfaction": sometimes(prose, 0.7),
            "DisplayType|Employee Satisfaction": one_of("Desktop", "Mobile"),
            "UserAgent|Employee Satisfaction": lambda rng, row: (
                f"Mozilla/5.0 (X11; rv:{row}) like Gecko"
            ),
            "RespondentLocale|Employee Satisfaction": one_of("en-US", "fr-CA"),
            "ResponseStatus|Employee Satisfaction": one_of("Completed"),
        },
        ["OpenEnd|Employee Satisfaction"],
        {"rating": "Overall|Employee Satisfaction", "group": "Office|Employee Satisfaction"},
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_documented_layouts_read_as_expected(tool, tmp_path):
    columns, text, roles = TOOLS[tool]
    frame = table({name: BLANK if make is COPY else make for name, make in columns.items()})
    frame = frame.with_columns(
        **{name: frame[text[0]] for name in columns if columns[name] is COPY}
    )
    reading = read_reviews(saved(frame, tmp_path)).reading
    found = {
        role: getattr(reading, role) for role in ("title", "rating", "date", "group", "version")
    }
    assert (reading.text, {role: name for role, name in found.items() if name}) == (text, roles)
    assert {name for name in columns if columns[name] in (person, email)} <= {*reading.identifying}
