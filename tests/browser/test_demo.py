import re

from playwright.sync_api import expect

from tests.browser.journey import follow, press
from tests.browser.server import Server


def test_the_demo_prints_a_working_sign_in_for_each_role(chromium, tmp_path, open_page):
    with Server(tmp_path / "home", "demo") as demo:
        demo.await_output("scan-user@")
        sign_ins = dict(re.findall(r"(\S+)@example.com +(\S+)", demo.output))
        assert set(sign_ins) == {"annotator", "manager", "engineer", "admin", "scan-user"}

        def signed_in(role):
            page = open_page(demo)
            page.goto("/")
            page.get_by_label("E-mail address").fill(f"{role}@example.com")
            page.get_by_label("Password").fill(sign_ins[role])
            press(page, "Sign in")
            return page

        annotator = signed_in("annotator")
        demo.await_output("The sample data is complete")
        expect(annotator.get_by_text("2 open jobs")).to_be_visible()
        follow(annotator, "Work", "Start Receipt words")
        expect(annotator.locator("#stage img")).to_be_visible()
        annotator.goto("/")
        follow(annotator, "Work", "Start Receipt fields")
        expect(annotator.get_by_role("button", name="Right, next")).to_be_visible()
        manager = signed_in("manager")
        follow(manager, "Workers")
        expect(manager.get_by_role("table")).to_contain_text("Simulated")
        scan_user = signed_in("scan-user")
        follow(scan_user, "Scans")
        expect(scan_user.get_by_role("link", name="PDF of")).to_have_count(3)
