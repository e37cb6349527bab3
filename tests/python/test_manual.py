"""The manual's links and examples. C suites follow the README, the tutorial and the guide to kernels."""

import re
from pathlib import Path

import pytest

import warpool

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_each_hazard_is_explained_and_has_an_example(device):
    codes = re.findall(r'\[WP_HAZARD_\w+\] = \{"(\w+)"', (ROOT / "emulator/ops/hazards.c").read_text())
    jobs = warpool.read_jobs(ROOT / "examples/hazards.jsonl")
    assert sorted(job["name"] for job in jobs) == sorted(codes)
    for job in jobs:
        assert job["name"] in [hazard["code"] for hazard in device.plan(job).hazards]
        assert f"`{job['name']}`" in prose(ROOT / "docs/operators.md")
