"""The `--topics` corpus. Its topics are learned once, and kept in the cache folder under the hash of its bytes."""

import hashlib
from pathlib import Path

from graphres.core import folders, plain
from graphres.core.errors import InputError
from graphres.core.progress import stage
from graphres.core.settings import SourceSettings
from graphres.inputs.tables import read_table
from graphres.inputs.writers import whole_file
from graphres.namesakes.retrieval import topics

#: Part of a cached file's name. Raise it when what is learned changes.
FORMAT = 1


def load_topics(corpus: str, encoding: str | None = None) -> topics.Topics:
    try:
        with Path(corpus).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise InputError(f"Cannot read the topics corpus {corpus}: {error.strerror}.") from None
    path = folders.cache() / "topics" / f"{digest}-{FORMAT}.json"
    if not path.exists():
        with stage("Learning topics"):
            learned = topics.fit(read_table(corpus, SourceSettings(encoding=encoding)), corpus)
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as partial:
            partial.write_text(plain.dumps(learned))
    return topics.unpack(plain.loads(path.read_bytes()))
