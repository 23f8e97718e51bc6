"""Time `review` of a five-file change in Django against `impact` after the same edit."""

import argparse
import statistics
import time
from itertools import count

from checkout import checkout

FUNCTIONS = (
    "django/utils/text.py::capfirst",
    "django/utils/http.py::int_to_base36",
    "django/core/mail/message.py::sanitize_address",
    "django/forms/models.py::model_to_dict",
    "django/contrib/auth/hashers.py::identify_hasher",
)
EDITS = {
    "bodies": lambda head, body, n: f"{head}):\n    marker = {n}\n{body}",
    "signatures": lambda head, body, n: f"{head}, *, needed{n}):\n{body}",
    "one rename": lambda head, body, n: (
        f"{head.replace('def capfirst', f'def capital{n}')}):\n    marker = {n}\n{body}"
    ),
}


def edit(repo, originals, change, number):
    for function, text in originals.items():
        path, name = function.split("::")
        start = text.index(f"def {name}(")
        head, _, body = text[start:].partition("):\n")
        (repo.root / path).write_text(text[:start] + change(head, body, number), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="django")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    numbers = count()
    with checkout(options.corpus) as repo:
        originals = {one: (repo.root / one.partition("::")[0]).read_text("utf-8") for one in FUNCTIONS}
        repo.run("impact", FUNCTIONS[1])
        for name, change in EDITS.items():
            times = {("review",): [], ("impact", FUNCTIONS[1]): []}
            for _ in range(options.rounds):
                for command, seconds in times.items():
                    edit(repo, originals, change, next(numbers))
                    started = time.perf_counter()
                    repo.run(*command)
                    seconds.append(time.perf_counter() - started)
            review, impact = map(statistics.median, times.values())
            first = times["review",][0]
            seen = f"review {review:.2f} s (first {first:.2f}), impact {impact:.2f} s"
            print(f"{name}: {seen}, ratio {review / impact:.1f}")


if __name__ == "__main__":
    main()
