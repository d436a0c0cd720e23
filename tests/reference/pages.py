"""The paper's recipe and measures, and passing mentions, a page and a word at a time."""

import re
from collections import Counter

from bs4 import BeautifulSoup

WEIGHTS = {"title": 5, "em": 4, "strong": 4, "h1": 4, "b": 3, "big": 3, "h2": 3, "dt": 3, "a": 3, "ul": 3, "ol": 3}
WEIGHTS |= {"h3": 2, "h4": 2}
INTERFERENCE = {"alt", "br", "img", "table", "style", "applet", "form", "meta", "script", "link"}


def term_weights(html, stop_words):
    sums = Counter()
    for text in BeautifulSoup(html, "html.parser").find_all(string=True):
        tags = {parent.name for parent in text.parents}
        for word in [] if tags & INTERFERENCE else re.findall(r"\w\w+", text.lower()):
            if word not in stop_words and not word.isdigit():
                sums[word] += max(WEIGHTS.get(tag, 1) for tag in tags)
    return {word: weight / sums.total() for word, weight in sums.items()}


def context(pages, top_terms, stop_words):
    weights = {name: term_weights(html, stop_words) for name, html in pages.items()}
    best = {name: sorted(sorted(own), key=own.get, reverse=True)[:top_terms] for name, own in weights.items()}
    times = Counter(term for terms in best.values() for term in terms)
    return {name: {term for term in terms if times[term] > 1} for name, terms in best.items()}


def typical_terms(rows, runs):
    """Of each page, the terms that are at least 60% as frequent in its topic as in any, on average over the runs."""

    def rate(term, topics, topic):
        members = [row for row, own in zip(rows, topics, strict=True) if own == topic]
        return sum(term in row for row in members) / (len(members) + 1)

    def typicality(term, page):
        return sum(rate(term, run, run[page]) / max(rate(term, run, topic) for topic in run) for run in runs)

    return [{term for term in row if typicality(term, page) >= 0.6 * len(runs)} for page, row in enumerate(rows)]


def levels(rows):
    """The extents of each level under the top: peel off those that lie in no other, again and again."""
    everyone = frozenset(rows)
    extents = {everyone}
    for term in set().union(*rows.values()):
        extents |= {frozenset(name for name in extent if term in rows[name]) for extent in extents}
    extents -= {everyone, frozenset()}
    while extents:
        yield (level := {extent for extent in extents if not any(extent < other for other in extents)})
        extents -= level


def segment(text, words):
    forward, backward, rest = [], [], text
    while rest:
        forward.append(max((word for word in [rest[0], *words] if rest.startswith(word)), key=len))
        rest = rest.removeprefix(forward[-1])
    while text:
        backward.insert(0, max((word for word in [text[-1], *words] if text.endswith(word)), key=len))
        text = text.removesuffix(backward[0])
    return forward if len(forward) < len(backward) else backward
