"""Work that a real process does once, and that the tests' many sites would each do again.

Servers and commands that run as processes of their own are left as they are.
"""

from functools import cache, partial

import typer.main
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher

from goldboard.accounts import secrets
from goldboard.backup import tables
from goldboard.db import pools, schema


class SharedStatements(dict):
    """SQLAlchemy's compiled statements, for all engines on one kind of database."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def once_for_these_migrations(function):
    remembered = cache(lambda _folder, *arguments: function(*arguments))
    return lambda *arguments: remembered(schema.bundled("migrations"), *arguments)


def take_shortcuts(patch):
    cheap = Argon2Hasher(time_cost=1, memory_cost=64, parallelism=1)
    patch.setattr(secrets, "_hasher", PasswordHash([cheap]))
    patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
    shared = {"compiled_cache": SharedStatements()}
    patch.setattr(pools, "create_engine", partial(pools.create_engine, execution_options=shared))
    patch.setattr(schema, "known_revisions", once_for_these_migrations(schema.known_revisions))
    patch.setattr(tables, "_names_at", once_for_these_migrations(tables._names_at))
