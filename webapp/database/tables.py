"""Peewee models of the tables that are used through the ORM. The migrations define them, and explain the columns."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, Model, TextField

from webapp.database.connection import db


class Table(Model):
    class Meta:
        database = db

        @staticmethod
        def table_function(model: type) -> str:
            return model.__name__.removesuffix("Row").lower()


class WorkflowRow(Table):
    id = TextField(primary_key=True)
    name = TextField()
    revision = IntegerField()
    enabled = BooleanField()
    deleted = BooleanField()
    modified = FloatField()
    document = TextField()


class EditRow(Table):
    id = AutoField()
    workflow = TextField()
    undone = BooleanField()
    document = TextField()


class InstanceRow(Table):
    name = TextField(primary_key=True)


class PreferenceRow(Table):
    name = TextField(primary_key=True)
    value = TextField()


class ChangeRow(Table):
    id = AutoField()
    collection = IntegerField()
    key = TextField()
    time = FloatField()
    run = IntegerField(null=True)
    node = TextField()
    before_expires = FloatField(null=True)
    after_expires = FloatField(null=True)
    before = TextField(null=True)
    after = TextField(null=True)


class RunRow(Table):
    id = IntegerField(primary_key=True)
    workflow = TextField()
    instance = TextField()
    status = TextField()
    source = TextField()
    trigger = TextField()
    dry = BooleanField()
    process = TextField()
    started = FloatField()
    seconds = FloatField(null=True)
    undone = BooleanField()
    message = TextField()
    touched = TextField()
    input = TextField(null=True)


class NoticeRow(Table):
    id = AutoField()
    time = FloatField()
    kind = TextField()
    read = BooleanField()
    workflow = TextField()
    run = IntegerField(null=True)
    title = TextField()
    message = TextField()
