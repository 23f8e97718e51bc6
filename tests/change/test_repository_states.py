"""Each change and history operation answers in any state of a repository, and leaves git's files alone."""

import shlex
import shutil
import subprocess

import pytest
from support import Repo

SHOP = """
#- cart.py
def total(prices):
    tax = 1
    return sum(prices) + tax
#- tests/test_cart.py
from cart import total
def test_total():
    assert total([1])
"""
REPORT = b"SF:cart.py\nDA:2,1\nDA:3,0\nend_of_record\n"
# Each of these ends where a ref goes.
WITH_REF = (
    *(f"{name} --base=" for name in ("review", "enforce", "diff", "tests", "certify", "coverage check")),
    *(f"{name} -- " for name in ("api", "briefing")),
    "context change:",
)
WITH_PATH = ("risk -- ", "coupling -- ", "why --target=", "tests -- ", "suspects -- ")
QUESTIONS = (
    *(f"{start}HEAD" for start in WITH_REF),
    *(f"{start}cart.py" for start in WITH_PATH),
    "review",
    "diff --staged",
    "why --target=total",
    "coverage gaps",
    "plan 'tax: total'",
    "conflicts",
)
PROGRAMS = (
    "filter.own.clean filter.own.smudge diff.own.textconv diff.own.command diff.external "
    "merge.own.driver core.fsmonitor gpg.program"
)


def with_branches(repo):
    repo.git("init", "-qb", "main")
    repo.commit("Add the cart")
    repo.git("checkout", "-qb", "other")
    repo.replace("cart.py", "tax = 1", "tax = 2")
    repo.commit("Fix the total")
    repo.git("checkout", "-q", "main")
    repo.replace("cart.py", "tax = 1", "tax = 3")
    return repo.commit("Raise the tax")


def no_git(repo):
    shutil.rmtree(repo.root / ".git")
    return repo


def no_commits(repo):
    repo.git("init", "-qb", "main")
    return repo


def shallow(repo):
    clone = repo.root.with_name("clone")
    with_branches(repo).git("clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), clone)
    return Repo(clone)


def detached(repo):
    with_branches(repo).git("checkout", "-q", "--detach")
    return repo


def merging(repo):
    with pytest.raises(subprocess.CalledProcessError):
        with_branches(repo).git("merge", "other")
    return repo


def configured_programs(repo):
    repo.save(".gitattributes", b"*.py filter=own diff=own merge=own\n")
    # Git starts gpg only for a commit that has a signature.
    head = with_branches(repo).git("cat-file", "commit", "HEAD")
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n"
    repo.save(".git/signed", head.replace("\n\n", signature, 1).encode())
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-wt", "commit", ".git/signed").strip())
    script = repo.root / ".git/mark"
    script.write_bytes(f"#!/bin/sh\ntouch '{script.as_posix()}-ran'\n".encode())
    script.chmod(0o755)
    for setting in PROGRAMS.split():
        repo.git("config", setting, script.as_posix())
    repo.git("config", "log.showSignature", "true")
    return repo


def git_files(repo):
    return {path: path.read_bytes() for path in repo.root.glob(".git/**/*") if path.is_file()}


@pytest.mark.parametrize("state", [no_git, no_commits, shallow, detached, merging, configured_programs])
def test_every_operation_answers_and_leaves_git_alone(repo, state):
    repo = state(repo.write(SHOP))
    repo.replace("cart.py", "sum(", "max(")
    repo.save("lcov.info", REPORT)
    before = git_files(repo)
    assert repo.ask("coverage_add", "lcov.info")["files"] == 1
    for question in QUESTIONS:
        reply = repo.run(*shlex.split(question))
        needs_commit = {no_git: "not a git repository", no_commits: "no commit"}.get(state, "\0") in reply
        assert needs_commit or not reply.startswith("Error"), reply
        assert not any(word in reply.lower() for word in ("traceback", "internal error", "usage:")), reply
        assert git_files(repo) == before, question


@pytest.mark.parametrize("word", ["nowhere", "--output=written"])
def test_an_unknown_ref_is_refused_and_nothing_becomes_an_option(repo, word):
    with_branches(repo.write(SHOP))
    for start in WITH_REF + WITH_PATH:
        reply = repo.run(*f"{start}{word}".split())
        assert f"knows no commit {word!r}" in reply or start in WITH_PATH, reply
    assert not repo.git("status", "--porcelain")


def test_a_working_tree_with_unresolved_conflicts_is_never_called_clean(repo):
    def outcome():
        return {row["name"]: row["merge"] for row in repo.ask("conflicts")["changes"]}["working tree"]

    merging(repo.write(SHOP))
    assert outcome() == "not assessed"
    repo.write(SHOP).git("add", "cart.py")
    assert outcome() == "clean"
