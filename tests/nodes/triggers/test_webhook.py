import pytest

from tests.support.building import graph, node


@pytest.mark.parametrize(
    ("path", "called", "params"),
    [
        ("", [], {}),
        ("/orders/", ["orders"], {}),
        ("orders/{id}", ["orders", "a%2Fb%20%C3%A9"], {"id": "a/b é"}),
        ("{name}.json", ["x.json"], {"name": "x"}),
        ("a.b", ["axb"], None),
        ("a/b", ["a%2Fb"], None),
        ("orders/{id}", ["orders"], None),
        ("orders/{id}", ["orders", "1", "2"], None),
    ],
)
def test_which_paths_are_its_own(path, called, params):
    assert graph(node("Hook", "webhook", path=path)).plan.triggers[0].node.match(called) == params


@pytest.mark.parametrize("path", ["orders?id=1", "orders/{id", "{{ input.id }}"])
def test_a_path_that_could_never_match_is_a_problem(path):
    assert graph(node("Hook", "webhook", path=path)).codes == {"invalid-setting"}


def test_run_by_hand_it_gives_an_empty_request():
    (request,) = graph(node("Hook", "webhook", path="orders")).output()
    assert list(request) == ["method", "path", "params", "query", "headers", "body"]
