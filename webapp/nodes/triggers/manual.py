from webapp.engine.node import Trigger


class Manual(Trigger):
    type = "manual"
    title = "Manual"
    rank = 1
    icon = "play"
    hint = "Start with Run, the command line, the API or a Sub Flow."
    gives = "The run's input: an object, one item for each element of a list, or one `{}`."
    runs_by_itself = False
