"""This module works out which options of a multiple-choice question an answer chooses.

It never sees the gold. It drops the model's reasoning, and every option that the answer rules out.
Then the first of these that the answer has decides:

1. A statement, such as "The answer is (c)". A later one replaces it only as a correction.
2. A conclusion, which is an option that ends the answer after "so", or on a line of its own.
3. An option that opens the answer, if an explanation follows.
4. All the options that it names by their letters, or else by their texts.

An option brings with it those that are listed beside it, as in "(a) or (c)".
"""

import re

from validation.declared.mentions import CONTEXT, Mention, find_mentions, tidied
from validation.declared.options import Options

_LONGEST = 10_000  # A longer answer is read only at its two ends.
_MOST_MENTIONS = 200  # So is one that names options more often than this.
_THOUGHT = r"(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_THOUGHT_OPENS = re.compile(rf"[<\[]{_THOUGHT}[>\]]", re.I)
_THOUGHT_CLOSES = re.compile(rf"[<\[◁]/{_THOUGHT}[>\]▷]|assistantfinal|final<\|message\|>", re.I)
_ANSWER_OPENS = re.compile(r"<(?:final[_ ]?)?answer>|\\(?:boxed|fbox)\b", re.I)
_SHORT_LABEL = re.compile(r"[\s*_]*A[*_]*:[\s*_]*(?:(?:option|choice) )?", re.I)
_OPENS_A_PHRASE = re.compile(r" (?!(?:or|and|because|since|as)\b)[a-z]")
_TAG = re.compile(r"</?[a-z_]{2,20}>", re.I)

# These patterns match the text just before a mention.
_FILLER = (
    r"(?:[\s:=\"'(\[,>→✅–—-]|\b(?:option|choice|letter|either|both|most|likely|probably|clearly|"
    r"definitely|therefore|thus|actually|indeed|still|then|it's|it is)\b)*$"
)
_STATES = re.compile(
    # "Options:" and "each option:" open a list, and state nothing.
    r"(?:\b(?<!each )(?<!every )(?:answers?|option|choice|selection|response|guess|pick|"
    r"prediction|conclusion|final|(?:best|closest|correct|right) (?:fit|match|one))"
    r"(?: (?:to|for) (?:the|this|your) question| here| (?:that|based on) [^.,\n]{1,50}|, \w+,)?"
    r"(?: (?:is|are|(?:would|should|must|will|seems to|appears to) be)\b|\"? ?[:=])"
    r"|\banswer|(?:\bI|\bwe|'d|'ll|\bwould|\bwill) (?:choose|pick|select|say|recommend)"
    rf"|\bgo(?:ing)? with|答案 ?[是为]?|选择?){_FILLER}",
    re.I,
)
_CONCLUDES = re.compile(
    rf"\b(?:so|therefore|thus|hence|leaves|leaving|it is|it's|must be|should be){_FILLER}", re.I
)
_RULES_OUT = re.compile(
    r"(?:\b(?:not|cannot|never|neither|nor|rather than|instead of|except|unlike|whether|"
    r"rul(?:e|es|ed|ing) out|eliminat\w+|exclud\w+|(?:wrong|incorrect) (?:answer|option|choice)s?)"
    r"|n't)(?: (?:think|believe|that|the|answer|it|it's|is|was|are|be|in|at|on|to|choose|pick)\b)*"
    r"(?:[ :\"'(]|\b(?:option|choice)s?\b)*$",
    re.I,
)
# These patterns match the text just after a mention.
_IS_STATED = re.compile(
    r"\)? (?:is|seems|would be) (?:to be )?(?:the |my )?(?:most |only )?"
    r"(?:correct|right|best|answer|appropriate|accurate|likely)\b",
    re.I,
)
_IS_RULED_OUT = re.compile(
    r"\)?[ :.(–—-]*(?:[❌✗✘]|(?:wrong|incorrect|ruled out|eliminated)\b(?! (?!because|as|since)\w))"
    r"|\)?,? (?:which )?(?:is|was|are|were|seems?|would be|can be) (?:\w+ly |also |both |all )?"
    r"(?:wrong|incorrect|false|ruled out|eliminated|unlikely|irrelevant|outdated|out)\b"
    r"|\)? (?:is|was|are|were|does|do|did|can|ca|could|would)(?: ?not|n't)\b(?! wrong| incorrect)",
    re.I,
)
_NEXT_WORD = re.compile(r" [a-z]")
_PLURAL_VERB = re.compile(r"\)? (?:are|were|do|seem|can)(?:n't|not)?\b", re.I)
# These patterns match the text between two mentions.
_ONLY_A_LIST = re.compile(r"(?:[ ,;/&+、()]|\b(?:and|or|nor|option|choice)\b|[或和])*", re.I)
_HEDGES = re.compile(
    r"(?:\b(?:or|and|maybe|perhaps|possibly|alternatively|(?:could|might|may)(?: also)? be)\b)"
    rf"{_FILLER}|^,? or\b[^.\n]*$",
    re.I,
)
_CORRECTS = re.compile(
    r"\b(?:final|wait|hmm|actually|correction|mistake|sorry|instead|however|but|reconsider\w*|"
    r"reflection|second thought)",
    re.I,
)
_EXPLAINS = re.compile(r"\b(?:because|since|explanation|reason\w*|why|while|whereas)\b", re.I)


def chosen_options(answer: str, options: Options) -> set[str]:
    """Return the letters that the answer chooses. A sound answer chooses exactly one."""
    text = _without_reasoning(answer)
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}…\n…{text[-_LONGEST // 2 :]}"
    text = _without_label(text, options)
    # A tag outweighs what was said before it, but not an earlier tag.
    text = _ANSWER_OPENS.sub("\nFinal answer: ", text, count=1)
    text = tidied(_TAG.sub(" ", _ANSWER_OPENS.sub("\nAnswer: ", text)))
    return {mention.letter for mention in _Answer(text, options).choice()}


def _without_reasoning(answer: str) -> str:
    """Drop what is inside reasoning tags. Either tag may be missing, as in a reply that was cut."""
    first, *others = _THOUGHT_OPENS.split(answer)
    kept = [_THOUGHT_CLOSES.split(first)[-1]]
    for piece in others:
        kept += _THOUGHT_CLOSES.split(piece)[1:]
    return "\n".join(kept)


def _without_label(text: str, options: Options) -> str:
    """Drop an opening "A:" that is short for "Answer:", as it is where another option follows."""
    label = _SHORT_LABEL.match(text)
    if label is None:
        return text
    rest = tidied(text[label.end() :])
    first = next(iter(find_mentions(rest, options)), None)
    if first is None or first.start > 0 or _OPENS_A_PHRASE.match(rest, first.end):
        return text
    is_own_text = rest[: first.end].lower() == options.get("a", "").lower()  # as in the language C
    return text if first.letter == "a" or is_own_text else rest


class _Answer:
    def __init__(self, text: str, options: Options) -> None:
        self._text = text
        mentions = find_mentions(text, options)
        del mentions[_MOST_MENTIONS // 2 : -_MOST_MENTIONS // 2]
        ruled_out = self._ruled_out(mentions)
        self._mentions = [mention for mention in mentions if mention not in ruled_out]
        # A letter that the answer weighs at first may be ruled out further on.
        last_mentions = {one.letter: one for one in mentions if one.is_letter}
        self._dropped = {letter for letter, one in last_mentions.items() if one in ruled_out}

    def choice(self) -> list[Mention]:
        left = [mention for mention in self._mentions if mention.letter not in self._dropped]
        lists = self._lists()
        if chosen := self._stated(lists):
            return chosen
        if not left:
            return []
        by_letter = [one for each in lists if any(one.is_letter for one in each) for one in each]
        by_letter = [mention for mention in by_letter if mention.letter not in self._dropped]
        return self._concluded(lists) or self._opening(lists) or by_letter or left

    def _before(self, mention: Mention) -> str:
        return self._text[max(0, mention.start - CONTEXT) : mention.start]

    def _between(self, first: Mention, second: Mention) -> str:
        return self._text[first.end : second.start]

    def _ruled_out(self, mentions: list[Mention]) -> set[Mention]:
        """Return the mentions that are denied, alone or as in "not A or B", "A and B are wrong"."""
        ruled_out = set()
        for listed in self._split(mentions, is_strict=True):
            last = listed[-1]
            has_conjunction = len(listed) > 1 and bool(
                re.search(r"\b(?:n?or|and)\b", self._between(listed[-2], last))
            )
            for position, mention in enumerate(listed):
                if _RULES_OUT.search(self._before(mention)):
                    ruled_out.update(listed[position:] if has_conjunction else [mention])
            if _IS_RULED_OUT.match(self._text, last.end):
                denied = listed if _PLURAL_VERB.match(self._text, last.end) else [last]
                is_stated = len(denied) > 1 and _STATES.search(self._before(listed[0]))
                ruled_out.update(denied[1:] if is_stated else denied)
        return ruled_out

    def _lists(self) -> list[list[Mention]]:
        return self._split(self._mentions, is_strict=False)

    def _split(self, mentions: list[Mention], is_strict: bool) -> list[list[Mention]]:
        """Group the mentions that are listed together. Unless strict, "or maybe" joins them too."""
        lists: list[list[Mention]] = []
        for mention in mentions:
            gap = self._between(lists[-1][-1], mention) if lists else "."
            is_hedge = not is_strict and len(gap) <= CONTEXT and _HEDGES.search(gap)
            if _ONLY_A_LIST.fullmatch(gap) or (is_hedge and self._is_alternative(mention)):
                lists[-1].append(mention)
            else:
                lists.append([mention])
        return lists

    def _is_alternative(self, mention: Mention) -> bool:
        """Tell "Paris and (c) Rome" from "She moved, and (a) is about her old home"."""
        if not re.search(r"\band (?:option )?$", self._before(mention)):
            return True
        return mention.is_letter and not self._starts_a_clause(mention)

    def _stated(self, lists: list[list[Mention]]) -> list[Mention]:
        chosen: list[Mention] = []
        is_firm = False
        for listed in lists:
            is_stated = bool(_STATES.search(self._before(listed[0])))
            if is_stated or _IS_STATED.match(self._text, listed[-1].end):
                is_correction = chosen and _CORRECTS.search(self._between(chosen[-1], listed[0]))
                # "The answer is (c)" outweighs an earlier "(a) seems likely".
                replaces = is_correction or (is_stated and not is_firm)
                chosen = listed if replaces else chosen + listed
                is_firm |= is_stated
        return chosen

    def _concluded(self, lists: list[list[Mention]]) -> list[Mention]:
        last = lists[-1]
        if self._text[last[-1].end :].strip(" \n.!)\"'"):
            return []
        if _CONCLUDES.search(self._before(last[0])):
            return last
        # The last line of a list of all the options is no conclusion.
        is_repeated = any(one.letter == last[0].letter for each in lists[:-1] for one in each)
        before = self._before(last[0]).rstrip(" ")
        follows_prose = len(lists) > 1 and self._starts_a_clause(lists[-2][-1])
        is_apart = before.endswith("\n\n") and follows_prose
        return last if is_apart or (is_repeated and before.endswith("\n")) else []

    def _opening(self, lists: list[list[Mention]]) -> list[Mention]:
        first = lists[0]
        if self._text[: first[0].start].strip(" \n(\"'").lower() not in ("", "option", "choice"):
            return []
        others = (each[0] for each in lists[1:] if each[0].letter != first[0].letter)
        following = next(others, None)
        if following is None:
            return []
        # In "(c) Rome. Option (a) is her old home", only the first option heads the answer.
        is_heading = self._starts_a_clause(following) and not self._starts_a_clause(first[-1])
        return first if is_heading or _EXPLAINS.search(self._between(first[-1], following)) else []

    def _starts_a_clause(self, mention: Mention) -> bool:
        return bool(_NEXT_WORD.match(self._text, mention.end))
