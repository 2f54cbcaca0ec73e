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
    "Response from Hotel Bellevue: We appreciate you telling us.",
    "Response from Jane D., Guest Relations Manager at The Grand Responded 3 Mar 2024 "
    "Wonderful to have had you here!",
    "Hotel Bellevue replied: Glad you came!",
    "Hi Mark, we apologise for the inconvenience.",
    "Hi Mark, we apologise for the inconvenience. Best wishes, Julia, General Manager",
    "Dear Ms Vantongeren, we have refunded booking 77123 to you. Regards, the manager",
    "Reply from Bloom & Wild 12 Mar 2024 Hi Sam, that should not have happened.",
    "Developer Response, 2 Feb 2024 Version 4.2 fixes this crash.",
    "Spotify AB replied on 3 March 2024: Premium has no ads.",
    "Response from ShoeBarn: A replacement is on its way to you.",
    ">> KitchenCo replied: We have sent you a new lid.",
    "Response from Anna: You were wonderful guests, come back any time!",
    "Anker Support responded: Please send us your order number.",
    "Reply from Revolut\nMar 4, 2024\nAccounts are sometimes checked for safety.",
    "Dear Mr. Okafor, the lift has now been repaired and we would love to host you again.",
    "Good morning Peter, our rooms are listed with their sizes. Kind regards, Ann, Duty Manager",
    "Hey Jo! We've upgraded the router since your visit.",
    "We have retrained our housekeepers. Best regards, Carlos Ruiz, Hotel Manager",
    "Dear Emma Clarke, your order 5521 has been refunded.",
    "Hi John,\nWe have chased the courier for you.\nKind regards\nLucy\nCustomer Care Team",
    "Antwort vom Inhaber vor 2 Wochen Das tut uns leid.",
    "Sehr geehrter Herr Müller, wir haben Ihnen den Betrag erstattet.",
    "Otto GmbH hat geantwortet: Wir prüfen Ihre Bestellung.",
    "Réponse de Hôtel du Parc : Nous sommes navrés.",
    "Bonjour Claire, nous regrettons cette attente. Cordialement, La Direction",
    "Cdiscount a répondu : Votre colis a été renvoyé.",
    "Respuesta del propietario Hace 3 semanas Gracias por su visita.",
    "Estimado Sr. García, le hemos devuelto el importe.",
    "Glovo respondió: Hemos revisado tu pedido.",
    "Respuesta de Ana P., Directora en Hotel Mar Respondido el 3 mar 2024 Esperamos verle pronto.",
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
LOOK_ALIKES = [
    "I complained. Response from reception: none.",
    "The manager replied: tough luck, so we left.",
    "It was cold. The manager replied: Tough luck.",
    "I emailed them. Amazon replied: We apologize for the inconvenience. Useless.",
    "I emailed twice. Response from Expedia: nothing.",
    "I asked for a refund. Reply from Amazon: no. Never again.",
    "I wrote to them. Ryanair replied: read the terms. I will never fly with them again.",
    "Good phone. Response from Samsung was quick and helpful.",
    "Told the desk. Response from the manager: a shrug.",
    "Asked for towels. Maria replied: of course! She was lovely.",
    "Awful app. Dear Google, we need a dark mode.",
    "Lovely stay. Dear Anna, thank you for hosting us, we loved your flat!",
    "Good read. Dear Mr. King, please write a sequel.",
    "Lost my bag. Hey United, we have been waiting for two hours.",
    "Dear Mr Smith, we stayed at your hotel and it was filthy.",
    "Great stay. Thanks to Julia, General Manager, for the upgrade.",
    "Good venue for our offsite. We will book again. Regards, Tom Hill, Sales Manager",
    "Great car. Regards, a happy owner",
    "Ich schrieb zweimal. Antwort von Amazon: Pech gehabt. Nie wieder.",
    "Tolle Wohnung. Liebe Frau Huber, wir haben uns bei Ihnen sehr wohl gefühlt.",
    "J'ai écrit. Orange a répondu : non. Je résilie.",
    "Super séjour. Chère Marie, nous avons adoré votre maison.",
    "Pedí ayuda. El gerente respondió: mala suerte, y nos fuimos.",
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


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_a_guest_may_report_an_answer_greet_someone_or_sign_off(text):
    assert clean_texts([text]) == [text]


def test_a_sign_off_takes_only_the_owners_sentences():
    review = "The room was filthy. We found hair in the bed."
    assert clean_texts([f"{review} We have changed cleaners. Regards, the manager"]) == [review]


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
