from tests.support.building import node

ATTEMPTS = """async ([app, id]) => {
  const read = (path, options) => fetch(app + path, { credentials: "include", ...options })
    .then((reply) => reply.text(), () => "");
  const frame = Object.assign(document.createElement("iframe"), { src: app + "/", name: "framed" });
  await new Promise((loaded) => (document.body.append(frame), frame.onload = loaded));
  return [
    await read("/"),
    await read("/api/store"),
    await read("/settings/preferences/data-store/export.json"),
    await read(`/workflows/${id}/runs`, { method: "POST", mode: "no-cors" }),
    await read("/settings/preferences/data-store/clear", { method: "POST", mode: "no-cors" }),
    document.cookie,
  ];
}"""


def test_a_page_on_another_port_can_read_change_and_frame_nothing(person, app, site):
    workflow = app.add_line(node("Count", "data-store", operation="increment", key="runs"))
    app.run(workflow)
    site.routes["/"] = f'<form method="post" action="{app.url}/workflows/{workflow["id"]}/delete"><button>Go</button>'
    other = person.page.context.new_page()
    other.goto(site.url)
    assert other.evaluate(ATTEMPTS, [app.url, workflow["id"]]) == [""] * 6
    assert not any(frame.url.startswith(app.url) for frame in other.frames)
    other.get_by_role("button").click()
    other.get_by_text("came from another site").wait_for()
    assert app.stored() == {"runs": 1}
    assert len(app.api("GET", "workflows").json()["workflows"]) == 1
