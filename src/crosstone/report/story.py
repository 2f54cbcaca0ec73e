"""What an analysis has to say, worded once for the page, the workbook and the terminal."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from crosstone.insights.aspects.discovery import OTHER
from crosstone.insights.findings import Evidence, Findings
from crosstone.report import phrases, statements
from crosstone.report.groups import Grouping
from crosstone.report.links import Link, Row, Sentence, filters_of, joined
from crosstone.report.phrases import capital, count, percent
from crosstone.report.scale import Scale
from crosstone.report.statements import Statement


@dataclass(frozen=True)
class Story:
    """The findings in sentences. `opening` has the three that every output starts with."""

    evidence: Evidence
    findings: Findings

    @property
    def title(self) -> str:
        counted = self.findings.counted
        return f"What {count(counted, self._noun)} say{'s' if counted == 1 else ''}"

    @property
    def _noun(self) -> str:
        is_survey = all(reading.questions for reading in self.evidence.readings)
        return "response" if is_survey else "review"

    @property
    def subtitle(self) -> str:
        """Which files, and which dates."""
        names, findings = [reading.name for reading in self.evidence.readings], self.findings
        parts = [phrases.listed(names) if len(names) <= 3 else count(len(names), "file")]
        dates = findings.tally.reviews["date"].drop_nulls().sort()
        if len(dates):
            parts.append(phrases.span(dates[0], dates[-1]))
        if unscored := self.evidence.reviews.height - findings.counted - findings.repeats:
            parts.append(f"{unscored:,} more with no text to score")
        if findings.repeats:
            parts.append(f"{count(findings.repeats, 'repeat')} left out")
        return " · ".join(parts)

    @cached_property
    def opening(self) -> dict[str, Sentence]:
        """The score, what to fix and what changed, by heading."""
        sentences = {
            "The score": self._score(),
            "What to fix": self._to_fix(),
            "What changed": self._changed(),
        }
        return {heading: sentence for heading, sentence in sentences.items() if sentence}

    @property
    def corrections(self) -> str:
        """How many of the user's corrections were applied, if there are any."""
        given = self.evidence.corrections
        if not given or not given["applied"] + given["unmatched"]:
            return ""
        unmatched, earlier = given["unmatched"], given.get("from_earlier_file")
        counts = f"{count(given['applied'], 'correction')} applied"
        if unmatched:
            counts += f", and {unmatched:,} matched nothing"
        if not earlier:
            return f"{counts}."
        about = f"{'is' if earlier == 1 else 'are'} about an earlier file's reviews"
        if earlier < unmatched:
            return f"{counts}, of which {earlier:,} {about}."
        return f"{counts}, as expected: {'it' if earlier == 1 else 'they'} {about}."

    @cached_property
    def questions(self) -> list[str]:
        """A survey's open questions, in the order in which they were asked."""
        asked = (text for reading in self.evidence.readings for text in reading.questions.values())
        return list(dict.fromkeys([*asked, *self.findings.coverage["question"].drop_nulls()]))

    @cached_property
    def answers(self) -> dict[str, int]:
        """How many of the counted responses answer each question."""
        questions = pl.col("answers").list.eval(pl.element().struct.field("question")).list.unique()
        given = self.evidence.reviews.select("answers").compute(questions).to_series()
        asked = given.gather(self.findings.tally.reviews["record"] - 1).explode()
        return dict(asked.drop_nulls().value_counts().rows())

    @cached_property
    def scale(self) -> Scale | None:
        return Scale(self.findings.score) if self.findings.score else None

    @cached_property
    def tones(self) -> dict[str, int]:
        """How many reviews each class has."""
        sentiments = self.findings.tally.reviews["sentiment"]
        return {name: int((sentiments == name).sum()) for name in self.evidence.classes}

    @cached_property
    def groupings(self) -> dict[str, Grouping]:
        return {by: Grouping.of(self.evidence, self.findings, by) for by in ("group", "place")}

    @cached_property
    def changes(self) -> list[Statement]:
        return statements.changes(self.evidence, self.findings, self.groupings)

    @cached_property
    def since_last_time(self) -> list[Statement]:
        return statements.since_last_time(self.evidence, self.findings, self.groupings)

    @cached_property
    def version_changes(self) -> list[Statement]:
        return statements.version_changes(self.evidence, self.findings, self.groupings)

    @cached_property
    def differences(self) -> list[Statement]:
        return statements.differences(self.evidence, self.findings, self.groupings)

    @property
    def score_since_last_time(self) -> str:
        """How the score has moved, if both times have one on the same scale."""
        last_time, scale = self.findings.last_time, self.scale
        before, after = (last_time.before.score, last_time.after.score) if last_time else [None] * 2
        if not (last_time and scale and before and after):
            return ""
        if (before.worst, before.best) != (after.worst, after.best):
            return ""
        figures = f"from {scale.value(before.value)} to {scale.value(after.value)}"
        since = f"since {statements.last_time_name(last_time, self.groupings)}"
        if last_time.score_direction is None:
            return f"The {scale.name} has gone {figures} {since}, which could be chance."
        moved = "risen" if last_time.score_direction == "rise" else "fallen"
        return f"The {scale.name} has {moved} {figures} {since}."

    def coverage(self, question: str | None = None) -> Sentence:
        """How many complaints fit no theme: of all, or of the answers to one question."""
        rows = self.findings.coverage.filter(pl.col("question").eq_missing(question))
        if not rows["complaints"].sum():
            return Sentence()
        row = rows.row(0, named=True)
        total = row["complaints"]
        if not row["complaints_unthemed"]:
            return Sentence("Every complaint fits a theme.")
        vague, themed = row["complaints_vague"], total - row["complaints_unthemed"]
        verdicts = "is a bare verdict" if vague == 1 else "are bare verdicts"
        rest: list[str | Sentence] = [f"{vague:,} {verdicts} with no cause given"] if vague else []
        if others := row["complaints_unthemed"] - vague:
            filters = {"kind": "unthemed", "question": question}
            reviews = Link(count(row["reviews_with_unthemed"], "review"), filters)
            says = f"say{'s' * (others == 1)} something {'else' if themed else 'specific'}"
            rest.append(Sentence(f"{others:,} {says} (in ", reviews, ")"))
        start = f"{count(total, 'complaint')} fit{'s' * (total == 1)} no theme: "
        if themed:
            fitting = f"{themed:,} ({percent(themed / total)}) fit{'s' * (themed == 1)}"
            start = f"Of {count(total, 'complaint')}, {fitting} a theme; "
        return Sentence(start, joined(", and ", rest), ".")

    def _score(self) -> Sentence:
        if not self.scale:
            return joined(" ", [self._tone(), self._differing_scales()])
        scale, score = self.scale, self.scale.score
        commented = "all" if score.commented == 1 else percent(score.commented)
        if not scale.is_nps:
            return Sentence(
                f"The {scale.name} is {scale.whole(score.value)}, from "
                f"{count(score.rated, 'rating')}, and {commented} of them came with a comment."
            )
        bands = zip(
            (score.promoters, score.passives, score.detractors),
            ("promoter", "passive", "detractor"),
            strict=True,
        )
        return Sentence(
            f"The Net Promoter Score is {scale.value(score.value)}, from "
            f"{phrases.listed(count(number or 0, noun) for number, noun in bands)}, "
            f"and {commented} of them left a comment."
        )

    def _differing_scales(self) -> str:
        scales = sorted({reading.scale for reading in self.evidence.readings if reading.scale})
        if len(scales) < 2:
            return ""
        ranges = phrases.listed(f"{low:g} to {high:g}" for low, high in scales)
        return (
            f"The files use different rating scales ({ranges}), so there is no average rating "
            "and no gain for each fix. Analyse them one at a time for those."
        )

    def _tone(self) -> Sentence:
        counted, tones = self.findings.counted, self.tones
        if not counted:
            return Sentence()
        polar = self.evidence.polar
        names = ["positive", "negative"] if polar else sorted(tones, key=lambda n: -tones[n])[:2]
        shares = [
            Link(
                f"{percent(tones[name] / counted)} are {name if polar else f'“{name}”'}",
                {"tone": name},
            )
            for name in names
        ]
        return Sentence(f"Of {count(counted, self._noun)}, ", joined(" and ", shares), ".")

    def _to_fix(self) -> Sentence:
        if not self.evidence.polar and self.findings.themes.is_empty():
            return Sentence()
        if self.findings.fix_first.is_empty():
            return self._without_themes()
        first, *others = self.findings.fix_first.to_dicts()
        worth = ""
        if self.scale and first["impact"] and "<" not in self.scale.gain(first["impact"]):
            loss = f"{self.scale.size(first['impact'])} {self.scale.unit}"
            worth = f" and is linked to a loss of {loss}"
        then = Sentence("; then ", joined(" and ", map(_theme, others))) if others else ""
        raised = f", which comes up in {count(first['reviews'], 'review')}"
        return Sentence("Start with ", _theme(first), raised, worth, then, ".")

    def _without_themes(self) -> Sentence:
        """A small file may still show which broad topic draws most complaints."""
        none = "No complaint comes up often enough to form a theme"
        topics = self.findings.aspects.filter(pl.col("complaints") > 1, pl.col("aspect") != OTHER)
        if topics.is_empty():
            return Sentence(f"{none}.")
        topic, reviews = topics["aspect", "complaints"].row(0)
        about = Link(f"complain about {topic}", {"kind": "complaint", "aspect": topic})
        return Sentence(f"{none}, but {reviews:,} reviews ", about, ".")

    def _changed(self) -> Sentence:
        """What moved since last time, or else within the reviews, or else why nothing shows."""
        findings, last_time = self.findings, self.findings.last_time
        score = self.score_since_last_time if last_time and last_time.score_direction else ""
        if since_last_time := joined(" ", [score, _plainest(self.since_last_time)]):
            return since_last_time
        within = _plainest(self.version_changes + self.changes)
        if findings.not_compared:
            return joined(
                " ", [statements.not_compared(findings.not_compared, self.groupings), within]
            )
        if within:
            return within
        if doubted := [statement for statement in self.changes if statement.current]:
            return joined(" ", [doubted[0].claim, doubted[0].doubt])
        if last_time:
            since = statements.last_time_name(last_time, self.groupings)
            return Sentence(f"Nothing has moved since {since} by more than chance would explain.")
        if findings.versions.height > 1 and not findings.tally.reviews["date"].count():
            return Sentence(statements.NO_VERSION_CHANGE)
        return Sentence(statements.no_change(findings))


def _plainest(told: list[Statement]) -> Sentence:
    """One sure piece of news: bad rather than good, and about a theme rather than the tone."""
    news = [statement for statement in told if statement.current and not statement.doubt]
    if not news:
        return Sentence()
    first = min(news, key=lambda item: (item.style != "negative", item.row["theme"] is None))
    before, after = (percent(first.row[side] or 0) for side in ("before", "after"))
    is_new = first.row["direction"] == "new"
    figures = f", at {after} of reviews." if is_new else f", from {before} of reviews to {after}."
    return Sentence(Link(first.claim.label.removesuffix("."), first.filters), figures)


def _theme(row: Row) -> Link:
    return Link(f"“{capital(row['theme'])}”", filters_of(row))
