"""Quoted mail, signatures and BBCode are not the writer's opinion. The texts are made up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.reviews import clean_texts, read_reviews

OWN = "The export is still broken."
THREADS = [
    f"{OWN}\n\nOn Mon, 3 Mar 2025 at 10:02, Help <help@example.com> wrote:\n> Glad it works!\n>",
    f"{OWN}\nOn Mar 3, 2025, at 10:02 AM, Jo B. Hart <\nhelp@example.com> wrote:\nGlad it works!",
    f"{OWN} On Mon, Mar 3, 2025 at 10:02 AM Help wrote: Glad it works!",
    f"Am 03.03.2025 um 10:02 schrieb Hilfe <help@example.com>:\n> Alles gut!\n\n{OWN}",
    f"{OWN}\nLe lun. 3 mars 2025 à 10:02, Aide a écrit :\nTout va bien !",
    f"{OWN}\n-----Original Message-----\nFrom: Help\nGlad it works!",
    f"{OWN}\n________________\nFrom: Help\nSent: Monday\nSubject: Solved\n\nGlad it works!",
    f"{OWN}\nFrom: Help <help@example.com>\nTo: Jo\nSubject: Solved\n\nGlad it works!",
    f"{OWN}\n##- Please type your reply above this line -##\nGlad it works!",
    f"&gt; It works great now\n\n{OWN}",
    f"{OWN}\n\nKind regards,\nJo Hart\nHead of Happy Customers | Great Ltd\n+44 7700 900001",
    f"{OWN}\n-- \nJo Hart\nThe Best Bakery",
    f"{OWN}\nThanks,\nJo\n\nSent from my iPhone",
    f"{OWN} Sent from my iPad",
    f"{OWN}\nSent from my iPhone\nOn 3 Mar 2025 at 10:02, Jo <jo@example.com>\nwrote:\n> Solved!",
    f"{OWN}\nOn 3 Mar 2025 at 10:02, Jo\nHart <jo@example.com> wrote:\n> Solved!",
    f"{OWN}\n\nJo Hart\nOffice Manager\nT: 0161 496 0004",
    f"{OWN}\nJo Hart | Great Ltd\njo@example.com",
    f"{OWN}\nThis email and any attachments are confidential. If it is not for you, delete it.",
    f'[quote="Sam, post:3"]Great! [quote]Superb[/quote] Agreed[/quote]{OWN}',
    f"<blockquote>It works great</blockquote><p>{OWN}</p>",
    "[h1]The [url=https://example.com]export[/url] is [b]still[/b] broken.[/h1][img]a.png[/img]",
]
WHOLE = [
    "Pros:\n> battery\n> screen",
    "Good phone.\n> battery lasts\n> screen is bright",
    "> battery\n> screen",
    "From: Leeds\nTo: Paris\nA smooth flight.",
    "On 3 March 2025 they wrote: sorry. Nothing came.",
    "Lovely stay.\nThanks\nAnna was so kind to us all.",
    "Lovely room.\n--\nThe food was cold and it came late.",
    "It broke.\nVery Poor\nOrder 123456789012",
    "It broke.\nGreat Ltd\nNobody ever picks up the phone.\n0161 496 0004",
    "Photos fail when sent from my iPhone",
    'She says "[I]t is fine" [sic], 4/5 [edit]',
]


@pytest.mark.parametrize("text", THREADS)
def test_only_the_writers_words_are_scored(text):
    assert clean_texts([text]) == read_reviews([text]).fields["text"].to_list() == [OWN]


@pytest.mark.parametrize("text", WHOLE)
def test_look_alikes_stay(text):
    assert clean_texts([text]) == [text]


def test_answers_between_quoted_lines_stay():
    text = "Sam wrote:\n> Is it fast?\nNo, slow.\n> Is it cheap?\nNo, dear."
    assert clean_texts([text, f"[quote]{OWN}[/quote]"]) == ["No, slow.\nNo, dear.", OWN]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(THREADS + WHOLE), max_size=3).map("\n".join))
def test_cleaning_a_thread_twice_changes_nothing(text):
    assert clean_texts(once := clean_texts([text])) == once
