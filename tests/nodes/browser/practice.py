from pathlib import Path

from tests.support.site import Answer

ROOT = Path(__file__).parents[3]


def serve_dashboard(site):
    """Puts the practice dashboard where the app has it, and gives its address."""
    for name, kind in (("dashboard.html", "html"), ("dashboard.js", "javascript"), ("dashboard.css", "css")):
        content = (ROOT / "static" / "practice" / name).read_bytes()
        site.routes[f"/static/practice/{name}"] = Answer(content, headers={"Content-Type": f"text/{kind}"})
    return f"{site.url}/static/practice/dashboard.html"
