"""An owner's reply is taken off a review, and a guest's own words stay. The texts are made up."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.methods.task import as_texts
from crosstone.reviews import Overrides, clean_texts, read_labelled, read_reviews, stream_reviews

REVIEW = "The room was filthy."
REPLIES = [
    "Dear Guest, thank you for taking the time to share your feedback. We take great pride.",
    "Hi Ulric, thanks for your review. We are sorry.",
    "Hello Mrs. Oakhollow,\nWe're so sorry to hear about the room.",
    "Dear Sam, we apologise for the state of the room.",
    "Thank you for your review. It has been cleaned.",
    "Thank you for staying with us!",
    "On behalf of the whole hotel, I would like to apologize. We hope to welcome you back.",
    "We are sorry to hear that your stay fell short.",
    "Response from the owner: Hi Tamsin, sorry about room 12, your refund went to the card.",
    "Response from the owner 3 weeks ago This person never stayed here.",
    "Management response: The room has since been refitted.",
    "Owner's reply - Thanks for letting us know.",
    "Developer reply: fixed in version 2.1",
    "Reply from Seaview Ltd: We are sorry about this.",
    "Jo B, Manager at Seaview, responded to this review\nSorry to hear that.",
    "Réponse du propriétaire : Nous avons changé les draps.",
    "Chère Madame Roux, merci pour votre commentaire. Nous sommes navrés.",
    "Sehr geehrter Herr Maier, vielen Dank für Ihre Bewertung.",
    "Antwort des Inhabers: Das Zimmer wurde renoviert.",
    "Estimado Luis, muchas gracias por su comentario.",
    "Gentile Marco, grazie per la sua recensione.",
    "Beste Jan, bedankt voor uw review.",
    "Спасибо за ваш отзыв!",
    "酒店回复：感谢您的光临。",
]
GUESTS = [
    "Nice pool. Thanks for taking the time to let us down, the staff were rude.",
    "Great location. Dear management, we found the room filthy and the staff rude.",
    "Good breakfast. Thanks for the great reviews everyone, but the room was filthy.",
    "Lovely view. Dear oh dear, we had a filthy room and rude staff.",
    "Fine bed. Dear Hilton, we are sorry we ever booked.",
    "Cold food. Thank you for choosing to ignore us all night.",
    "Cold food. Thanks for your feedback form, which nobody reads.",
    "Noisy. Thanks for your feedback, but the fan is still broken.",
    "We complained twice. Management response: none. The lift never worked.",
    'The tap leaked. Management response: "Not our problem". Avoid.',
    "The response from the owner was rude and slow.",
    'They wrote "Thank you for your feedback. We hope to welcome you back" and kept the money.',
    "It broke. I got this email: Dear John, thank you for contacting us. We apologize. Useless!",
    "Our team stayed for a week. Our guests loved it. We were glad to hear the pool was open.",
    "Lovely flat. Hi Maria, thanks for sharing your home. Hope to see you again!",
    "I apologize for my English. Our team loved it.",
    "Hôtel propre. Nous sommes ravis, tout est fait pour votre séjour.",
]


@pytest.mark.parametrize("seam", [" ", "", "\n\n", " | "])
def test_a_glued_reply_is_taken_off_in_every_interface(seam):
    texts = [REVIEW + seam + reply for reply in REPLIES]
    frame = pl.DataFrame({"text": texts, "label": "negative"})
    expected = [REVIEW] * len(texts)
    assert as_texts(texts) == expected
    assert read_reviews(frame).fields["text"].to_list() == expected
    assert read_labelled(frame).texts == expected
    assert read_reviews(frame).records["text"].to_list() == texts


@pytest.mark.parametrize("text", GUESTS)
def test_a_guests_own_words_stay(text):
    assert read_reviews([text]).fields["text"].to_list() == clean_texts([text]) == [text]
    assert clean_texts([f"{text} Dear Sam, thank you for your review."]) == [text]


def test_what_a_guest_adds_after_the_reply_stays():
    text = f"{REVIEW} Response from the owner: We will refund you. UPDATE: No refund came."
    assert clean_texts([text]) == [f"{REVIEW} UPDATE: No refund came."]


def test_a_cell_that_holds_only_a_reply_has_no_text():
    fields = read_reviews([REVIEW, REVIEW, REPLIES[0], REPLIES[8]]).fields
    assert fields["note"].to_list() == [None, None, "no text", "no text"]


def test_each_box_loses_its_reply():
    frame = pl.DataFrame({"pros": ["The pool"], "cons": [f"The bed. {REPLIES[1]}"]})
    assert read_reviews(frame).fields["text"].item() == "Liked: The pool. Disliked: The bed."


def test_a_column_of_glued_reviews_is_not_taken_for_the_owners():
    frame = pl.DataFrame(
        {"n": range(20), "snippet": [f"Room {i} stank. {REPLIES[0]}" for i in range(20)]}
    )
    assert read_reviews(frame).fields["text"][3] == "Room 3 stank."


@pytest.mark.parametrize("header", ["Owner reply", "replyContent", "Response"])
def test_the_text_of_a_reply_column_is_removed_exactly(header, tmp_path):
    reply = "Room 12 has had a lovely new carpet since,  and it’s wonderful."
    rows = [
        (f"{REVIEW} {reply}", reply, REVIEW),
        (f"{REVIEW}\nHotel response: {reply} Still filthy.", reply, f"{REVIEW} Still filthy."),
        (f"{REVIEW} {reply[:52]}... More", reply, REVIEW),
        (f"{REVIEW} Noted!", "Noted!", REVIEW),
        (
            "Thank you for nothing, it was filthy.",
            "Thank you",
            "Thank you for nothing, it was filthy.",
        ),
        (REVIEW, reply, REVIEW),
        (reply, reply, None),
        (f"{REVIEW} {REPLIES[1]}", None, REVIEW),
    ]
    frame = pl.DataFrame(rows, ["Review", header, "expected"], orient="row")
    frame.drop("expected").write_csv(path := tmp_path / "reviews.csv")
    streamed = pl.concat(chunk.fields for chunk in stream_reviews(path, chunk_rows=3))
    for fields in (read_reviews(path).fields, streamed):
        assert fields["text"].to_list() == frame["expected"].to_list()


def test_a_reply_column_that_starts_empty_counts_when_streaming(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text(
        "text,reply\n" + "Fine stay,\n" * 10_001 + f"{REVIEW} All mended.,All mended.\n"
    )
    assert list(stream_reviews(path))[-1].fields["text"][-1] == REVIEW


def test_replies_are_read_when_their_column_is_asked_for():
    frame = pl.DataFrame({"text": [REVIEW], "reply": [REPLIES[0]]})
    assert read_reviews(frame, Overrides(["reply"], "none")).fields["text"].item() == REPLIES[0]


@settings(max_examples=150)
@given(
    st.lists(
        st.lists(st.sampled_from([REVIEW, "ok", *GUESTS, *REPLIES]), max_size=2).map(" ".join),
        max_size=4,
    )
)
def test_no_text_affects_another_and_only_an_ending_goes(texts):
    cleaned = clean_texts(texts)
    assert cleaned == [clean_texts([text])[0] for text in texts] == clean_texts(cleaned)
    assert all(map(str.startswith, texts, cleaned))
