// What was typed, as patterns: whole words, "phrases in quotes", and beginnings that end in *.
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
// These scripts put no space between words, or between a word and its endings.
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ー]/u;
const TERM = /["“”„«]([^"“”»]*)["“”»]?|[^\s"“”„«]+/g;

function literal(text) {
  return text
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['’]/g, "['’]")
    .replace(/\s+/g, "\\s+");
}

function needsBoundary(character) {
  return new RegExp(LETTER, "u").test(character) && !UNSPACED.test(character);
}

function patternsOf(typed) {
  const terms = Array.from(typed.matchAll(TERM), ([word, phrase]) => (phrase ?? word).trim());
  return terms.filter(Boolean).map((term) => {
    const stem = term.replace(/(?<=.)\*$/u, "");
    const letters = Array.from(stem);
    const before = needsBoundary(letters[0]) ? `(?<!${LETTER})` : "";
    const after = stem !== term ? `${LETTER}*` : needsBoundary(letters.at(-1)) ? `(?!${LETTER})` : "";
    return new RegExp(before + literal(stem) + after, "iu");
  });
}
