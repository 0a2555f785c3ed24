"""The pages and the API, as one Flask app. One blueprint for each screen."""

from flask import Flask
from htmx_flask import Htmx

from webapp.web import api, editor, frame, home, inbox, popup, runs, settings, store


def create_pages() -> Flask:
    app = Flask(__name__, root_path=str(frame.ROOT))
    app.config.update(MAX_FORM_MEMORY_SIZE=None, MAX_FORM_PARTS=None)  # what a form holds has limits of its own
    Htmx(app)
    frame.install(app)
    for screen in (api, home, editor, runs, inbox, store, settings, popup):
        app.register_blueprint(screen.blueprint)
    return app
