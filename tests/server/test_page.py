"""The page, in Chromium, against a real server. Each test has a tenant of its own."""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

import hitherto
from hitherto import Assertion
from tests.served import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(missing):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "store.db"
    with hitherto.open(path, embedder=False) as db, serving(db, worker=False) as served:
        yield path, served.url


@pytest.fixture
def store(site, request):
    with hitherto.open(site[0], tenant=request.node.name, embedder=False) as db:
        yield db


@pytest.fixture
def page(browser):
    """A tab in which any script error, breach of the policy or alert fails the test."""
    with browser.new_context() as context:
        tab, faults = context.new_page(), []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert faults == []


@pytest.fixture
def visit(page, site, request):
    return lambda **view: page.goto(f"{site[1]}/#{urlencode({'tenant': request.node.name} | view)}")


def holding(page):
    return page.locator(".timeline .holds .name")


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def source_of(page, value):
    return page.get_by_role("button", name=f"Source of {value}")


def type_date(page, clock, text):
    page.get_by_label(f"{clock}, date").fill(text)
    page.keyboard.press("Enter")


def test_einstein_is_found_in_yago_and_each_slider_changes_his_facts(shared, store, page, visit):
    store.import_file(shared / "data/graphs/yago11k.tsv", clock="replay")
    visit()
    page.get_by_label("Search", exact=True).fill("einstein")
    best = page.get_by_role("region", name="Entities").get_by_role("link").first
    expect(best).to_have_text(re.compile(r"^Albert Einstein\d+ rows"))
    best.click()
    graph, prizes = page.get_by_role("region", name="Neighbourhood"), holding(page).filter(has_text="Medal")
    expect(prizes).to_have_count(5)

    type_date(page, "As of", "1910")
    expect(holding(page)).to_have_text(["Mileva Marić", "University of Zurich", "Mileva Marić"])
    for _ in range(3):
        page.get_by_role("slider", name="As of").press("ArrowRight")
    expect(holding(page)).to_have_text(["Mileva Marić", "ETH Zurich", "Mileva Marić"])
    expect(graph.get_by_role("link")).to_have_text([re.compile("ETH Zurich"), re.compile("Mileva")])

    known = page.get_by_role("slider", name="As known")
    known.press("Home")
    expect(page.locator(".timeline")).to_contain_text("The store knew of no fact")
    known.press("ArrowRight")
    expect(holding(page)).to_have_text(["Mileva Marić", "Mileva Marić"])
    expect(graph.get_by_role("link")).to_have_count(1)

    expect(page).to_have_url(re.compile("as_of=1913&as_known=1903"))
    page.reload()
    expect(holding(page)).to_have_text(["Mileva Marić", "Mileva Marić"])
    box = known.bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"], steps=6)
    page.mouse.up()
    source_of(page, "ETH Zurich").click()
    line = store.resolve("Albert Einstein", "worksAt", as_of="1913").held[0].origin.line
    expect(page.locator(".origin")).to_contain_text(f"yago11k.tsv, line {line}")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("fact=|as_known="))

    page.get_by_label("Question").fill("Where did Albert Einstein work in 1913?")
    page.keyboard.press("Enter")
    expect(page.locator(".answers li")).to_have_text(["ETH Zurich"])
    expect(page.get_by_role("region", name="Answer")).to_contain_text("Albert Einstein worksAt ?")
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("1912 – 1914")


def test_markup_in_anything_that_is_stored_stays_text(store, page, visit):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script><i>odd</i>"
    store.add([
        Assertion(markup, markup, markup, at=2020, source=markup, evidence="javascript:alert(3)"),
        Assertion(markup, markup, markup + "2", at=2020),
        Assertion(markup, "constructor", "javascript:alert(4)", names=True, at=2020),
    ])  # fmt: skip
    store.remember(f"😀 {markup}. I live in Leeds.")

    def inert(place):
        expect(place).to_contain_text(markup)
        expect(page.locator("main, dialog").locator("img, script, i, a:not([href^='#'])")).to_have_count(0)

    visit(q="odd")
    for name in ("Entities", "Rows with these words", "Closest passages"):
        inert(page.get_by_role("region", name=name))
    visit(entity=markup)
    for name in ("Timeline", "Conflicts", "Both clocks", "Neighbourhood"):
        inert(page.get_by_role("region", name=name))
    expect(page.get_by_role("heading", name="constructor")).to_be_visible()
    button(page, "Erase…").click()
    inert(page.locator("#modal:has(.preview)").locator("p", has_text="It looks for"))
    page.keyboard.press("Escape")
    visit(ask=markup)
    inert(page.get_by_role("heading", level=1))
    visit(entity="user")
    source_of(page, "Leeds").click()
    inert(page.locator(".origin"))
    expect(page.locator("mark")).to_have_text("I live in Leeds")


def test_the_keyboard_alone_leads_from_a_search_to_a_source_and_back(store, page, visit):
    store.add([Assertion("mira", "city", "Porto", at=2019), Assertion("mira", "city", "Ghent", at=2024)])
    visit()
    expect(page.get_by_role("link", name="mira")).to_be_visible()

    def tab_to(target):
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.and_(page.locator(":focus")).count():
                return
        pytest.fail("Tab does not lead there")

    page.keyboard.type("/mir\n")
    expect(page.get_by_role("region", name="Entities")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(holding(page)).to_have_text(["Ghent"])
    tab_to(button(page, "Previous change"))
    page.keyboard.type("\n\n")
    expect(holding(page)).to_have_text(["Porto"])
    tab_to(source_of(page, "Porto"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("written directly")
    page.keyboard.press("Escape")
    expect(source_of(page, "Porto")).to_be_focused()
    expect(page).not_to_have_url(re.compile("fact="))
    page.go_back()
    expect(page.get_by_label("Search", exact=True)).to_have_value("mir")


def test_a_correction_waits_for_its_confirmation_and_the_old_belief_stays_in_reach(store, page, visit):
    store.add([Assertion("mira", "city", "Gent", at=2024)])
    visit(entity="mira")
    source_of(page, "Gent").click()
    button(page, "Correct…").click()
    page.get_by_role("textbox", name="Value").fill("Ghent")
    page.get_by_role("textbox", name="From").fill("soon")
    button(page, "Review").click()
    button(page, "Correct").click()
    expect(page.get_by_role("alert")).to_contain_text("soon")
    button(page, "Back").click()
    page.get_by_role("textbox", name="From").fill("2023-10")
    button(page, "Review").click()
    expect(page.locator("#modal")).to_contain_text("Gent → Ghent")
    assert store.resolve("mira", "city").values == ["Gent"]
    button(page, "Correct").click()
    expect(holding(page)).to_have_text(["Ghent"])
    assert store.resolve("mira", "city", as_of="2023-11").values == ["Ghent"]

    expect(page.locator(".band")).to_have_count(2)
    page.locator(".band .on-held", has_text="Gent").click()
    expect(holding(page)).to_have_text(["Gent"])
    button(page, "Latest").click()
    source_of(page, "Ghent").click()
    button(page, "Withdraw…").click()
    button(page, "Withdraw").click()
    expect(page.locator(".timeline")).to_contain_text("No fact stands now")


def test_an_erasure_shows_its_dry_run_first_and_a_hold_stops_it(store, page, visit):
    store.add([Assertion("ada", "phone", "07700 900123"), Assertion("acme", "motto", "Ask Ada first")])
    store.hold("case 17")
    visit(entity="ada")
    button(page, "Erase…").click()
    expect(page.get_by_role("alert")).to_contain_text("case 17")
    expect(button(page, "Erase for good")).to_have_count(0)
    button(page, "Cancel").click()
    store.lift("case 17")
    button(page, "Erase…").click()
    expect(page.locator(".preview")).to_contain_text("mask row: acme motto 'Ask Ada first'")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert store.resolve("ada", "phone").values == ["07700 900123"]
    button(page, "Erase…").click()
    button(page, "Erase for good").click()
    expect(page.locator("#notice")).to_contain_text("1 row deleted, and 1 row masked")
    assert [row.value for row in store.log()] == ["Ask █ first"]
    assert "entity" not in page.url


def test_unknown_starts_bce_years_and_conflicts_in_a_narrow_dark_window(store, page, visit):
    store.add([
        Assertion("Caesar", "family", "Julii", at="unknown"),
        Assertion("Caesar", "office", "Dictator", at="49 BC", until="-0043-03-15"),
        Assertion("Caesar", "born in", "Rome", at="100 BC", confidence=0.9),
        Assertion("Caesar", "born in", "Subura", at="100 BC"),
    ])  # fmt: skip
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    visit(entity="Caesar", as_of="-0043-03-14")
    expect(holding(page)).to_contain_text(["Rome", "Julii", "Dictator"])
    expect(page.locator(".timeline .when")).to_contain_text(["from 100 BCE", "start unknown", "49 BCE until"])
    expect(page.get_by_role("region", name="Conflicts").locator("li")).to_contain_text(["Rome", "Subura"])
    button(page, "Next change").click()
    expect(holding(page)).to_have_count(2)
    type_date(page, "As of", "101 BCE")
    expect(holding(page)).to_have_text(["Julii"])
    type_date(page, "As of", "2023-02-30")
    expect(page.get_by_role("alert")).to_contain_text("Write a date as")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 25)")


def test_a_hub_draws_a_few_rows_and_counts_and_reaches_them_all(store, page, visit):
    store.add(Assertion(f"m{n}", "in", "club", names=True, at=1900 + n % 100) for n in range(3000))
    visit(entity="club", as_of="1909")
    expect(page.locator(".summary")).to_have_text("300 of 3,000 facts held at 1909")
    expect(holding(page)).to_have_count(12)
    expect(page.get_by_role("region", name="Neighbourhood")).to_contain_text("286 more neighbours")
    button(page, re.compile("Show 100 more")).click()
    expect(holding(page)).to_have_count(112)
    page.get_by_label("Filter the facts").fill("m2999")
    expect(page.locator(".timeline .name")).to_have_text(["m2999"])


def test_a_key_opens_its_tenants_and_scopes_and_stays_out_of_the_address(page):
    with hitherto.open(":memory:", embedder=False) as db, serving(db, worker=False) as served:
        db.scope("zoë").add([Assertion("user", "city", "Leeds")])
        key = served.key("read")
        page.goto(served.url)
        page.get_by_label("API key").fill("hk_wrong")
        button(page, "Open").click()
        expect(page.get_by_role("alert")).to_contain_text("unknown or was revoked")
        page.get_by_label("API key").fill(key)
        button(page, "Open").click()
        expect(page.get_by_role("region", name="No facts here yet")).to_contain_text("hitherto import")
        page.get_by_role("link", name="zoë").click()
        page.get_by_role("link", name="user").click()
        page.reload()
        source_of(page, "Leeds").click()
        expect(page.get_by_role("dialog")).to_contain_text("A key with the write role")
        expect(button(page, re.compile("Correct|Erase"))).to_have_count(0)
        assert key not in page.url
        assert page.evaluate("[Object.values(sessionStorage), localStorage.length]") == [[key], 0]

        page.keyboard.press("Escape")
        page.locator("#place").click()
        page.get_by_role("dialog").get_by_label("Tenant").fill("other")
        button(page, "Open").click()
        expect(page.get_by_role("alert")).to_contain_text("does not reach the tenant 'other'")
