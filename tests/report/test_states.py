from playwright.sync_api import expect

import playprobe
from tests.report.hostile import MARKUP, TEXT


def test_the_states_and_steps_can_be_browsed_and_their_text_stays_text(visit, tmp_path):
    options = {"switches": 1, "shows": TEXT, "state": "*", "suspicious": "<"}
    target = "python:tests.agents.learning.panel:Panel"
    playprobe.play(target, out=tmp_path, agent="scriptless", options=options)
    page = visit(tmp_path)

    expect(page.locator("#model h2")).to_contain_text("4 states, 4 transitions")
    step = page.locator("#steps tr", has_text="Finding 1")
    expect(step.locator("del")).to_contain_text('sign.text = "Ready"')
    step.get_by_role("link", name="S3").click()
    expect(page.locator("#states tr:target")).to_contain_text(MARKUP.partition('"')[0])
    assert page.locator("img, [onclick], [onerror]").count() == 0

    page.get_by_role("link", name="Trace in the model").click()
    expect(page.locator("#stepping output")).to_have_text("Step 4 of 4: use(s0)")
