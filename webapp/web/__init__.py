"""The front door for browsers and programs. One blueprint for each screen."""

from wsgiref.types import WSGIApplication

from flask import Flask, Response

from webapp.errors import Refusal
from webapp.web import api
from webapp.web.door import Door
from webapp.web.refusals import status_of


def create_app(port: int) -> WSGIApplication:
    app = Flask(__name__)
    app.register_blueprint(api.blueprint)

    @app.errorhandler(Refusal)
    def refuse(refusal: Refusal) -> Response:
        return api.answer({"error": str(refusal)}, status_of(refusal))

    return Door(app, port)
