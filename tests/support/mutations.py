"""Damaging a result file in ways that make a reader slow, large or confused."""

import gzip
import io
import zipfile

from validation.dolphinbench.demo import pack

PIECES = (
    b'"',
    b",",
    b"\n",
    b"{}",
    b"[",
    b"{},",
    b"1,",
    b"null",
    b"NaN",
    b"\\ud83d",
    b"\0",
    b"1e999",
)


def mutated(content, rng, most_repeats=2000):
    """Inside its container, which would otherwise only fail its checksum."""
    if content.startswith(b"\x1f\x8b"):
        return gzip.compress(mutated(gzip.decompress(content), rng, most_repeats), 1)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            files = {name: packed.read(name) for name in packed.namelist()}
        name = rng.choice(sorted(files))
        return pack({**files, name: mutated(files[name], rng, most_repeats)})
    start = rng.randrange(len(content))
    end = start + rng.randrange(40)
    if rng.random() < 0.5:  # from one separator to the next, so that the text stays well formed
        separator = rng.choice((b",", b"\n", b"}, "))
        start = content.find(separator, start) + len(separator)
        end = max(start, content.find(separator, start) + len(separator))
    piece = rng.choice((content[start:end], content[start:end], rng.choice(PIECES)))
    return content[:start] + piece * rng.choice((0, 2, most_repeats)) + content[end:]
