"""Reads what a label such as `Gata1 KO`, `gcn4Δ`, `sgTP53_2` or `non-targeting` says."""

import re
from collections.abc import Iterable

from regulyn.io.names import COMMA, NameIndex

_SPELLINGS = {
    "control": "control ctrl ctl wt wildtype reference untreated unperturbed mock none "
    "nontargeting nontarget nontargetingcontrol ntc nt scramble scrambled emptyvector "
    "negativecontrol negctrl safeharbor safetargeting",
    "knockout": "knockout ko deletion del deleted delta δ ∆ nullmutant homozygous crispr crisprko",
    "knockdown": "knockdown kd heterozygous het rnai sirna shrna crispri",
    "overexpression": "overexpression overexpressed oe ox crispra",
    "": "unknown multifactorial timeseries",
}
_KINDS = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()}
_MARKS = {r"\(?-/-\)?|[Δ∆]": " ko ", r"\(?\+/-\)?": " kd ", r"\(?\+/\+\)?": " wt "}
_REAGENTS = {"sg": "", "sh": "knockdown", "si": "knockdown"}
_NUMBER = r"(?:rep|clone|sg|g)?\d+"
_SUFFIX = re.compile(rf"(.+)[-.](ko|kd|oe|ox|del|{_NUMBER})", re.IGNORECASE)
# WT1 and CTL1 are genes, so a short word needs a mark before its number.
_NUMBERED = re.compile(rf"(?:s[ghi][-_]?)?(.+?)(?:(?:[\W_]+|(?<=[a-z]{{4}})){_NUMBER})*")


def kind_of(word: str) -> str | None:
    """The perturbation that a word such as `KO` or `wild type` names, or None."""
    return _KINDS.get(re.sub(r"[^\w∆]|_", "", word.casefold()))


def is_control(label: str) -> bool:
    """Whether a label names a control, as `WT`, `ctrl2` and `sgNon-targeting_14` do."""
    numbered = _NUMBERED.fullmatch(label.casefold()[:60])
    return "control" in (kind_of(label), numbered and kind_of(numbered[1]))


def split_genes(cell: str) -> tuple[str, ...]:
    """The labels in a cell such as `A,B` or `A+ctrl`, without those of controls."""
    names = (name.strip() for name in re.split(rf"[;|&]|(?<!/)\+(?!/)|{COMMA.pattern}", cell))
    return tuple(dict.fromkeys(name for name in names if name and kind_of(name) != "control"))


def read_label(label: str, genes: NameIndex) -> tuple[list[str], str]:
    """The genes in a label, spelled as the known ones are, and the kind that it states, if any."""
    if found := genes.get(label):
        return [found], ""
    if is_control(label):
        return [], "control"
    for mark, word in _MARKS.items():
        label = re.sub(mark, word, label)
    words = [_read_word(word, genes) for word in re.split(r"[\s/_,]+", label) if word]
    names = [name for name, _ in words if name]
    if not all(map(genes.get, names)):  # The name of an unmeasured gene may hold an underscore.
        words = [_read_word(word, genes) for word in re.sub("_(?=\\D+$)", " ", label).split()]
        names = [name for name, _ in words if name]
        # Plain words, as in `Gata1 null cells`, describe the strain. They are no further genes.
        likely = [n for n in names if genes.get(n) or not (n.isalpha() and n.islower())]
        names = likely or [" ".join(names)] * bool(names)
    kind = next((kind for _, kind in words if kind), "")
    return ([], kind) if kind == "control" else (names or [label.strip()], kind)


def _read_word(word: str, genes: NameIndex) -> tuple[str, str]:
    """A gene or none, and a kind or none."""
    if found := genes.get(word):
        return found, ""
    if kind_of(word) is not None or re.fullmatch(_NUMBER, word):
        return "", kind_of(word) or ""
    if word[:2] in _REAGENTS and (found := genes.get(word[2:].lstrip("-"))):
        return found, _REAGENTS[word[:2]]
    if len(word) < 60 and (ending := _SUFFIX.fullmatch(word)):
        name, kind = _read_word(ending[1], genes)
        if genes.get(name) or kind or kind_of(ending[2]):
            return name, kind or kind_of(ending[2]) or ""
    return word, ""


def possible_genes(cells: Iterable[str]) -> set[str]:
    """Whatever in these cells could be a gene's name."""
    labels = {label for cell in set(cells) for label in split_genes(cell)}
    words = {word for label in labels for word in re.split(r"[\s/_,Δ∆()+]+", label)}
    words |= {re.sub(r"^s[ghi]-?|[-.]\w*$", "", word) for word in words}
    return labels | {word for word in words if len(word) > 1 and not word.isdigit()}
